"""Levenberg–Marquardt on many curves together, each with its own damping.

As for one curve, the linear coefficients are solved for at every θ. The residuals are then formed
explicitly, so the normal equations cost the steps some digits, but not the minimum.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.fitting.curves.batch.elimination import diagonal, eliminated, gram_of
from regress_gui.fitting.curves.batch.points import Block, Points
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.formula.calculus import ZERO
from regress_gui.table.rows import Flags, Floats, Ids

ROUNDING = 1e-30
"""Of Σw·y²: a change in Q that is only rounding."""
_MOST_DAMPING = 1e8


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
        places = np.flatnonzero(places) if places.dtype == bool else places
        return Fits(*(array.take(places, axis=-1) for array in vars(self).values()))

    def __setitem__(self, places: Ids, other: Fits) -> None:
        for name, array in vars(self).items():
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
        numbers = dict(zip(form.nodes, unknowns[:, :, None], strict=True))
        values = self.points.on(block.measured | numbers)
        columns = [block.weighted(values.spread(function)) for function in form.functions]
        y = block.weighted(block.y if form.fixed == ZERO else block.y - values.spread(form.fixed))
        if solve is not None and count:
            unknowns[:count] = self._coefficients(gram_of([*columns, y]), solve)
        for column, coefficient in zip(columns, unknowns, strict=False):
            y = y - column * coefficient[:, None]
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
        return fits

    def descend(self, fits: Fits, effort: Effort, fixed: list[int] | None = None) -> Fits:
        """In place. The shared parameters stay as they are, and so do the `fixed` places of θ."""
        form, points = self.points.form, self.points
        first, count = form.linear.stop, form.shapes.stop - form.linear.stop
        places = np.flatnonzero(np.isfinite(fits.q))
        now, state = fits[places], np.zeros((3 + count, len(places)))
        state[0], state[1] = effort.damping, 4
        for turn in range(effort.steps + 1):
            (damping, growth, relative), scales = state[:3], state[3:]
            free = self.free(now)
            free[form.shapes][fixed or []] = False
            reduced = eliminated(now.grams, free[:first])[first:, first:]
            sizes, free = diagonal(now.grams)[form.shapes], free[form.shapes]
            downhill = reduced[:count, -1]
            gain = (eliminated(reduced, free, sizes)[:count, -1] * downhill).sum(axis=0)
            variance, rounding = (
                now.q / points.counts[now.curves],
                ROUNDING * points.squares[now.curves],
            )
            rounding = rounding + ROUNDING * (sizes * now.unknowns[form.shapes] ** 2).sum(axis=0)
            now.converged = gain <= 4e-4 * variance + 1e6 * rounding
            going = gain > effort.tolerance**2 * variance + 10 * rounding
            going &= (damping < np.where(now.converged, 1e3, _MOST_DAMPING)) & (turn < effort.steps)

            np.maximum(diagonal(reduced)[:count], scales / 4, out=scales)
            diagonal(reduced)[:count] += damping * scales
            steps = eliminated(reduced, free, sizes)[:count, -1]
            hoped = (steps * (downhill + damping * scales * steps)).sum(axis=0)
            if not going.all():
                fits[places[~going]] = now[~going]
                if not going.any():
                    break
                now, places, state, steps = (
                    now[going],
                    places[going],
                    state[:, going],
                    steps[:, going],
                )
                (damping, growth, relative), hoped, rounding = (
                    state[:3],
                    hoped[going],
                    rounding[going],
                )
            tried, theta = now.unknowns.copy(), now.unknowns[form.shapes]
            scaled = (relative > 0) & (theta != 0)
            tried[form.shapes] = np.where(scaled, theta * np.exp(steps / theta), theta + steps)
            trial = self.at(now.curves, tried)
            # The last digits of θ change Q by less than its rounding, and are taken on trust.
            noise = 4 * np.sqrt(rounding * now.q)
            unseen = (hoped < noise) & (trial.q <= now.q + noise)
            ratio = np.where(unseen, 1, (now.q - trial.q) / hoped)
            better = ratio > 0
            eased = np.maximum(0.1, 1 - (2 * np.minimum(ratio, 1) - 1) ** 3)
            damping *= np.where(better, eased, growth)
            growth[:] = np.where(better, 4, growth * 2)
            # A valley such as L·C = constant is straight in logarithms, so each kind of step gives
            # way to the other when it does poorly.
            relative[:] = (relative > 0) == (ratio > 0.7)
            trial[np.flatnonzero(~better)] = now[~better]
            now = trial
        return fits


def _pressing(values: Floats, downhill: Floats, low: Floats, high: Floats) -> Flags:
    return ((values <= low) & (downhill <= 0)) | ((values >= high) & (downhill >= 0))
