"""Levenberg–Marquardt on many curves together, each with its own damping.

As for one curve, the linear coefficients are solved for at every θ. The residuals are then formed
explicitly, so the normal equations cost the steps some digits, but not the minimum.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from regress_gui.fitting.curves.batch.elimination import diagonal, eliminated, gram_of
from regress_gui.fitting.curves.batch.points import Block, Points
from regress_gui.fitting.nonlinear.marquardt import Effort, scaled_by
from regress_gui.formula.calculus import ZERO
from regress_gui.table.rows import Flags, Floats, Ids

_MOST_DAMPING, _NEAR, _PATIENCE = 1e8, 4e-2, 6


@dataclass(eq=False)
class Fits:
    """The last axis runs over the fits, of which a curve may have several."""

    curves: Ids
    unknowns: Floats
    grams: Floats
    """Of the weighted [J | residuals]."""
    q: Floats
    """Infinite where the model is undefined."""
    lags: Floats
    """The sum of products of neighbouring residuals."""
    converged: Flags

    def __getitem__(self, places: Ids | Flags) -> Fits:
        ids = np.flatnonzero(places) if places.dtype == bool else places
        return Fits(*(array.take(ids, axis=-1) for array in vars(self).values()))

    def __setitem__(self, places: Ids, other: Fits) -> None:
        for name, array in vars(self).items() if len(places) else ():
            array[..., places] = getattr(other, name)

    @classmethod
    def blank(cls, curves: Ids, unknowns: Floats) -> Fits:
        width, count = len(unknowns) + 1, len(curves)
        grams, q = np.zeros((width, width, count)), np.full(count, np.inf)
        return cls(curves.copy(), unknowns.copy(), grams, q, np.zeros(count), np.zeros(count, bool))


@dataclass(frozen=True, eq=False)
class Batch:
    points: Points
    low: Floats
    """Unknowns × curves. A value that is held for one curve is both its bounds."""
    high: Floats
    resting: Flags | None = field(default=None, kw_only=True)
    """The curves that take no steps of their own."""

    @cached_property
    def _bounded(self) -> Flags:
        return np.isfinite([self.low, self.high]).any(axis=(0, 2))  # type: ignore[return-value]

    def of(self, curves: Ids, most: int) -> Batch:
        """Only these curves, with at most so many points each."""
        return Batch(self.points.thinned(curves, most), self.low[:, curves], self.high[:, curves])

    def clipped(self, curves: Ids, unknowns: Floats) -> Floats:
        if not self._bounded.any():
            return unknowns
        return unknowns.clip(self.low[:, curves], self.high[:, curves])

    def free(self, fits: Fits) -> Flags:
        """The unknowns that do not press against a bound."""
        if not self._bounded.any():
            return np.ones(fits.unknowns.shape, bool)
        bounds = self.low[:, fits.curves], self.high[:, fits.curves]
        downhill, common = fits.grams[:-1, -1].copy(), self.points.form.common
        downhill[common] = downhill[common].sum(axis=1, keepdims=True)
        return ~_pressing(fits.unknowns, downhill, *bounds)

    def columns(self, block: Block, unknowns: Floats, solve: Ids | None = None) -> list[Floats]:
        """The weighted [J | residuals]. If the curves to `solve` for are named, their best linear
        coefficients are first written into `unknowns`."""
        form, count = self.points.form, self.points.form.linear.stop
        numbers = unknowns[:, :, None].astype(block.y.dtype)
        values = self.points.on(block.measured | dict(zip(form.nodes, numbers, strict=True)))
        columns = [block.weighted(values.spread(function)) for function in form.functions]
        y = block.weighted(block.y if form.fixed == ZERO else block.y - values.spread(form.fixed))
        if solve is not None and count:
            numbers[:count, :, 0] = unknowns[:count] = self._coefficients(
                gram_of([*columns, y]), solve
            )
        for column, coefficient in zip(columns, numbers, strict=False):
            y = y - column * coefficient
        for slope in (block.weighted(values.spread(slope)) for slope in form.slopes):
            # As exp overflows in a sigmoid's tail, the slope is ∞/∞ where it is truly zero.
            defined = np.isfinite(np.vdot(slope, slope))
            columns.append(slope if defined else np.where(np.isfinite(slope), slope, 0))
        return [*columns, y]

    def _coefficients(self, gram: Floats, curves: Ids) -> Floats:
        """Least squares within the bounds, by an active set."""
        count = len(gram) - 1
        free = np.ones((count, gram.shape[2]), bool)
        found = eliminated(gram, free)[:count, -1]
        if not self._bounded[:count].any():
            return found
        low, high, gram = self.low[:count, curves], self.high[:count, curves], gram.copy()
        products = gram[:count, -1].copy()
        for _ in range(2 * count):
            inside = found.clip(low, high)
            gram[:count, -1] = products - (gram[:count, :count] * inside).sum(axis=1)
            last, free = free, (inside == found) & ~_pressing(inside, gram[:count, -1], low, high)
            if (last == free).all():
                break
            found = inside + eliminated(gram, free)[:count, -1]
        return found.clip(low, high)

    def at(self, curves: Ids, unknowns: Floats, solve: bool = True) -> Fits:
        """With the best linear coefficients, or else with those given."""
        fits = Fits.blank(curves, self.clipped(curves, unknowns))
        for places, block in self.points.blocks(curves):
            own = fits.unknowns.take(places, axis=1)
            columns = self.columns(block, own, curves[places] if solve else None)
            fits.unknowns[:, places], fits.grams[:, :, places] = own, gram_of(columns)
            fits.lags[places] = np.vecdot(columns[-1][:, 1:], columns[-1][:, :-1])
        defined = np.isfinite(diagonal(fits.grams).sum(axis=0) + fits.unknowns.sum(axis=0))
        fits.q = np.where(defined, fits.grams[-1, -1], np.inf)
        fits.grams[:, :, np.flatnonzero(~defined)] = 0
        return fits

    def approach(self, curves: Ids, unknowns: Floats, effort: Effort, bars: Floats) -> Floats:
        """The unknowns near the minimum, found in single precision. That is several times faster,
        and stops by itself where the digits run out."""
        rough = replace(self, points=self.points.in_single_precision)
        fits = rough.descend(
            rough.at(curves, unknowns), replace(effort, tolerance=_NEAR), bars=bars
        )
        own = self.points.form.shapes.stop
        variance = _NEAR * fits.q / self.points.counts[curves]
        steps = eliminated(fits.grams, self.free(fits)[:own])[:own, -1]
        fits.unknowns[:own] += np.where(
            (steps * fits.grams[:own, -1]).sum(axis=0) < variance, steps, 0
        )
        return np.where(np.isfinite(fits.q), fits.unknowns, unknowns)

    def descend(
        self, fits: Fits, effort: Effort, fixed: Sequence[int] = (), bars: Floats | None = None
    ) -> Fits:
        """In place. The shared parameters stay as they are, and so do the `fixed` places of θ.
        `bars` has each curve's Q to beat, for a fit to be given up that shows no sign of it."""
        points, shapes = self.points, self.points.form.shapes
        first, count, total = shapes.start, shapes.stop - shapes.start, len(fits.q)
        damping, growth = np.full(total, effort.damping), np.full(total, 4.0)
        relative, scales = np.zeros(total, bool), np.zeros((count, total))
        divisors = np.array(
            [node in points.form.divisors for node in points.form.nodes[shapes]], bool
        )[:, None]
        now = fits[active := np.flatnonzero(np.isfinite(fits.q))]
        for turn in range(effort.steps + 1):
            free, sizes = self.free(now), diagonal(now.grams)[shapes]
            free[shapes][list(fixed)] = False
            reduced = eliminated(now.grams, free[:first])[first:, first:]
            downhill, variance = reduced[:count, -1], now.q / points.counts[now.curves]
            gain = (eliminated(reduced, free[shapes], sizes)[:count, -1] * downhill).sum(axis=0)
            # Neither y nor θ itself, such as a centre among timestamps, has digits without end.
            rounding = points.squares[now.curves] + (sizes * now.unknowns[shapes] ** 2).sum(axis=0)
            rounding *= points.rounding
            now.converged = gain <= 4e-4 * variance + 1e6 * rounding
            going = (gain > effort.tolerance**2 * variance + 10 * rounding) & (turn < effort.steps)
            going &= damping[active] < np.where(now.converged, 1e3, _MOST_DAMPING)
            if self.resting is not None:
                going &= ~self.resting[now.curves]
            if bars is not None and turn >= _PATIENCE:
                hope = 2 * gain + variance if turn < 2 * _PATIENCE else gain
                going &= now.q - hope < bars[now.curves]
            fits[active[~going]] = now[~going]
            if not going.any():
                break
            scales[:, active] = np.maximum(diagonal(reduced)[:count], scales.take(active, 1) / 4)
            diagonal(reduced)[:count] += (extra := damping[active] * scales.take(active, 1))
            steps = eliminated(reduced, free[shapes], sizes)[:count, -1]
            hoped, theta = (
                (steps * (downhill + extra * steps)).sum(axis=0)[going],
                now.unknowns[shapes],
            )
            tried = now.unknowns.copy()
            tried[shapes] = np.where(
                relative[active] | divisors, scaled_by(theta, steps), theta + steps
            )
            trial, before, active = (
                self.at(now.curves[going], tried[:, going]),
                now.q[going],
                active[going],
            )
            # The last digits of θ change Q by less than its rounding, and are taken on trust.
            noise = 4 * np.sqrt(rounding[going] * before)
            unseen = (hoped < noise) & (trial.q <= before + noise)
            ratio = np.where(unseen, 1, (before - trial.q) / hoped)
            better, eased = ratio > 0, np.maximum(0.1, 1 - (2 * np.minimum(ratio, 1) - 1) ** 3)
            damping[active] *= np.where(better, eased, growth[active])
            growth[active] = np.where(better, 4, growth[active] * 2)
            # A valley such as L·C = constant is straight in logarithms, so each kind of step gives
            # way to the other when it does poorly.
            relative[active] ^= ~(ratio > 0.7)
            trial[np.flatnonzero(~better)] = now[np.flatnonzero(going)[~better]]
            now = trial
        return fits


def _pressing(values: Floats, downhill: Floats, low: Floats, high: Floats) -> Flags:
    return ((values <= low) & (downhill <= 0)) | ((values >= high) & (downhill >= 0))
