"""Least squares of a plan's curves, all at once."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.fitting.curves.batch import sharing
from regress_gui.fitting.curves.batch.conventions import in_convention
from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.factors import Factors
from regress_gui.fitting.curves.batch.following import reweighted
from regress_gui.fitting.curves.batch.judgement import Verdicts
from regress_gui.fitting.curves.batch.points import ROUNDING
from regress_gui.fitting.curves.batch.preparing import batch_of
from regress_gui.fitting.curves.batch.search import Search
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.table.rows import Flags, Floats, Ids

_EXACT, _CLOSE, _FRAME = Effort(1e-8, 200, 1e-6), Effort(2e-3, 30, 1e-6), Effort(1e-2, 4, 1e-6)
_WEIGHT_CHANGES = {_EXACT: 1e-7, _CLOSE: 2e-4, _FRAME: 0.1}
"""By which a √w that follows the fit may still change, as a share."""
_MOST_EXACT = 20_000
"""Points. More are left near the minimum, and then take one more step."""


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
    weighed: Flags
    """The curves whose weights are those that their fit gives."""
    lower: Floats
    """For each curve whose starts lead to a local minimum, the Q that it has without them."""

    @property
    def noisy(self) -> Flags:
        """The curves whose residuals are more than rounding."""
        q = self.fits.q
        return np.isfinite(q) & (q > 1e5 * ROUNDING * self.batch.points.squares)


@np.errstate(all="ignore")
def solve_batch(plan: Plan, near: Solved | None, refine: bool) -> Solved | None:
    """None if no curve is fit for it."""
    if (prepared := batch_of(plan)) is None:
        return None
    curves, batch, starts = prepared
    form, lower = batch.points.form, np.full(len(curves), np.nan)
    effort = _EXACT if len(batch.points.y) <= _MOST_EXACT else _CLOSE
    vague = None
    if near and near.batch.points.form is form and np.array_equal(near.curves, curves):
        if not refine:
            batch, effort, vague = _next_frame(batch, near), _FRAME, near.verdicts.vague
        fits = batch.at(near.fits.curves, near.fits.unknowns)
    else:
        fits, lower = _lowest(batch, starts, plan.problem.fit.method.seed)
    weighed = np.ones(len(curves), bool)
    if form.following:
        batch, fits, weighed = reweighted(
            batch, fits, lambda b, f: _settled(b, f, effort)[0], _WEIGHT_CHANGES[effort]
        )
    fits, factors, converged = _settled(batch, fits, effort)
    verdicts = Verdicts.of(batch, fits, factors, vague)
    # One more step costs no evaluation. For a linear model it is a round of refinement.
    sound = fits.converged & ~(verdicts.tangled | verdicts.vague).any(axis=0)
    if not form.shared or (converged and sound.all()):
        steps = np.where(sound, factors.step, 0)
        fits.unknowns = batch.clipped(fits.curves, fits.unknowns + steps)
        if not form.shared:
            fits.q = np.maximum(fits.q - np.nan_to_num(steps * fits.grams[:-1, -1]).sum(axis=0), 0)
    fits.q[fits.q < ROUNDING / 10 * batch.points.squares] = 0
    return Solved(curves, batch, fits, factors, verdicts, converged, weighed, lower)


def _next_frame(batch: Batch, last: Solved) -> Batch:
    """Weights that follow the fit go on from where they were. A curve that the data cannot
    determine would only wander, so it rests unless it is the one that is dragged."""
    points, before = batch.points, last.batch.points
    if not np.array_equal(points.counts, before.counts):
        return batch
    if points.form.following and before.root_weights is not None:
        points = points.weighted(before.root_weights)
    unsound = ~last.fits.converged | (last.verdicts.vague | last.verdicts.tangled).any(axis=0)
    same = np.logical_and.reduceat(points.y == before.y, points.firsts)
    return replace(batch, points=points, resting=unsound & same)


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
    rounding = 1e6 * ROUNDING * totals(batch.points.squares)
    higher = q > least * (1 + stdtrit(dof, 0.975) ** 2 / dof) + rounding
    changed = np.flatnonzero((higher & unsound) | (unsettled & (q > least)))
    own[changed] = other[changed]
    return own, np.where(higher & ~unsound, least, np.nan)
