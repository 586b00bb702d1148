"""Least squares of a plan's curves, all at once."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from regress_gui.fitting.curves.batch import sharing
from regress_gui.fitting.curves.batch.descent import ROUNDING, Batch, Fits
from regress_gui.fitting.curves.batch.factors import Factors
from regress_gui.fitting.curves.batch.form import form_of
from regress_gui.fitting.curves.batch.judgement import Verdicts
from regress_gui.fitting.curves.batch.points import Points
from regress_gui.fitting.curves.batch.search import Search, in_convention
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.evaluation import Values
from regress_gui.models.parameters import applied
from regress_gui.table.rows import Flags, Floats, Ids, as_ids

_EXACT, _CLOSE, _FRAME = Effort(1e-8, 200, 1e-6), Effort(1e-3, 30, 1e-6), Effort(1e-2, 3, 1e-6)
_MOST_EXACT = 20_000
"""Points. More are left within a thousandth of a standard error, and then take one more step."""

_model = lru_cache(maxsize=32)(Separable)


@dataclass(frozen=True, eq=False)
class Solved:
    curves: Ids
    """Those of the plan that are in the batch."""
    batch: Batch
    fits: Fits
    factors: Factors
    verdicts: Verdicts
    converged: bool
    """Whether the shared parameters did."""
    lower: Floats
    """For each curve whose starts lead to a local minimum, the Q that it has without them."""


@np.errstate(all="ignore")
def solve_batch(plan: Plan, curves: Ids, near: Floats | None, refine: bool) -> Solved:
    """`near` holds the parameters of a similar fit, curves × parameters."""
    batch, starts = batch_of(plan, curves)
    form, lower = batch.points.form, np.full(len(curves), np.nan)
    effort = _EXACT if len(batch.points.rows) <= _MOST_EXACT else _CLOSE
    if near is None:
        fits, lower = _lowest(batch, starts, plan.problem.fit.method.seed)
    else:
        fits = batch.at(np.arange(len(curves)), near.T[form.places][:, curves])
        effort = effort if refine else _FRAME
    fits, factors, converged = _settled(batch, fits, effort)
    verdicts = Verdicts.of(batch, fits, factors)
    # One more step costs no evaluation. For a linear model it is a round of refinement.
    sound = fits.converged & ~(verdicts.tangled | verdicts.vague).any(axis=0)
    if not form.shared or (converged and sound.all()):
        steps = np.where(sound, factors.step, 0)
        fits.unknowns = batch.clipped(fits.curves, fits.unknowns + steps)
        if not form.shared:
            fits.q = np.maximum(fits.q - np.nan_to_num(steps * fits.grams[:-1, -1]).sum(axis=0), 0)
    fits.q[fits.q < ROUNDING / 10 * batch.points.squares] = 0
    return Solved(curves, batch, fits, factors, verdicts, converged, lower)


def _settled(batch: Batch, fits: Fits, effort: Effort) -> tuple[Fits, Factors, bool]:
    if batch.points.form.shared:
        return sharing.descend(batch, fits, effort)
    return (fits := batch.descend(fits, effort)), Factors.of(batch, fits), True


def _lowest(batch: Batch, starts: Floats, seed: int) -> tuple[Fits, Floats]:
    """Starts choose the minimum, unless they lead to none that can be trusted."""
    from scipy.special import stdtrit

    form, counts = batch.points.form, batch.points.counts

    def searched(starts: Floats) -> Fits:
        if form.shared:
            fits = sharing.search(batch, starts, seed)
        else:
            fits = Search(batch, np.empty(0), starts[form.shapes], seed).begun().mended().fits
        return in_convention(batch, fits, starts[form.shapes])

    def totals(amounts: Floats) -> Floats:
        return np.full(len(amounts), amounts.sum()) if form.shared else amounts

    own, held = searched(starts), batch.low == batch.high
    if np.isnan(starts[~held]).all():
        return own, np.full(len(counts), np.nan)
    other = searched(np.where(held, starts, np.nan))
    verdicts = Verdicts.of(batch, own, Factors.of(batch, own))
    unsettled = totals(1.0 * ~own.converged) > 0
    unsound = unsettled | (totals((verdicts.tangled | verdicts.vague).sum(axis=0)) > 0)
    q, least = totals(own.q), totals(other.q)
    dof = np.maximum(totals(counts - form.shapes.stop), 1)
    higher = q > least * (1 + stdtrit(dof, 0.975) ** 2 / dof) + 1e6 * ROUNDING * totals(
        batch.points.squares
    )
    changed = np.flatnonzero((higher & unsound) | (unsettled & (q > least)))
    own[changed] = other[changed]
    return own, np.where(higher & ~unsound, least, np.nan)


def usable(plan: Plan) -> Flags:
    """The curves whose y and weights are defined throughout, and that have enough points."""
    values, least = plan.values, 1 if plan.pooled else max(1, len(plan.names) - plan.held.sum())
    fine = np.isfinite(values.of(plan.problem.axes.y.expression))
    if (root_weights := plan.problem.root_weights(values)) is not None:
        fine &= (root_weights > 0) & np.isfinite(root_weights)
    found = plan.counts >= least
    found[plan.listing.index[plan.points[~fine]]] = False
    return found


def batch_of(plan: Plan, curves: Ids) -> tuple[Batch, Floats]:
    """With it come the starts, unknowns × curves."""
    problem, parameters = plan.problem, list(plan.model.parameters)
    differing = {setting.name for settings in plan.own.values() for setting in settings}
    for place, one in enumerate(parameters):
        if one.name in differing:  # With a bound, it keeps its meaning under conditioning.
            parameters[place] = replace(one, held=None, low=max(one.low, -sys.float_info.max))
    shared = tuple(one.node for one, flag in zip(parameters, plan.shared, strict=True) if flag)
    form = form_of(_model(tuple(parameters), plan.summands), shared)

    def settings(curve: int) -> Floats:
        own = {p.node: p for p in applied(plan.model.parameters, plan.own.get(curve, ()))}
        ones = (own[node] for node in form.nodes)
        rows = [(p.low, p.high, p.start) if p.held is None else (p.held,) * 3 for p in ones]
        return np.array(rows, float).reshape(-1, 3).T

    table = settings(-1)[:, :, None].repeat(len(curves), axis=2)
    for curve in np.intersect1d(list(plan.own), curves).tolist() if plan.own else ():
        table[:, :, curves.searchsorted(curve)] = settings(curve)
    low, high, starts = table
    starts[[node not in form.model.shapes for node in form.nodes]] = np.nan

    counts, values = plan.counts[curves], plan.values
    if counts.sum() < len(plan.points):
        values = Values(
            problem.table, plan.points[np.isin(plan.listing.index[plan.points], curves)]
        )
    x = values.of(problem.axes.x.expression)
    falls = x[1:] < x[:-1]
    falls[counts.cumsum()[:-1] - 1] = False
    if falls.any():
        values = Values(problem.table, as_ids(values.rows)[_in_order(x, counts)])
    y, root_weights = values.of(problem.axes.y.expression), problem.root_weights(values)
    points = Points(form, problem.table, as_ids(values.rows), counts, y, root_weights)
    return Batch(points, low, high), starts.clip(low, high)


def _in_order(x: Floats, counts: Ids) -> Ids:
    """By x within each curve."""
    if np.ptp(counts):
        return np.lexsort((x, np.arange(len(counts)).repeat(counts)))
    return (  # type: ignore[no-any-return]
        x.reshape(len(counts), -1).argsort(axis=1) + (counts.cumsum() - counts)[:, None]
    ).ravel()
