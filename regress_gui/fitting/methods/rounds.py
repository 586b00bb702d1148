"""What the methods share."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name
from typing import Protocol

import numpy as np

from regress_gui.errors import listed
from regress_gui.fitting.qr.factor import fold
from regress_gui.fitting.qr.norms import norm
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.series.usage import FitError, name_rows
from regress_gui.table.rows import Floats, Rows

MOST_ROUNDS = 300


class Step(Protocol):
    def __call__(self, working: Working | None, near: Result | None) -> Result:
        """One least-squares fit, linear or not. A search may start `near` an earlier result."""


def function(place: str) -> Callable[..., Result]:
    """One that a kind of method names."""
    found: Callable[..., Result] = resolve_name(f"{__package__}.{place}")
    return found


def require_finite(result: Result) -> Result:
    """No method's numbers reach the user unless they are numbers."""
    pairs = zip(result.terms, result.coefficients, strict=True)
    if lost := [term for term, value in pairs if not math.isfinite(value)]:
        raise FitError(
            f"This method found no finite value for {listed(lost)}. "
            "Change the units, or try least squares or a simpler model."
        )
    if not math.isfinite(result.residual_norm):
        rows = np.flatnonzero(result.problem.usage.used)
        rows = rows[~np.isfinite(result.weighted_residuals(rows))]
        place = f" in {name_rows(result.table, rows)}" if len(rows) else ""
        raise FitError(
            f"This method led to where the model or its σ is undefined{place}. Try least squares.",
            rows,
        )
    return result


def rescored(result: Result) -> Result:
    """With Q and the spread of y computed from the rows, by the problem's own weights."""
    y = result.problem.axes.y.expression

    def fill(rows: Rows, out: Floats) -> None:
        values = Values(result.table, rows)
        out[:, 0], out[:, 1] = 1, values.of(y)
        np.subtract(out[:, 1], result.curve.at(values), out=out[:, 2])
        if (root_weights := result.root_weights(values)) is not None:
            out *= root_weights[:, None]

    factor = fold(list(result.problem.usage.chunks(result.chunk)), 3, fill)
    return replace(result, residual_norm=norm(factor[:, 2]), spread_norm=abs(float(factor[1, 1])))


def jacobian_factor(result: Result) -> Floats:
    """R of the Jacobian on the used rows, by the problem's own weights."""

    def fill(rows: Rows, out: Floats) -> None:
        values = Values(result.table, rows)
        out[:] = result.curve.jacobian(values)
        if (root_weights := result.root_weights(values)) is not None:
            out *= root_weights[:, None]

    return fold(list(result.problem.usage.chunks(result.chunk)), result.to_user.shape[1], fill)
