"""The points of many curves as rectangular arrays, curves × points.

A curve that is shorter than its neighbours repeats its last point, with no weight.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regress_gui import cancel
from regress_gui.fitting.curve import Combination
from regress_gui.fitting.curves.batch.form import CENTRE, Form
from regress_gui.fitting.nonlinear.projection import Projection
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Flags, Floats, Ids, as_ids

ROUNDING, _SINGLE_ROUNDING = 1e-30, 3e-14
"""Of Σw·y²: a change in Q that is only rounding."""
_BLOCK = 48_000
"""Points evaluated at a time, for the temporaries to stay in the processor's cache."""
_SPREAD = 4
"""Curves whose lengths are within this factor are stored together."""


@dataclass(frozen=True, eq=False)
class Block:
    """An array that is the same for every curve has only one row."""

    measured: dict[Expression, Floats]
    y: Floats
    root_weights: Floats | None

    def part(self, which: Ids, width: int) -> Block:
        def taken(array: Floats) -> Floats:
            return array[which, :width] if len(array) > 1 else array[:, :width]

        measured = {part: taken(array) for part, array in self.measured.items()}
        root_weights = None if self.root_weights is None else taken(self.root_weights)
        return Block(measured, self.y[which, :width], root_weights)

    @property
    def real(self) -> Flags | bool:
        """The points that are no padding."""
        return self.root_weights is None or self.root_weights > 0

    def weighted(self, column: Floats) -> Floats:
        if np.shape(column)[-1:] != self.y.shape[1:]:
            column = column * np.ones(self.y.shape[1], self.y.dtype)
        return column if self.root_weights is None else column * self.root_weights


class _Single(Values):
    """In single precision, whatever the constants are in."""

    def _compute(self, expression: Expression) -> Any:
        found = super()._compute(expression)
        return np.float32(found) if isinstance(found, np.float64) else found


class Points:
    rounding, _values = ROUNDING, Values

    def __init__(
        self,
        form: Form,
        values: Values,
        counts: Ids,
        y: Floats,
        root_weights: Floats | None,
    ) -> None:
        """The rows come curve by curve, and in order of x within each. No curve is empty."""
        self.form, self.values, self.counts = form, values.given(form.model.held), counts
        self.y, self.root_weights, self.firsts = y, root_weights, counts.cumsum() - counts
        self.centres, self._held = np.zeros(len(counts)), dict[Expression, Any](form.model.held)
        self._extents: dict[Expression, Floats] = {}
        if form.polynomial:
            self.centres = self.extent(form.polynomial[0]).mean(axis=1)
        self._kinds = (np.log(counts.max() / counts) / np.log(_SPREAD)).astype(int)
        self._places = np.zeros(len(counts), int)
        self._stored = {kind: self._stacked(kind) for kind in np.unique(self._kinds).tolist()}

    def of(self, curve: int) -> slice:
        """Its places among the rows."""
        return slice(self.firsts[curve], self.firsts[curve] + self.counts[curve])

    def places(self, curves: Ids) -> Ids | slice:
        """The same of several curves, which are in rising order."""
        if curves[-1] - curves[0] == len(curves) - 1:
            return slice(self.firsts[curves[0]], self.of(curves[-1]).stop)
        counts = self.counts[curves]
        shifts = self.firsts[curves] + counts - counts.cumsum()
        return np.arange(counts.sum()) + shifts.repeat(counts)  # type: ignore[no-any-return]

    def alike(self, curves: Ids) -> Block | None:
        """These curves, if they differ only in y and its weights."""
        if np.ptp(self._kinds[curves]):
            return None
        block = self._stored[self._kinds[curves[0]]]
        if len(curves) > 1 and any(len(block.measured[leaf]) > 1 for leaf in self.form.leaves):
            return None
        return block.part(self._places[curves], self.counts[curves].max())

    def projection(self, model: Separable, curves: Ids) -> Projection:
        """These curves as one, for the methods of a single fit."""
        places = self.places(curves)
        order, count = self._rows(places).argsort(kind="stable"), len(model.plain)
        plain = Combination(tuple(model.plain.values()), np.zeros(count)) if count else None
        rows, y = self._rows(places)[order], self.y[places][order]
        weights = np.ones(len(y)) if self.root_weights is None else self.root_weights[places][order]
        return Projection(model, plain, self.values.table, rows, weights, y)

    def extent(self, variable: Expression) -> Floats:
        """Curves × 2: its least and greatest value."""
        if variable not in self._extents:
            values, ends = self.values.of(variable), (np.minimum, np.maximum)
            self._extents[variable] = np.transpose([e.reduceat(values, self.firsts) for e in ends])
        return self._extents[variable]

    @cached_property
    def squares(self) -> Floats:
        """Σw·y² of each curve."""
        found = np.empty(len(self.counts))
        for kind, block in self._stored.items():
            found[self._kinds == kind] = np.vecdot(y := block.weighted(block.y), y)
        return found

    def _stacked(self, kind: int) -> Block:
        curves = np.flatnonzero(self._kinds == kind)
        self._places[curves], counts = np.arange(len(curves)), self.counts[curves, None]
        steps = np.arange(counts.max())
        even = counts.min() * len(counts) == len(self.y)
        places = None if even else self.firsts[curves, None] + np.minimum(steps, counts - 1)

        def stacked(flat: Floats) -> Floats:
            return flat.reshape(len(curves), -1) if places is None else flat[places]

        root_weights = None if self.root_weights is None else stacked(self.root_weights)
        if counts.min() < len(steps):
            root_weights = (steps < counts) * (1.0 if root_weights is None else root_weights)
        leaves = {leaf: _once(stacked(self.values.of(leaf))) for leaf in self.form.read}
        values = self.on(leaves).given({CENTRE: _once(self.centres[curves, None])})
        return Block(
            {part: values.spread(part) for part in [*self.form.measured, *leaves]},
            stacked(self.y),
            None if root_weights is None else _once(root_weights),
        )

    def on(self, known: dict[Expression, Any]) -> Values:
        return self._values(self.values.table, slice(0, 0)).given(self._held | known)

    @cached_property
    def in_single_precision(self) -> Points:
        def single(array: Any) -> Any:
            return None if array is None else array.astype(np.float32)

        other = copy(self)
        other.squares, other.rounding, other._values = self.squares, _SINGLE_ROUNDING, _Single
        other._held = {node: single(value) for node, value in self._held.items()}
        other._stored = {
            kind: Block(
                {part: single(a) for part, a in one.measured.items()},
                single(one.y),
                single(one.root_weights),
            )
            for kind, one in self._stored.items()
        }
        return other

    def thinned(self, curves: Ids, most: int) -> Points:
        """Only these curves, with at most so many points each, evenly chosen."""
        counts = np.minimum(self.counts[curves], most)
        spans = zip(self.firsts[curves], self.counts[curves], counts, strict=True)
        places = np.concatenate([a + np.arange(kept) * n // kept for a, n, kept in spans])
        return self._of(self.form, places, counts)

    def joined(self) -> Points:
        """As one curve."""
        order = np.lexsort([self.values.of(leaf) for leaf in self.form.leaves[::-1]] or [self.y])
        return self._of(self.form, order, self.counts.sum(keepdims=True))

    def under(self, form: Form) -> Points:
        return Points(form, self.values, self.counts, self.y, self.root_weights)

    def weighted(self, root_weights: Floats) -> Points:
        return Points(self.form, self.values, self.counts, self.y, root_weights)

    def _of(self, form: Form, places: Ids | slice, counts: Ids) -> Points:
        root_weights = None if self.root_weights is None else self.root_weights[places]
        values = Values(self.values.table, self._rows(places))
        return Points(form, values, counts, self.y[places], root_weights)

    def _rows(self, places: Ids | slice) -> Ids:
        rows = self.values.rows
        return as_ids(places) + rows.start if isinstance(rows, slice) else rows[places]

    def blocks(self, curves: Ids, copies: int = 1) -> Iterator[tuple[Ids, Block]]:
        """Each with its places among `curves`, in which a curve may occur several times. They
        are smaller if each is to be repeated in so many `copies`."""
        order = np.argsort(-self.counts[curves], kind="stable")
        kinds, start = self._kinds[curves[order]], 0
        while start < len(order):
            cancel.progress(np.nan)
            width = int(self.counts[curves[order[start]]])
            most = start + _BLOCK // (width * copies) + 1
            stop = min(most, int(kinds.searchsorted(kinds[start], "right")))
            places, block = order[start:stop], self._stored[kinds[start]]
            yield places, block.part(self._places[curves[places]], width)
            start = stop


def _once(array: Floats) -> Floats:
    """Only the first row, if all are alike."""
    return array[:1] if (array[-1] == array[0]).all() and (array == array[0]).all() else array
