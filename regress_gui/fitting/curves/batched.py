"""Estimates from a batch."""

from __future__ import annotations

from itertools import compress

import numpy as np

from regress_gui.errors import InputError, counted
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.curves.estimates import Estimates
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.nonlinear.judgement import doubts_about, local_minimum
from regress_gui.formula.evaluation import Values
from regress_gui.series.usage import FitError, TooFewRowsError
from regress_gui.table.rows import Floats, Ids


@np.errstate(all="ignore")
def estimates_of(plan: Plan, solved: Solved) -> Estimates:
    fits, points, verdicts = solved.fits, solved.batch.points, solved.verdicts
    form, good, count = points.form, np.isfinite(fits.q), len(plan.counts)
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

    return Estimates(
        by_curve(form.parameters(points.centres, fits.unknowns)),
        factor[:, :, : form.common.start],
        factor[:, :, form.common],
        by_curve(np.sqrt(fits.q)),
        by_curve(free),
        by_curve(scatters),
        by_curve(dof),
        at,
        doubts=_doubts(plan, solved, places),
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


def _doubts(plan: Plan, solved: Solved, places: list[int]) -> dict[int, tuple[str, ...]]:
    batch, fits, verdicts = solved.batch, solved.fits, solved.verdicts
    on_bound, undetermined = flags = np.zeros((2, len(plan.names), len(fits.q)), bool)
    on_bound[places] = ~solved.factors.free & (batch.low < batch.high)
    undetermined[places] = verdicts.tangled | verdicts.vague
    converged = fits.converged & solved.weighed
    lower, first = solved.lower, np.isfinite(fits.q).argmax()

    def worded(converged: bool, flags: np.ndarray, least: float) -> tuple[str, ...]:
        names = (list(compress(plan.names, own)) for own in flags.tolist())
        return doubts_about(converged, *names) + ((local_minimum(least),) if least >= 0 else ())

    found = {}
    if plan.shared.any():
        found[-1] = worded(solved.converged, flags[:, :, first] & plan.shared, lower[first])
        flags[:, plan.shared], lower = False, lower * np.nan
    doubtful = np.isfinite(fits.q) & (~converged | flags.any(axis=(0, 1)) | (lower >= 0))
    for k in np.flatnonzero(doubtful):
        found[int(solved.curves[k])] = worded(converged[k], flags[:, :, k], lower[k])
    return {curve: doubts for curve, doubts in found.items() if doubts}


def failure(plan: Plan, curve: int) -> InputError:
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
