"""The shared parameters. At each of their values every curve's own are refitted, so that a step
costs as much as the curves do one by one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from regress_gui.fitting.curves.batch.conventions import in_convention
from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.factors import Factors
from regress_gui.fitting.curves.batch.form import form_of
from regress_gui.fitting.curves.batch.points import ROUNDING
from regress_gui.fitting.curves.batch.search import FIRST, FURTHER, Search
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.fitting.nonlinear.search.exchanges import exchanges
from regress_gui.fitting.nonlinear.search.symmetry import interchangeable
from regress_gui.table.rows import Floats

_CURVES, _POINTS = 24, 1_000
"""Of the sample on which the shared parameters are searched for."""
_DONORS, _FINALISTS = 8, 3
_ROUGH = Effort(3e-2, 12, 1e-4)


def descend(batch: Batch, fits: Fits, effort: Effort) -> tuple[Fits, Factors, bool]:
    """Levenberg–Marquardt on the shared parameters; and whether it converged."""
    points, common = batch.points, batch.points.form.common
    inner = replace(effort, steps=min(effort.steps, 10))
    fits = batch.descend(fits, inner)
    factors, damping = Factors.of(batch, fits), effort.damping * bool(points.form.model.shapes)
    rounding = ROUNDING * points.squares.sum()
    for turn in range(effort.steps + 1):
        good = np.isfinite(fits.q)
        rows, gains, q = factors.triangle[:-1, :-1], factors.triangle[:-1, -1], fits.q[good].sum()
        variance = q / points.counts.sum()
        converged = bool(gains @ gains <= 4e-4 * variance + 1e6 * rounding)
        if turn == effort.steps or damping > (1e3 if converged else 1e8):
            break
        if not gains @ gains > effort.tolerance**2 * variance + 10 * rounding:
            break
        sizes = np.hypot.reduce(rows, axis=0)
        damped = np.vstack([rows / sizes, np.sqrt(damping) * np.eye(len(sizes))])
        step = np.linalg.lstsq(damped, np.append(gains, 0 * gains), 1e-14)[0] / sizes
        moves = np.einsum("psc,s->pc", factors.coupling, step * factors.free[common, 0])
        trial = batch.at(fits.curves, fits.unknowns + moves)
        # A curve that hardly determines its own parameters is thrown off by following.
        if len(astray := np.flatnonzero(~(trial.q <= 2 * fits.q))):
            moves[: common.start] = 0
            still = batch.at(astray, (fits.unknowns + moves)[:, astray])
            better = still.q < trial.q[astray]
            trial[astray[better]] = still[better]
        if batch.descend(trial, inner).q[good].sum() <= q + 4 * np.sqrt(rounding * q):
            fits, factors, damping = trial, Factors.of(batch, trial), damping / 10
        else:
            damping = max(10 * damping, 1e-3)
    return fits, factors, converged


def search(batch: Batch, starts: Floats, seed: int) -> Fits:
    """`starts` are unknowns × curves, and NaN where there is none."""
    form, count = batch.points.form, starts.shape[1]
    if not form.model.shapes:
        return batch.at(np.arange(count), np.zeros(starts.shape))
    curves = np.sort(np.random.default_rng(seed).permutation(count)[:_CURVES])
    sample, own = batch.of(curves, _POINTS), starts[form.shapes]

    def begun(shared: Floats) -> Search:
        return Search(sample, shared, own[:, curves], seed).begun()

    given = starts[form.common, 0]
    candidates = np.where(np.isnan(given), list(_candidates(sample, seed)), given)
    candidates = candidates.clip(sample.low[form.common, 0], sample.high[form.common, 0])
    trials = [begun(one).fits for one in _distinct(np.nan_to_num(candidates, nan=1))]
    finalists = sorted(trials, key=_total)[:_FINALISTS]
    best = min((descend(sample, one, _ROUGH)[0] for one in finalists), key=_total)
    if np.isnan(given).all():
        best = _conventional(sample, best)

    # The curves' own minima may change as the shared parameters settle.
    state = Search(batch, best.unknowns[form.common, 0], own, seed)
    state.keep(curves, best.unknowns[form.shapes], FIRST)
    fits = descend(batch, state.begun().mended().fits, FURTHER)[0]
    state = Search(batch, fits.unknowns[form.common, 0], own, seed)
    state.fits = fits
    return state.mended().fits


def _total(fits: Fits) -> tuple[int, float]:
    undefined = np.isinf(fits.q)
    return int(undefined.sum()), float(fits.q[~undefined].sum())


def _distinct(candidates: Floats) -> Floats:
    return candidates[np.sort(np.unique(candidates, axis=0, return_index=True)[1])]


def _apart(batch: Batch) -> tuple[Batch, list[int]]:
    """With nothing shared, and the former place of each of its unknowns."""
    form = batch.points.form
    free = form_of(form.model, (), form.positive)
    order = [form.nodes.index(node) for node in free.nodes]
    return Batch(batch.points.under(free), batch.low[order], batch.high[order]), order


def _candidates(sample: Batch, seed: int) -> Iterator[Floats]:
    """From all the points fitted as one curve, and from the curves fitted apart. Like parts, such
    as two decays, may be either way round."""
    apart, _ = _apart(sample)
    form, shared = apart.points.form, sample.points.form.shared
    bounds = apart.low.min(axis=1, keepdims=True), apart.high.max(axis=1, keepdims=True)
    found = []
    for batch in (Batch(apart.points.joined(), *bounds), apart):
        blank = np.full(batch.low[form.shapes].shape, np.nan)
        fits = Search(batch, np.empty(0), blank, seed).begun().mended().fits
        in_convention(batch, fits, blank)
        found.append(form.uncentred(batch.points.centres, fits.unknowns)[:, np.isfinite(fits.q)].T)
    if len(found[1]):
        found[1] = np.vstack([np.median(found[1], axis=0), found[1][:_DONORS]])
    places, unknowns = [form.nodes.index(node) for node in shared], np.vstack(found)
    yield from unknowns[:, places] if len(unknowns) else [np.ones(len(places))]
    pairs = [(one.first, one.second) for one in exchanges(form.model)]
    pairs += [pair for alike in interchangeable(form.model) for pair in combinations(alike, 2)]
    for first, second in pairs:
        order, moved = np.arange(len(form.nodes)), np.array(first + second) + form.shapes.start
        order[moved] = np.roll(moved, len(first))
        if set(order[places]) != set(places):
            yield from unknowns[:4, order[places]]


def _conventional(sample: Batch, fits: Fits) -> Fits:
    """With the shared parameters as one curve's fit would give them, if that is the same fit."""
    apart, order = _apart(sample)
    form, common = apart.points.form, sample.points.form.common
    alone = apart.at(fits.curves, fits.unknowns[order])
    alone = in_convention(apart, alone, np.full(alone.unknowns[form.shapes].shape, np.nan))
    if (alone.unknowns == fits.unknowns[order])[form.shapes].all():
        return fits
    unknowns = form.uncentred(apart.points.centres, alone.unknowns)[np.argsort(order)]
    unknowns[common] = np.median(unknowns[common], axis=1, keepdims=True)
    other = descend(sample, sample.at(fits.curves, unknowns), _ROUGH)[0]
    (undefined, q), slack = _total(fits), 1 + 0.01 / sample.points.counts.sum()
    return other if _total(other) <= (undefined, q * slack) else fits
