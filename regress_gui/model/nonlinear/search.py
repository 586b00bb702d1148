"""A seeded search for the lowest minimum, on a sample if the table is large.

Each trial draws many θ, and descends from some of the best. After the first, trials draw one
component afresh (one peak, one decay) and keep the others, until none of them helps.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from regress_gui.data.rows import Flags, Floats
from regress_gui.model.nonlinear.descent import QUICK, ROUGH, Minima, descend
from regress_gui.model.nonlinear.drawing import Clues, Draw
from regress_gui.model.nonlinear.model import Model
from regress_gui.model.nonlinear.projection import Projection
from regress_gui.model.nonlinear.symmetry import conventional, interchangeable

_SAMPLE, _SURVEYED, _JUDGED = 320, 100_000, 2_000
"""Rows on which θ are tried, whose residuals give clues, and on which the best are compared."""
_RANKS = [0, 1, 2, 3, 5, 8, 12, 18, 27, 40]
"""Those that are descended from. The very best tend to lie in one valley."""
_MOST_ROUNDS = 5
_FINALISTS = _TWINS = 4
_MOST_RISE = 12
"""Of Q, in σ², for a minimum to be kept beside the best."""


def sample_of(
    projection: Projection, count: int, random: np.random.Generator, chances: Floats | None = None
) -> Projection:
    """About `count` rows, drawn with these chances and weighted so that Q stays unbiased."""
    total = len(projection.rows)
    if total <= 1.5 * count:
        return projection
    chances = np.full(total, 1 / total) if chances is None else chances
    # A random place in each step does not lock on to a period in the data, as a stride would.
    marks = (np.arange(count) + random.random(count)) / count
    places = np.minimum(chances.cumsum().searchsorted(marks), total - 1)
    places, repeats = np.unique(places, return_counts=True)
    return projection.on(places, repeats / (count * chances[places]))


def first_clues(projection: Projection) -> Clues:
    """From what the plain part and a constant leave of y."""
    design = projection.root_weights[:, None]
    if projection.plain:
        design = np.column_stack([design, projection.plain.jacobian(projection.values) * design])
    y = projection.y * projection.root_weights
    return Clues(projection, y - design @ np.linalg.lstsq(design, y)[0])


def search(projection: Projection, starts: Floats, seed: int) -> Floats:
    """The best θ found, and below it any others that may fit about as well; NaN if the model was
    undefined everywhere. Draws keep to the `starts`, and are free where those are NaN."""
    model, random, free = projection.model, np.random.default_rng(seed), np.isnan(starts)
    surveyed = sample_of(projection, _SURVEYED, random)
    first = clues = first_clues(surveyed)
    sample = sample_of(surveyed, max(_SAMPLE, 80 * len(model.components)), random, first.chances())
    judge = sample_of(surveyed, _JUDGED, random, first.chances())
    if not free.any():
        return _winner(judge, starts[None])
    singles = [own for c in model.components if (own := free & _flags(c, len(free))).any()]
    patience = 3 * len(singles) + 2 if len(singles) > 1 else min(2 * len(free), 8)
    best, least, found, idle = starts, np.inf, [], 0
    for move in islice(_moves(free, singles, random), _MOST_ROUNDS * patience):
        afresh = move is free or np.isinf(least)
        draw = Draw(sample, first if afresh else clues, random, 100 * min(4, move.sum()))
        thetas = draw.thetas(starts, free) if afresh else draw.thetas(best, move)
        extra = _twins(model, thetas[:_TWINS], move, random)
        if model.has_corners and np.isfinite(least):  # No slope leads across a jump.
            nearby = best + (thetas - best) * 10 ** random.uniform(-3, 0, (len(thetas), 1))
            extra.append(nearby[judge.solve(nearby, slopes=False).norms.argmin()])
        minima = _trial(sample, judge, thetas, extra)
        found += list(minima.thetas)
        idle += 1
        if minima.norms[0] < least:
            if minima.norms[0] < least * (1 - 0.05 / len(judge.rows)) - 1e-9 * judge.size:
                idle = 0
            best, least = minima.thetas[0], minima.norms[0]
            clues = Clues(surveyed, surveyed.misses(best, minima.linear[0]))
        if np.isfinite(least) and idle >= patience:
            break
    return _winner(judge, np.array(found))


def _moves(free: Flags, singles: list[Flags], random: np.random.Generator) -> Iterator[Flags]:
    """What each trial draws: everything, each component, and then pairs, for two components may
    share one feature of the data between them."""
    while True:
        yield free
        if len(singles) > 1:
            yield from singles
            for own in singles:
                others = [other for other in singles if other is not own]
                yield own | others[random.integers(len(others))]


def _trial(sample: Projection, judge: Projection, thetas: Floats, extra: list[Floats]) -> Minima:
    thetas = thetas[sample.solve(thetas, slopes=False).norms.argsort()[_RANKS]]
    minima = descend(sample, np.vstack([thetas, *extra]), ROUGH)
    if judge is sample:
        return minima
    # A sample's noise can hide a small gain, or lead where there is no way back from.
    order = _distinct(minima.norms, judge.solve(minima.thetas, slopes=False).norms.argsort())
    return descend(judge, np.vstack([minima.thetas[order[:3]], thetas[0], *extra[-1:]]), ROUGH)


def _twins(model: Model, thetas: Floats, move: Flags, random: np.random.Generator) -> list[Floats]:
    """With the component that was drawn put close to another of its kind, which may be two."""
    found = []
    for alike in interchangeable(model):
        for own in (c for c in alike if move[c].all() and move.sum() == len(c)):
            for theta in thetas.copy():
                other = theta[random.choice([c for c in alike if c is not own])]
                theta[own] = other + (theta[own] - other) * 10 ** random.uniform(-2, -0.7)
                found.append(theta)
    return found


def _distinct(norms: Floats, order: np.ndarray) -> np.ndarray:
    """`order` without those that reached the same minimum as an earlier one."""
    keys = np.round(np.log(norms[order] + 1e-300), 4)
    return order[np.sort(np.unique(keys, return_index=True)[1])]


def _flags(places: list[int], count: int) -> Flags:
    return np.isin(np.arange(count), places)


def _winner(judge: Projection, thetas: Floats) -> Floats:
    """The best few that differ are followed further. Of equal minima, the slowest wave wins."""
    norms = judge.solve(thetas, slopes=False).norms
    order = norms.argsort()[: np.isfinite(norms).sum()]
    if not len(order):
        return np.full((1, thetas.shape[1]), np.nan)
    turning = _turning(judge, thetas[order])
    keys = np.column_stack([np.log(norms[order] + 1e-300) * len(judge.rows), turning]).round()
    firsts = np.sort(np.unique(keys, axis=0, return_index=True)[1])
    minima = descend(judge, thetas[order[firsts[:_FINALISTS]]], QUICK)
    equal = minima.thetas[minima.norms <= minima.norms[0] * (1 + 1e-7) + 1e-11 * judge.size]
    best = equal[_turning(judge, equal).round(3).argmin()]
    # A rough descent stops within a small part of σ² of its minimum.
    rises = ((norms / (minima.norms[0] or 1)) ** 2 - 1) * judge.dof
    close = [k for k in order if 0.01 < rises[k] < _MOST_RISE]
    _, firsts = np.unique(np.sign(thetas[close] * best), axis=0, return_index=True)
    return np.vstack([best, thetas[close][np.sort(firsts)[:_FINALISTS]]])


def _turning(projection: Projection, thetas: Floats) -> Floats:
    """How far the angles turn over the rows, all told."""
    values, turning = projection.at(thetas), np.zeros(len(thetas))
    for angle in projection.model.angles:
        turning += np.ptp(np.atleast_2d(values.spread(angle)), axis=1)
    return turning


def search_groups(projection: Projection, pooled: Projection, seed: int) -> Floats:
    """Where parameters differ by group, from the model with none that do: fitted to all rows,
    and to each group alone."""
    model, simple = projection.model, pooled.model
    members = [np.flatnonzero(projection.values.of(test) > 0) for test in model.groups]
    parts = [pooled, *(pooled.on(places) if len(places) else pooled for places in members)]
    alone = np.array([conventional(part, search(part, simple.starts, seed)[0]) for part in parts])
    alone = np.where(np.isnan(alone), alone[0], alone)
    # One of each trial's rows of `alone` gives the shared values; groups have their own, or that.
    trials = np.empty((2, len(alone), len(model.shapes)))
    stems = [node.value for node in simple.shapes]
    for place, node in enumerate(model.shapes):
        one = model.by_node[node]
        name = one.stem or one.name
        values = alone[:, stems.index(name)] if name in stems else np.ones(len(alone))
        trials[:, :, place] = values
        if one.stem:
            siblings = [other for other in model.parameters if other.stem == one.stem]
            trials[0, :, place] = values[1 + siblings.index(one)]
    thetas = np.where(np.isnan(model.starts), trials.reshape(-1, len(model.shapes)), model.starts)
    random = np.random.default_rng(seed)
    return _winner(sample_of(projection, _JUDGED * 8, random), thetas)
