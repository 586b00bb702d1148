"""Random shape parameters of the sizes that the formula and the data imply, in any units.

The formula is walked from the outside in, with the size that each part should have: what exp
or another function takes is near 1, things that are added are alike, a number taken from a column
lies where the fit misses most, and an angle turns as often as the residuals do.
"""

from __future__ import annotations

import math

import numpy as np

from regress_gui.fitting.nonlinear.projection import Projection, measured_parts
from regress_gui.fitting.nonlinear.search.clues import Clues
from regress_gui.fitting.nonlinear.separable import TURNING
from regress_gui.formula.calculus import inverse
from regress_gui.formula.expression import Expression
from regress_gui.formula.linearity import negated, parameter, parameters_in, summands
from regress_gui.formula.syntax import COMPARISONS
from regress_gui.table.rows import Flags, Floats

_ARITHMETIC = ("+", "-", "*", "/", "^", "negate", "sqrt", "abs", "parameter")
_WANTED = parameter("")


class RandomStarts:
    """One batch of θ. Parameters that are not `open` keep their values in `theta`."""

    def __init__(
        self, sample: Projection, clues: Clues, random: np.random.Generator, count: int
    ) -> None:
        self._sample, self._clues, self._random, self._count = sample, clues, random, count
        self._chances = clues.chances_on(sample)

    def thetas(self, theta: Floats, open_: Flags) -> Floats:
        model, sample = self._sample.model, self._sample
        self._thetas = np.tile(theta, (self._count, 1))
        self._open = {node for node, flag in zip(model.shapes, open_, strict=True) if flag}
        with np.errstate(all="ignore"):
            for function in model.functions.values():
                self._settle(function, None)
            self._settle(model.fixed, np.abs(sample.y).mean() * self._sizes(-1, 0.5))
        return self._thetas

    def _sizes(self, least: float, most: float, positive: float = 0.7) -> Floats:
        """Between two powers of ten."""
        signs = np.where(self._random.random(self._count) < positive, 1, -1)
        return signs * 10 ** self._random.uniform(least, most, self._count)

    def _is_open(self, expression: Expression) -> bool:
        return not self._open.isdisjoint(parameters_in(expression))

    def _values(self, expression: Expression) -> Floats:
        """Batch × rows, or 1 in place of either."""
        return np.atleast_2d(self._sample.at(self._thetas).spread(expression))

    def _pick(self, values: Floats, places: np.ndarray) -> Floats:
        every = np.broadcast_to(values, (self._count, len(self._chances)))
        return np.asarray(every[np.arange(self._count), places])

    def _typical(self, values: Floats) -> Floats:
        """A size that the values reach, or rise by, within a few rows or only over all."""
        if values.shape[1] == 1:
            return values[:, 0]
        sizes, rows = np.sort(np.nan_to_num(np.abs(values), posinf=0), axis=1), values.shape[1]
        ranks = np.minimum((2 * rows) ** self._random.random(self._count) ** 0.7, rows - 1)
        size = self._pick(sizes, ranks.astype(int))
        size = np.where(self._random.random(self._count) < 0.5, size - sizes[:, 0], size)
        return np.where(size > 0, size, sizes[:, -1])

    def _somewhere(self, values: Floats) -> Floats:
        here, there = (
            self._pick(values, self._random.choice(len(self._chances), self._count, p=chances))
            for chances in (self._chances, None)
        )
        return here + (there - here) * self._sizes(-4, -0.5)

    def _settle(self, expression: Expression, size: Floats | None, turns: bool = False) -> None:
        """Draw the open parameters so that the expression has this size, if one is wanted. If it
        `turns`, that is its range over the rows."""
        operation, operands, _ = expression
        if not self._is_open(expression):
            return
        if operation == "parameter":
            self._assign(expression, self._sizes(-1, 1) if size is None else size)
        elif operation in ("negate", "abs"):
            flipped = operation == "negate" and size is not None and not expression.varies
            self._settle(operands[0], -size if flipped and size is not None else size, turns)
        elif operation in ("*", "/"):
            self._product(expression, size, turns)
        elif operation in ("+", "-"):
            self._sum(summands(expression), size, turns)
        elif operation in (*COMPARISONS, "min", "max", "hypot", "%"):
            self._sum([*summands(operands[0]), *map(negated, summands(operands[1]))], size, False)
        elif operation == "where":
            for operand, wanted in zip(operands, (None, size, size), strict=True):
                self._settle(operand, wanted)
        elif operation == "sqrt":
            self._settle(operands[0], None if size is None else size**2)
        elif operation == "^":
            self._power(operands[0], operands[1], size)
        elif operation in TURNING and (measured := measured_parts(operands[0])):
            cycles = self._clues.cycles(self._sample, measured[0], self._random, self._count)
            self._settle(operands[0], 2 * np.pi * cycles, True)
        else:
            for operand in operands:
                self._settle(operand, self._sizes(-1.3, 0.7, 0.6))

    def _assign(self, node: Expression, values: Floats) -> None:
        model = self._sample.model
        low, high = model.by_node[node].low, model.by_node[node].high
        if math.isfinite(high - low):
            within = self._random.uniform(low, high, self._count)
        else:
            within = low + np.abs(values) if math.isfinite(low) else high - np.abs(values)
        place, inside = model.shapes.index(node), (low <= values) & (values <= high)
        self._thetas[:, place] = np.where(inside, values, within)
        self._open.remove(node)

    def _product(self, expression: Expression, size: Floats | None, turns: bool) -> None:
        """The factor that has a size of its own goes first, and the other makes up the rest."""
        first, second = sorted(
            expression.operands,
            key=lambda part: (self._is_open(part), not part.varies, part.operation in _ARITHMETIC),
        )
        self._settle(first, None)
        if size is not None and self._is_open(second):
            values = self._values(first)
            known = np.ptp(values, axis=1) if turns and first.varies else self._typical(values)
            if expression.operation == "*":
                size = size / known
            else:
                size = size * known if second is expression.operands[0] else known / size
        self._settle(second, size, turns and second.varies)

    def _sum(self, parts: list[Expression], size: Floats | None, turns: bool) -> None:
        known: Floats = np.zeros((1, 1))
        sharing = sum(part.varies and self._is_open(part) for part in parts) > 1
        for part in sorted(parts, key=lambda part: (self._is_open(part), not part.varies)):
            own = [node for node in parameters_in(part) if node in self._open]
            if not own:
                pass
            elif turns and part.varies and size is not None:
                share = self._random.uniform(-0.3, 1.2, self._count) if sharing else 1
                self._settle(part, share * size, True)
            elif turns:
                phases = self._random.uniform(-np.pi, np.pi, self._count)
                # In an angle that hardly turns, a phase is a position, as in sin(x - x0).
                placed = (np.ptp(known, axis=1) < 2) & self._often(0.8)
                self._settle(part, np.where(placed, -self._somewhere(known), phases), part.varies)
            elif not known.any():
                # Parts that nearly cancel, as at a resonance, are larger than their sum.
                self._settle(part, size * self._excess() if sharing and size is not None else size)
            else:
                alike = np.abs(self._typical(known)) * self._sizes(-1.5, 1.5)
                if known.shape[1] > 1 and not part.varies:
                    alike = np.where(self._often(0.65), -self._somewhere(known), alike)
                self._settle(part, alike)
                if known.shape[1] > 1 and part.varies:
                    self._cancel(part, own[-1], known)
            if not any(map(self._is_open, parts)):
                return
            known = known + self._values(part)

    def _often(self, share: float) -> Flags:
        return self._random.random(self._count) < share

    def _excess(self) -> Floats:
        return np.where(self._often(0.6), 1, self._sizes(0, 4, 1))

    def _cancel(self, part: Expression, node: Expression, known: Floats) -> None:
        """In some draws, move this parameter so that `part` cancels `known` somewhere."""
        if solved := inverse(part, node, _WANTED):
            values = self._sample.at(self._thetas).given({_WANTED: -known})
            wanted = self._somewhere(np.atleast_2d(values.spread(solved)))
            drawn = self._thetas[:, self._sample.model.shapes.index(node)]
            self._open.add(node)
            self._assign(node, np.where(self._often(0.4) & np.isfinite(wanted), wanted, drawn))

    def _power(self, base: Expression, exponent: Expression, size: Floats | None) -> None:
        if self._is_open(exponent):
            self._settle(base, self._sizes(-0.5, 0.5, 1))
            self._settle(exponent, self._sizes(-1, 0.8, 0.6))
        elif exponent.varies:
            rate = self._sizes(-1.3, 0.7, 0.5) / self._typical(self._values(exponent))
            self._settle(base, np.exp(rate))
        elif size is None:
            self._settle(base, None)
        else:
            self._settle(base, np.abs(size) ** (1 / self._values(exponent)[:, 0]))
