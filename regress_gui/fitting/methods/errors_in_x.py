"""Errors in x as well as y: orthogonal distance regression, started from the ordinary fit."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

import numpy as np

from regress_gui import cancel
from regress_gui.errors import InputError
from regress_gui.fitting.methods.rounds import rescored
from regress_gui.fitting.qr.factor import triangle
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import apply
from regress_gui.series.usage import FitError, name_rows
from regress_gui.table.rows import Floats, runs

_ODRPACK = Lock()
"""It keeps its callbacks in global state."""


def _finite(values: Floats) -> Floats:
    """ODRPACK would go on from NaN. From a huge miss it steps back into the model's domain."""
    return np.nan_to_num(values, copy=False, nan=1e100, posinf=1e100, neginf=-1e100)


def with_errors_in_x(start: Result) -> Result:
    """ODRPACK sees steps in x in units of σ, and steps in the parameters in units of their
    errors, so that it need not know how large or ill-conditioned either is."""
    import odrpack

    problem, table = start.problem, start.table
    sigma_x, variable = problem.weighting.sigma_x, apply("x", problem.axes.x.expression)
    if start.predictors:
        raise InputError("Errors in x need a model with x as its only predictor.")
    if not start.parameters:
        raise FitError("No parameter is free to move, so this method has nothing to fit.")
    assert sigma_x
    assert start.unit_factor is not None
    rows, scale = np.flatnonzero(problem.usage.used), start.unit_factor
    values = Values(table, rows)
    x, y, wide = (values.of(part) for part in (variable, problem.axes.y.expression, sigma_x))
    root_weights = start.root_weights(values)
    assert root_weights is not None

    def each(shifts: Floats, compute: Callable[[Values], Floats]) -> Floats:
        """Weighted, at the shifted x, in chunks that stay in the cache."""
        parts = [
            compute(start.on_x(x[run] + wide[run] * shifts[run])).T * root_weights[run]
            for run in runs(len(x), start.chunk)
        ]
        return np.concatenate(parts, axis=-1)

    def moved(beta: Floats) -> Result:
        return start.moved(scale @ (beta - 1))

    def slopes(shifts: Floats, beta: Floats) -> Floats:
        """Zero where x has no error, however steep the curve."""
        steepness = each(shifts, moved(beta).curve.slope(variable).at)
        return np.where(wide > 0, steepness, 0) * wide

    def misses(shifts: Floats, beta: Floats) -> Floats:
        return _finite(each(shifts, moved(beta).curve.at) - y * root_weights)

    def require_slopes(shifts: Floats, beta: Floats) -> Floats:
        if (steep := ~np.isfinite(found := slopes(shifts, beta))).any():
            raise FitError(
                f"The curve's slope is infinite or undefined in "
                f"{name_rows(start.table, rows[steep])} "
                f"(at {start.x} = {x[steep][0]:g}), so an error in x cannot be allowed for there.",
                rows[steep],
            )
        return found

    zeros, beta = np.zeros(len(x)), np.ones(scale.shape[1])
    require_slopes(zeros, beta)
    with _ODRPACK:
        found = odrpack.odr_fit(
            misses,
            zeros,
            zeros,
            beta,
            weight_x=1.0 if problem.counts is None else np.maximum(problem.counts[rows], 1e-9),
            weight_y=1.0 if problem.counts is None else problem.counts[rows],
            jac_beta=lambda shifts, beta: scale.T @ each(shifts, moved(beta).curve.jacobian),
            jac_x=lambda shifts, beta: _finite(slopes(shifts, beta)),
            maxit=500,
            sstol=1e-14,
            partol=1e-11,
            ndigit=14,
        )
    cancel.progress(np.nan)  # Only now: ODRPACK takes a stop for a bad step, and goes on.
    widening = np.hypot(1, require_slopes(found.delta, found.beta))
    effective = np.full(table.size, np.nan)
    effective[rows] = root_weights / widening
    factor = triangle((each(found.delta, moved(found.beta).curve.jacobian) / widening).T)
    result = rescored(
        replace(
            moved(found.beta),
            unit_factor=np.linalg.inv(factor),
            working=Working(effective, is_final=True),
        )
    )
    doubts = (
        ()
        if found.info % 10 in (1, 2, 3) and found.info < 10_000
        else ("The fit with errors in x did not converge.",)
    )
    return replace(
        result,
        residual_norm=math.sqrt(found.sum_square),
        doubts=(*start.doubts, *doubts),
        remarks=(*start.remarks, "Errors in x are allowed for by orthogonal distance regression."),
    )
