"""What a solver finds of several curves. Every array's first axis runs over the curves, and is NaN
for one that failed or has no model."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from regress_gui.errors import InputError
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.table.rows import Floats, Ids


@dataclass(frozen=True, eq=False)
class Estimates:
    values: Floats
    """Curves × parameters. A shared one is in every row."""
    own: Floats
    common: Floats
    """Both are curves × parameters × any. A curve's covariance is own·ownᵀ + common·commonᵀ, and
    that between two curves is commonᵢ·commonⱼᵀ. The scatter is in them."""
    norms: Floats
    """Each curve's √Q."""
    free: Floats
    """How many parameters each one spends, with its part of those that are shared."""
    scatters: Floats
    """The standard deviation of a measurement of unit weight, on which its errors rest."""
    error_dof: Floats
    """Of Student's t."""
    at: Callable[[Values, Ids], Floats]
    """The fit on some rows, each by the curve that is given for it; NaN for the curve −1."""
    has_errors: bool = True
    doubts: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """By curve, and under −1 those about the whole."""
    failures: Mapping[int, InputError] = field(default_factory=dict)
    solved: Mapping[int, Result | None] = field(default_factory=dict)
    """The curves that the solver for one curve fitted, with its results if they are small."""
    joint: Result | None = None
    """The dense fit, if they come from one."""
    batch: Solved | None = None
    """The batch, if any come from one."""

    def overridden(self, curves: Ids, other: Estimates) -> Estimates:
        """With these independent curves as the other has them. Its arrays are written to."""
        width = self.own.shape[2]
        own = np.pad(self.own, [(0, 0), (0, 0), (0, other.own.shape[2] - width)])
        own[curves], taken = other.own[curves], set(curves.tolist())
        for name in ("values", "norms", "free", "scatters", "error_dof"):
            getattr(self, name)[curves] = getattr(other, name)[curves]

        def at(values: Values, index: Ids) -> Floats:
            return np.where(np.isin(index, curves), other.at(values, index), self.at(values, index))

        doubts = {k: one for k, one in self.doubts.items() if k not in taken} | {**other.doubts}
        failures = {k: e for k, e in self.failures.items() if k not in taken} | {**other.failures}
        return replace(self, own=own, at=at, doubts=doubts, failures=failures, solved=other.solved)


def square(factor: Floats) -> Floats:
    """A square factor of the same covariance. The rows that were NaN stay so."""
    found = np.zeros((len(factor), len(factor)))
    narrow = np.asarray(np.linalg.qr(np.nan_to_num(factor).T, mode="r")).T
    found[:, : narrow.shape[1]] = narrow
    return np.where(np.isnan(factor).any(axis=1, keepdims=True), np.nan, found)
