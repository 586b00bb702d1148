"""Estimates from a batch, and the curves that are beyond one."""

from __future__ import annotations

from itertools import compress

import numpy as np

from regress_gui.errors import InputError, counted
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.curves.estimates import Estimates
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.nonlinear.judgement import doubts_about, local_minimum
from regress_gui.fitting.nonlinear.origin import Origin
from regress_gui.formula.evaluation import Values
from regress_gui.series.usage import FitError, TooFewRowsError
from regress_gui.table.rows import Flags, Floats, Ids

_MOST_CONDITIONING = 1e6
"""By which a linear fit in a batch may magnify rounding."""


def beyond_a_batch(plan: Plan, solved: Solved) -> Ids:
    """The curves that the solver for one curve would fit better."""
    fits, verdicts = solved.fits, solved.verdicts
    found = (~solved.weighed & np.isfinite(fits.q)) | out_of_range(plan, solved)
    if not (plan.pooled or plan.problem.shaped):
        poor = (verdicts.conditioning > _MOST_CONDITIONING).any(axis=0)
        found |= poor & ~verdicts.tangled.any(axis=0)
    return solved.curves[found]


def out_of_range(plan: Plan, solved: Solved) -> Flags:
    """Where the squares of y are no doubles, or perhaps those of an exponential of a column far
    from zero, which the solver for one curve counts from another origin."""
    fits, points = solved.fits, solved.batch.points
    sizes = np.abs(fits.unknowns[points.form.linear])
    found = ((sizes > 1e130) | ((sizes > 0) & (sizes < 1e-130))).any(axis=0) | np.isinf(fits.q)
    if plan.pooled:
        found &= found.mean() > 0.5
    else:
        found |= ~fits.converged | solved.verdicts.tangled.any(axis=0)
    if len(first := np.flatnonzero(found)[:1]):
        found &= Origin.of(plan.problem, points.projection(points.form.model, first)) is not None
    if (tiny := points.squares < 1e-260).any():
        found |= tiny & np.logical_or.reduceat(points.y != 0, points.firsts)
    return np.asarray(found)


@np.errstate(all="ignore")
def estimates_of(plan: Plan, solved: Solved) -> Estimates:
    fits, points, verdicts = solved.fits, solved.batch.points, solved.verdicts
    form, good, count = points.form, np.isfinite(fits.q), len(plan.counts)
    if not (plan.problem.shaped or plan.pooled):  # As for one curve, that is an error.
        good &= ~verdicts.tangled.any(axis=0)
    curves, places = solved.curves[good], form.places

    def by_curve(amounts: Floats) -> Floats:
        """From the batch's last axis to the plan's first."""
        found = np.full((count, *amounts.shape[:-1]), np.nan)
        found[curves] = np.moveaxis(amounts, -1, 0)[good]
        return found

    def by_parameter(unknowns: Floats) -> Floats:
        found = np.zeros((len(plan.names), *unknowns.shape[1:]))
        found[places] = unknowns
        return by_curve(found)

    spent, free = verdicts.spent, verdicts.spends
    squares, dof = np.array([fits.q, points.counts - free]) + _behind_means(plan, solved)
    if plan.pooled:
        squares[:], dof[:] = squares[good].sum(), round(dof[good].sum())
    scatters = np.where(dof > 0, np.sqrt(squares / dof), np.nan)
    if plan.problem.weighting.sigma:
        scatters[:], dof[:] = 1, np.inf

    factor = form.uncentred(points.centres, solved.factors.whole * spent) * scatters
    unsure = verdicts.tangled | (~solved.factors.free & (solved.batch.low < solved.batch.high))
    factor = by_parameter(np.where(unsure[:, None], np.nan, factor))
    numbers = np.full((len(places) + 1, count + 1), np.nan)
    numbers[:, curves] = np.vstack([fits.unknowns, points.centres])[:, good]

    def at(values: Values, index: Ids) -> Floats:
        own = numbers.take(index, axis=1)
        return form.at(values, own[:-1], own[-1]) + 0 * own[-1]  # type: ignore[no-any-return]

    failed = np.flatnonzero((plan.counts > 0) & np.isnan(numbers[-1, :-1]))
    return Estimates(
        by_curve(form.parameters(points.centres, fits.unknowns)),
        factor[:, :, : form.common.start],
        factor[:, :, form.common],
        by_curve(np.sqrt(fits.q)),
        by_curve(free),
        by_curve(scatters),
        by_curve(dof),
        at,
        doubts=_doubts(plan, solved, good),
        failures={curve: _failure(plan, curve) for curve in failed.tolist()},
        batch=solved,
    )


def _behind_means(plan: Plan, solved: Solved) -> Floats | float:
    """Where rows are means: each curve's Q of the measurements about them, and its dof."""
    weighting, points = plan.problem.weighting, solved.batch.points
    if not (weighting.deviation and weighting.count) or points.root_weights is None:
        return 0.0
    count, deviation = points.values.of(weighting.count), points.values.of(weighting.deviation)
    amounts = [(deviation * points.root_weights) ** 2 * (1 - 1 / count), count - 1]
    known = (count > 1) & np.isfinite(deviation)
    return np.add.reduceat(np.where(known, amounts, 0), points.firsts, axis=1)


def _doubts(plan: Plan, solved: Solved, good: Flags) -> dict[int, tuple[str, ...]]:
    batch, fits, verdicts = solved.batch, solved.fits, solved.verdicts
    places = batch.points.form.places
    on_bound, undetermined = flags = np.zeros((2, len(plan.names), len(fits.q)), bool)
    on_bound[places] = ~solved.factors.free & (batch.low < batch.high)
    undetermined[places] = verdicts.tangled | verdicts.vague
    converged = fits.converged & solved.weighed
    lower, first = solved.lower, good.argmax()

    def worded(converged: bool, flags: Flags, least: float) -> tuple[str, ...]:
        names = (list(compress(plan.names, own)) for own in flags.tolist())
        return doubts_about(converged, *names) + ((local_minimum(least),) if least >= 0 else ())

    found = {}
    if plan.shared.any():
        found[-1] = worded(solved.converged, flags[:, :, first] & plan.shared, lower[first])
        flags[:, plan.shared], lower = False, lower * np.nan
    doubtful = good & (~converged | flags.any(axis=(0, 1)) | (lower >= 0))
    for k in np.flatnonzero(doubtful):
        found[int(solved.curves[k])] = worded(converged[k], flags[:, :, k], lower[k])
    return {curve: doubts for curve, doubts in found.items() if doubts}


def _failure(plan: Plan, curve: int) -> InputError:
    """Of a curve that no batch can fit, where there are too many such to look into each."""
    free, n = len(plan.names) - int(plan.held.sum()), int(plan.counts[curve])
    if n < free and not plan.pooled:
        return TooFewRowsError(
            f"The model has {free} parameters, but only {counted(n, 'row')} to fit."
        )
    return FitError(
        "The model, y or the errors are undefined in some of its rows, or those cannot tell the "
        "terms apart."
    )
