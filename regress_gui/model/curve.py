"""A fitted function in its conditioned form, which is the one safe to evaluate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.data.formula.evaluation import Values
from regress_gui.data.rows import Floats
from regress_gui.model.conditioning import Conditioning


@dataclass(frozen=True, eq=False)
class Curve:
    conditioning: Conditioning
    weights: Floats
    """The fit is G·weights, for the working functions G."""

    def at(self, values: Values) -> Floats:
        with np.errstate(all="ignore"):
            return self.conditioning.design(values) @ self.weights
