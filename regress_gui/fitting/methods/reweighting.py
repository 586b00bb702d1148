"""The fit whose errors depend on it: the maximum of the quasi-likelihood, by weighted fits."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from regress_gui.fitting.methods.quasi_likelihood import (
    MOST_DAMPING,
    QuasiLikelihood,
    unusable_errors,
    usable,
)
from regress_gui.fitting.methods.rounds import MOST_ROUNDS, Step, rescored
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.series.usage import FitError, name_rows
from regress_gui.table.rows import NO_ROWS, Floats, Ids

_LAST_FLOOR = 1e-5
"""A fit of counts ends within about its square of the boundary."""


def reweighted(problem: Problem, step: Step, near: Result | None) -> Result:
    """Fit, weigh by the fit, and repeat (Fisher's scoring). Its rounds are cheap, but it crawls
    or swings where the curve comes near σ = 0, and Newton's method then takes over."""
    likelihood = QuasiLikelihood.of(problem)
    fitted = start = likelihood.start()
    root_weights = likelihood.root_weights(start)
    most, last_change, result = 30 * root_weights.max(), math.inf, near
    while True:
        result = step(likelihood.working(root_weights), result)
        curve = _fitted(likelihood, result)
        change = float(np.abs((curve - fitted) * root_weights).max())
        following = likelihood.root_weights(curve)
        if not (following.min() > 0 and following.max() < most and change < last_change / 4):
            break
        scatter = result.residual_norm / math.sqrt(result.n)
        if change <= _allowed_change(scatter, fitted, root_weights):
            return result
        fitted, root_weights, last_change = curve, following, change
    scale = 1.0 if result.sigma_known else result.residual_norm / math.sqrt(result.n) or 1.0
    return _newton(likelihood.with_edges(start, scale), step, result, fitted, scale)


def _fitted(likelihood: QuasiLikelihood, result: Result) -> Floats:
    return result.each_row(result.fitted_at)[likelihood.values.rows]


def _allowed_change(scatter: float, fitted: Floats, root_weights: Floats) -> float:
    return 1e-9 * scatter + 1e-13 * float(np.abs(fitted * root_weights).max())


def _newton(
    likelihood: QuasiLikelihood, step: Step, result: Result, fitted: Floats, scale: float
) -> Result:
    """`result` was weighted by `fitted`. That goes towards each round's curve as far as is safe,
    so σ is usable throughout, even while no curve of the model has yet made it so."""
    y, edges, low = likelihood.y, likelihood.edges, NO_ROWS
    root_weights = newton_weights = likelihood.root_weights(fitted)
    rounding, edge_sigma = 1e-14 * np.abs(y).max(), scale / likelihood.edge_root_weights
    # The penalty has to set in well above the rounding of the fitted values.
    last_floor = max(_LAST_FLOOR, math.sqrt(10 * rounding / edge_sigma.min(initial=math.inf)))
    near, damping = result, MOST_DAMPING
    for _ in range(MOST_ROUNDS):
        curve = _fitted(likelihood, result)
        move = curve - fitted
        excess = np.abs(move)
        excess[edges] -= rounding + 1e-12 * edge_sigma
        scatter = float(np.abs((y - fitted) * root_weights).mean())
        still = (excess * root_weights).max() <= _allowed_change(scatter, fitted, root_weights)
        if still and (likelihood.floor <= last_floor or not len(low)):
            return _concluded(likelihood, step, result, curve, scale)
        share = 1.0 if still else _share(likelihood, fitted, move, newton_weights)
        if share < 1e-13:
            break
        fitted = fitted + share * move
        if share == 1:
            likelihood = replace(likelihood, floor=max(likelihood.floor / 10, last_floor))
        # A round that overshot may have thrown a nonlinear model off. The next is more cautious.
        overshot = share < 0.5 and likelihood.problem.shaped
        near, damping = (near, MOST_DAMPING) if overshot else (result, damping / 10)
        root_weights, low = likelihood.floored(fitted)
        curvature = likelihood.curvature(fitted, root_weights, low, damping)
        newton_weights, response = root_weights * curvature**0.5, fitted + (y - fitted) / curvature
        try:
            result = step(likelihood.working(newton_weights, response), near)
        except FitError as error:  # One row has come to outweigh all others.
            worst = likelihood.rows[[newton_weights.argmax()]]
            raise unusable_errors(likelihood.problem.table, worst) from error
    if len(bad := likelihood.rows[~usable(likelihood.floored(curve)[0])]):
        raise unusable_errors(likelihood.problem.table, bad)
    raise FitError(
        "The errors depend on the fit, and reweighting did not settle. Try a simpler model."
    )


def _share(
    likelihood: QuasiLikelihood, fitted: Floats, move: Floats, root_weights: Floats
) -> float:
    """How much of the move to make: all, or as much as changes the scores by what the round
    expected of all of it. From a curve of a linear model, that is the maximum along the line."""
    expected = np.sum((root_weights * move) ** 2 * likelihood.counts)
    scores, low, high, share = likelihood.scores(fitted), 0.0, 1.0, 1.0
    for _ in range(50):
        change = (scores - likelihood.scores(fitted + share * move)) @ move / expected
        if change <= 1.2 and (share == 1 or change >= 0.8):
            return share
        low, high = (share, high) if change < 1 else (low, share)
        share = (low + high) / 2
    return low / 2


def _concluded(
    likelihood: QuasiLikelihood, step: Step, result: Result, fitted: Floats, scale: float
) -> Result:
    """A last round, weighted by σ alone, gives Q and the errors."""
    problem, rows = likelihood.problem, likelihood.rows
    root_weights, low = likelihood.floored(fitted)
    bad = ~usable(root_weights)
    # Where no curve of the model keeps to the boundary, the penalty's force grows without limit.
    forces = np.abs(fitted - likelihood.y)[low] * root_weights[low] / (likelihood.floor * scale)
    bad[low] = forces > 1e3 * len(rows)
    if bad.any():
        raise unusable_errors(likelihood.problem.table, rows[bad])
    if not len(low):
        return step(likelihood.working(root_weights), result)
    assert result.unit_factor is not None
    jacobian = result.curve.jacobian(Values(problem.table, rows[low])) @ result.unit_factor
    leverages = (lengths(jacobian) * root_weights[low]) ** 2
    boundary = rows[low[leverages > 1e-7]]
    root_weights[low] *= likelihood.floor
    # With the curve itself for its response, the round leaves it on the boundary.
    result = step(likelihood.working(root_weights, fitted if len(boundary) else None), result)
    every = Values(problem.table, slice(0, problem.table.size))
    finite = problem.weighting.root_weights_at(every, result.each_row(result.fitted_at)).copy()
    finite[problem.usage.used & ~usable(finite)] = 0  # Rows that a resample did not draw.
    finite[rows[low]] = root_weights[low]
    result = replace(result, working=Working(finite, is_final=True), boundary=boundary)
    return _on_the_boundary(rescored(result), boundary) if len(boundary) else result


def _on_the_boundary(result: Result, boundary: Ids) -> Result:
    remark = (
        f"The fit is on a boundary: it makes σ zero in {name_rows(result.table, boundary)}, and "
        "can go no further. Its standard errors are approximate."
    )
    # What is left of a coefficient that the boundary makes zero is the floor's doing.
    traces = np.abs(result.coefficients) < 1e-7 * result.standard_errors
    coefficients = np.where(traces & (not result.problem.shaped), 0.0, result.coefficients)
    return replace(result, coefficients=coefficients, remarks=(remark, *result.remarks))
