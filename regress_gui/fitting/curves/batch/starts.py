"""Starts for many curves: one pool of θ is scored against all of them by matrix products.

That needs the same points in every curve. So curves that cover about the same range form a cohort,
and where their points differ, each is counted at the nearest of a few sites.
"""

from __future__ import annotations

from functools import reduce
from itertools import combinations_with_replacement

import numpy as np

from regress_gui.fitting.curves.batch.points import Points
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.calculus import ZERO
from regress_gui.formula.linearity import parameters_in
from regress_gui.table.rows import Floats, Ids, runs

_SITES, _SURVEYED = 100, 2_000
"""Sites for a wave, of which a peak needs half and a smooth curve a fifth; and points from which
they are chosen."""


def cohorts_of(points: Points, model: Separable) -> Ids:
    """A number for each curve."""
    keys = []
    for leaf in points.form.leaves:
        low, high = points.extent(leaf).T
        if (spans := high - low).any():
            usual, middles = np.median(spans[spans > 0]), (low + high) / 2
            keys += [classes := _classes(spans, usual)]
            keys += [np.round((middles - np.median(middles)) / (usual * 4.0**classes))]
        else:
            keys += [_classes(np.abs(low), np.median(np.abs(low)))]
    if parameters_in(model.fixed):  # No coefficient scales it to y.
        keys += [_classes(sizes := (points.squares / points.counts) ** 0.25, np.median(sizes))]
    if not (keys := [key for key in np.nan_to_num(keys) if np.ptp(key)]):
        return np.zeros(len(points.counts), int)
    return np.unique(keys, axis=1, return_inverse=True)[1].ravel()


def _classes(sizes: Floats, usual: float) -> Floats:
    return np.round(np.log2(sizes / usual) / 2).clip(-200, 200)  # type: ignore[no-any-return]


class Sites:
    """Each curve's Σw and Σw·y at each site, which is all that its Q depends on."""

    def __init__(self, points: Points, model: Separable, curves: Ids) -> None:
        self._points, self._model, counts = points, model, points.counts[curves]
        most = _SITES // (1 if model.angles else 2 if model.positions else 5)
        if len(curves) == 1:
            most = 4 * _SITES
        if counts.max() <= 4 * _SITES and (block := points.alike(curves)):
            self._leaves = {leaf: block.measured[leaf] for leaf in points.form.leaves}
            self._weights = np.atleast_2d(block.weighted(block.weighted(np.ones(counts.max()))))
            self._sums = block.weighted(block.weighted(block.y))
            return
        places = points.places(curves)
        codes, count = np.zeros(counts.sum(), int), 1
        leaves = {leaf: points.values.of(leaf)[places] for leaf in points.form.leaves}
        varying = [values for values in leaves.values() if np.ptp(values[: counts[0]])]
        for values in varying:
            edges = _edges(values, round(most ** (1 / len(varying))) + len(varying))
            codes = codes * (len(edges) + 1) + edges.searchsorted(values)
            count *= len(edges) + 1
        sizes = np.bincount(codes, minlength=count)
        filled = np.flatnonzero(sizes)
        self._leaves = {
            leaf: (np.bincount(codes, values, count)[filled] / sizes[filled])[None]
            for leaf, values in leaves.items()
        }
        codes += np.repeat(np.arange(len(curves)) * count, counts)
        weights = None if points.root_weights is None else points.root_weights[places] ** 2
        y = points.y[places] if weights is None else points.y[places] * weights
        self._weights, self._sums = (
            np.bincount(codes, amounts, count * len(curves)).reshape(-1, count)[:, filled] * 1.0
            for amounts in (weights, y)
        )

    def best(self, pool: Floats, ranks: list[int]) -> Floats:
        """For each curve in turn, the θ of these ranks in the pool."""
        model, weights, sums = self._model, self._weights, self._sums
        shapes = dict(zip(model.shapes, pool.T[:, :, None], strict=True))
        values = self._points.on(self._leaves | shapes | model.held)
        parts = [*model.plain.values(), *model.functions.values(), model.fixed]
        *basis, fixed = (values.spread(part) * np.ones((1, sums.shape[1])) for part in parts)
        basis = _orthonormal(basis, weights.mean(axis=0))
        # A first start needs no more than single precision, in units that suit it.
        kind, size = np.float64 if ranks[1:] else np.float32, np.abs(sums).mean() or 1
        unit = np.sqrt(weights.mean())
        functions = [*(f * unit for f in basis), fixed * (unit**2 / size)]
        defined = sum((np.vecdot(f, f) for f in functions), 0 * pool.sum(axis=1)) < 1e30
        if not defined.any():
            return np.full((len(sums) * len(ranks), pool.shape[1]), np.nan)
        *basis, fixed = ((f[defined] if len(f) > 1 else f).T.astype(kind) for f in functions)
        phased = bool(self._points.form.placed - model.positions.keys())
        offset = None if model.fixed == ZERO else fixed
        weights, sums = (weights / unit**2).astype(kind), (sums / size).astype(kind)
        found, places = [], np.minimum(ranks, defined.sum() - 1)
        for run in runs(len(sums), 60_000 // len(pool) + 1):
            own = weights[run] if len(weights) > 1 else weights
            gains = _gains(basis, offset, own, sums[run], phased)
            found.append((-gains).argsort()[:, places].ravel() if ranks[1:] else gains.argmax(1))
        return pool[defined][np.concatenate(found)]  # type: ignore[no-any-return]


def _gains(
    basis: list[Floats], fixed: Floats | None, weights: Floats, sums: Floats, phased: bool
) -> Floats:
    """Curves × pool: how much each θ takes off Q, but for a constant of the curve. The functions
    are sites × pool, and orthonormal if all curves have the same weights. If the last is
    `phased`, half a turn changes only its sign, and a positive one is preferred."""
    along, gains = [sums @ function for function in basis], []
    if fixed is not None:
        along = [b - weights @ (function * fixed) for b, function in zip(along, basis, strict=True)]
        gains.append(sums @ (2 * fixed) - weights @ (fixed * fixed))
    pairs = combinations_with_replacement(range(len(basis)), 2) if len(weights) > 1 else ()
    gram = {(i, j): weights @ (basis[i] * basis[j]) + 1e-6 * (i == j) for i, j in pairs}
    for i, b in enumerate(along):
        if phased and i == len(along) - 1:
            b = np.maximum(b, 0.9 * -b)
        gains.append(b * b / gram[i, i] if gram else b * b)
        for j in range(i + 1, len(along) if gram else 0):
            share = gram[i, j] / gram[i, i]
            along[j] = along[j] - share * b
            gram |= {(j, k): gram[j, k] - share * gram[i, k] for k in range(j, len(along))}
    return reduce(np.add, [gain for gain in gains if gain.shape[1] > 1] or gains)


def _edges(values: Floats, most: int) -> Floats:
    """Between the distinct values, or else between evenly chosen ones."""
    distinct = np.unique(values[np.random.default_rng(0).integers(len(values), size=_SURVEYED)])
    edges = (distinct[1:] + distinct[:-1]) / 2
    if len(edges) <= 1.5 * most:
        return edges
    # Half go by rank and half by value, since either may leave wide gaps.
    shares = np.arange(0.5, most // 2) / (most // 2)
    even = edges.searchsorted(edges[0] + shares * np.ptp(edges))
    return edges[np.union1d((shares * len(edges)).astype(int), even)]  # type: ignore[no-any-return]


def _orthonormal(functions: list[Floats], weights: Floats) -> list[Floats]:
    """Each is pool × sites. One that adds nothing to those before it becomes zero."""
    found: list[Floats] = []
    for function in functions:
        left = function / np.abs(function).max(axis=1, keepdims=True).clip(1e-300)
        size = np.vecdot(left * weights, left)[:, None]
        for other in found:
            left = left - np.vecdot(left * weights, other)[:, None] * other
        rest = np.vecdot(left * weights, left)[:, None]
        found.append(left / np.sqrt(np.where(rest > 1e-18 * size, rest, np.inf)))
    return found
