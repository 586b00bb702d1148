"""From a problem of several curves to its result."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from regress_gui import cancel
from regress_gui.errors import InputError
from regress_gui.fitting.curves import intervals as intervals  # It gives `uncertainty_of` a case.
from regress_gui.fitting.curves.batch.solver import solve_batch
from regress_gui.fitting.curves.batched import beyond_a_batch, estimates_of, out_of_range
from regress_gui.fitting.curves.estimates import Estimates, square
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.curves.result import KEPT_POINTS, Curves
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import require_options, solve
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.models.typed_equation import MOST_PARAMETERS
from regress_gui.table.rows import NO_ROWS, Floats, Ids, row_set

_MOST_ALONE = 8
"""So few independent curves are fitted one by one, and so many of a batch's failures are."""
_QUICK_POINTS = 10_000_000


def solve_curves(problem: Problem, near: Result | None = None, refine: bool = True) -> Curves:
    """`near` is the result of a similar problem, as on the last frame of a drag."""
    require_options(problem.fit)
    return solve_plan(Plan.of(problem), near if isinstance(near, Curves) else None, refine)


def solve_plan(plan: Plan, near: Curves | None = None, refine: bool = True) -> Curves:
    def outline(plan: Plan) -> tuple[object, ...]:
        return plan.listing.keys, plan.names, plan.shared.tolist()

    if near and outline(near.plan) != outline(plan):
        near = None
    empty = np.setdiff1d(np.flatnonzero(plan.counts == 0), plan.listing.unfitted).tolist()
    with one_blas_thread():
        estimates = _estimates(plan, near, refine)
    failures = {**estimates.failures, **{curve: plan.empty(curve) for curve in empty}}
    return Curves.gathered(plan, replace(estimates, failures=failures))


def _estimates(plan: Plan, near: Curves | None, refine: bool) -> Estimates:
    """A batch does plain least squares. For another method it shows a dense fit where to start."""
    fit, curves, solved = plan.problem.fit, np.flatnonzero(plan.counts), None
    special = fit.method.robust_errors or fit.series.sigma_x or fit.model.through
    plain, small = fit.method.kind.least_squares and not special, plan.size <= MOST_PARAMETERS
    if plan.pooled:
        wanted = (plain or (small and plan.model.shapes)) and not (near and near.estimates.joint)
    else:
        wanted = plain and len(curves) > _MOST_ALONE
    if wanted and not (plan.shared | plan.held).all():
        solved = solve_batch(plan, near.estimates.batch if near else None, refine)
    if solved is None:
        return (
            _together(plan, None, near, refine)
            if plan.pooled
            else _one_by_one(plan, curves, near, refine)
        )
    estimates, beyond = estimates_of(plan, solved), beyond_a_batch(plan, solved)
    if plan.pooled and small and (len(beyond) or not plain):
        return _together(
            plan, None if out_of_range(plan, solved).any() else estimates.values, near, refine
        )
    return _completed(plan, estimates, beyond, near, refine)


def _completed(
    plan: Plan, estimates: Estimates, beyond: Ids, near: Curves | None, refine: bool
) -> Estimates:
    """What the batch cannot fit goes to the solver for one curve, which can also say why not."""
    # A linear fit of one curve takes a moment, if the table is not long.
    quick = 0 if plan.problem.shaped else _QUICK_POINTS // plan.problem.table.size
    wanted, failures = list(estimates.failures)[: max(_MOST_ALONE, quick)], dict(estimates.failures)
    if near:
        failures |= {k: error for k, error in near.estimates.failures.items() if k in failures}
        wanted = [curve for curve in near.estimates.solved if plan.counts[curve]]
    estimates = replace(estimates, failures=failures)
    if not len(curves := row_set(wanted, NO_ROWS if plan.pooled else beyond)):
        return estimates
    alone = _one_by_one(plan, curves, near, refine)
    if plan.pooled:
        return replace(estimates, failures={**failures, **alone.failures})
    return estimates.overridden(curves, alone)


def _one_by_one(plan: Plan, curves: Ids, near: Curves | None, refine: bool) -> Estimates:
    """By the solver for one curve, which takes any method."""
    count, size = len(plan.counts), len(plan.names)
    values, own = np.full((count, size), np.nan), np.full((count, size, size), np.nan)
    norms, free, scatters, dof = numbers = np.full((4, count), np.nan)
    doubts: dict[int, tuple[str, ...]] = {}
    failures, has_errors = {}, True
    solved: dict[int, Result | None] = {}
    formulas: dict[int, Expression] = {}
    for curve in curves.tolist():
        cancel.progress(curve / count)
        try:
            one = solve(plan.alone(curve), near and near.estimates.solved.get(curve), refine)
        except InputError as error:
            failures[curve] = error.with_traceback(None)
            continue
        order = [one.terms.index(name) for name in plan.names]
        values[curve], own[curve] = one.coefficients[order], square(one.covariance_factor[order])
        scatter = 1.0 if one.scale_known else one.scatter
        numbers[:, curve] = one.residual_norm, one.parameters, scatter, one.error_dof
        solved[curve] = one if count * one.table.size <= KEPT_POINTS else None
        formulas[curve], has_errors = one.curve.expression, one.unit_factor is not None
        doubts |= {curve: one.doubts} if one.doubts else {}

    def at(values: Values, index: Ids) -> Floats:
        fitted, order = np.full(len(index), np.nan), index.argsort(kind="stable")
        curves, starts = np.unique(index[order], return_index=True)
        for curve, places in zip(curves.tolist(), np.split(order, starts[1:]), strict=False):
            if curve in formulas:
                fitted[places] = values.on(places).of(formulas[curve])
        return fitted

    common = np.empty((count, size, 0))
    return Estimates(
        values, own, common, norms, free, scatters, dof, at, has_errors, doubts, failures, solved
    )


def _together(plan: Plan, starts: Floats | None, near: Curves | None, refine: bool) -> Estimates:
    """As one dense fit, which takes any method that takes an equation."""
    names, count, fitted = plan.listing.names, len(plan.counts), plan.counts > 0
    problem = plan.joint()
    if starts is not None and np.isfinite(starts[fitted]).all():
        own = {
            f"{name}_{names[curve]}": value
            for curve in np.flatnonzero(fitted)
            for name, value in zip(plan.names, starts[curve], strict=True)
        }
        problem = replace(
            problem, minimum=own | dict(zip(plan.names, starts[fitted][0], strict=True))
        )
    joint = solve(problem, near and near.estimates.joint, refine)
    places = {term: place for place, term in enumerate(joint.terms)}
    rows = np.array(
        [
            [places.get(f"{name}_{label}", places.get(name, 0)) for name in plan.names]
            for label in names
        ]
    )
    blank = np.where(fitted, 1, np.nan)
    squares = np.square(joint.weighted_residuals(plan.points))
    norms = np.sqrt(np.bincount(plan.listing.index[plan.points], squares, count))
    norms *= joint.residual_norm / (np.sqrt(squares.sum()) or 1)

    def at(values: Values, index: Ids) -> Floats:
        return joint.curve.at(values) * np.append(blank, np.nan)[index]  # type: ignore[no-any-return]

    return Estimates(
        joint.coefficients[rows] * blank[:, None],
        np.empty((*rows.shape, 0)),
        joint.covariance_factor[rows] * blank[:, None, None],
        norms * blank,
        joint.parameters / fitted.sum() * blank,
        (1.0 if joint.scale_known else joint.scatter) * blank,
        joint.error_dof * blank,
        at,
        joint.unit_factor is not None,
        {-1: joint.doubts} if joint.doubts else {},
        joint=joint,
    )
