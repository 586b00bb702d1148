"""One curve's model, arranged for a batch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from regress_gui.fitting.curves.batch.arithmetic import factored, without_powers
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.calculus import derivative, times, total
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE, VARYING, Expression, apply, product
from regress_gui.formula.linearity import Parts, parameter, parameters_in
from regress_gui.series.weighting import Weighting
from regress_gui.table.rows import Floats

CENTRE = parameter("")
"""The middle of a curve's own range, about which its polynomial is expanded."""


@dataclass(frozen=True, eq=False)
class Form:
    """The unknowns of a curve are its own linear coefficients, its own shape parameters θ, and
    the shared parameters, in that order."""

    model: Separable
    shared: tuple[Expression, ...]
    positive: tuple[Expression, ...] = ()
    """What is known to be negative in no row."""
    following: Weighting | None = None
    """The weights, if they follow the fit."""

    def own(self, shared: Floats) -> Separable:
        """The model of one curve, with the shared parameters held at these values."""
        values = dict(zip(self.shared, shared.tolist(), strict=True))
        held = (replace(p, held=values.get(p.node, p.held)) for p in self.model.parameters)
        return Separable(tuple(held), self.model.summands) if values else self.model

    @cached_property
    def _own(self) -> Separable:
        return self.own(np.ones(len(self.shared)))

    @cached_property
    def nodes(self) -> list[Expression]:
        return [*self._own.plain, *self._own.functions, *self._own.shapes, *self.shared]

    @cached_property
    def linear(self) -> slice:
        return slice(0, len(self.functions))

    @cached_property
    def shapes(self) -> slice:
        return slice(self.linear.stop, self.linear.stop + len(self._own.shapes))

    @cached_property
    def common(self) -> slice:
        return slice(self.shapes.stop, len(self.nodes))

    @cached_property
    def placed(self) -> set[Expression]:
        """Positions and phases, whose distance from zero means nothing."""
        phases = (
            node
            for node in self.nodes
            for angle in self.model.angles
            if node in parameters_in(angle) and not derivative(angle, node).varies
        )
        return {*self.model.positions, *phases}

    @cached_property
    def divisors(self) -> set[Expression]:
        """What the model divides by, which cannot pass through zero and so moves by factors."""

        def factors(part: Expression) -> list[Expression]:
            inner = part.operands if part.operation == "*" else ()
            return [part, *(one for operand in inner for one in factors(operand))]

        quotients = (part for part in self.model.formula.walk() if part.operation == "/")
        return {one for part in quotients for one in factors(part.operands[1])}

    @cached_property
    def polynomial(self) -> tuple[Expression, list[int]] | None:
        """A variable u whose powers 1, u, u², … are all plain terms, and their places."""
        functions, found = list(self._own.plain.values()), []
        for variable in functions if ONE in functions else ():
            places = [functions.index(ONE), functions.index(variable)]
            while (power := apply("^", variable, len(places))) in functions:
                places.append(functions.index(power))
            found += [(variable, places)] if variable.varies else []
        return max(found, key=lambda one: len(one[1]), default=None)

    @cached_property
    def parts(self) -> Parts:
        """The functions by their coefficients, with the polynomial in powers of u − centre."""
        parts = self._own.plain | self._own.functions
        if self.polynomial:
            variable, places = self.polynomial
            nodes, centred = list(parts), apply("-", variable, CENTRE)
            parts |= {nodes[place]: product(*[centred] * k) for k, place in enumerate(places)}
        return parts

    def uncentred(self, centres: Floats, numbers: Floats) -> Floats:
        """The user's coefficients from the unknowns, by Horner's shift. The first axis of
        `numbers` runs over the unknowns, and the last over the curves."""
        numbers, places = numbers.copy(), self.polynomial[1] if self.polynomial else []
        for lowest in range(len(places) - 1):
            for k in range(len(places) - 2, lowest - 1, -1):
                numbers[places[k]] -= centres * numbers[places[k + 1]]
        return numbers

    @cached_property
    def places(self) -> list[int]:
        """Of the unknowns among the model's parameters."""
        return [self.model.names.index(node.value) for node in self.nodes]

    def parameters(self, centres: Floats, unknowns: Floats) -> Floats:
        """All of the model's, in its order."""
        held = np.array([one.held for one in self.model.parameters], float)
        found = held[:, None].repeat(len(centres), axis=1)
        found[self.places] = self.uncentred(centres, unknowns)
        return found

    def by_unknowns(self, centres: Floats, slopes: Floats) -> Floats:
        """From derivatives by the parameters."""
        slopes = slopes[self.places]
        if not self.polynomial:
            return slopes
        unit = np.eye(len(slopes))[:, :, None].repeat(len(centres), axis=2)
        return np.einsum("ic,ijc->jc", slopes, self.uncentred(centres, unit))  # type: ignore[no-any-return]

    @cached_property
    def functions(self) -> list[Expression]:
        return [self._quick(function) for function in self.parts.values()]

    @cached_property
    def fixed(self) -> Expression:
        return self._quick(self._own.fixed)

    def _quick(self, expression: Expression) -> Expression:
        return factored(without_powers(expression, self._free, self.positive))

    @cached_property
    def _free(self) -> frozenset[Expression]:
        return frozenset(self.model.by_node.keys() - self.model.held.keys())

    @cached_property
    def formula(self) -> Expression:
        return total([*map(times, self.parts, self.functions), self.fixed])

    def at(self, values: Values, unknowns: Floats, centres: Floats) -> Floats:
        numbers = dict(zip(self.nodes, unknowns, strict=True)) | {CENTRE: centres}
        return values.given(numbers | self.model.held).spread(self.formula)  # type: ignore[no-any-return]

    @cached_property
    def slopes(self) -> list[Expression]:
        """By θ and the shared parameters."""
        nodes = self.nodes[self.linear.stop :]
        return [factored(derivative(self.formula, node)) for node in nodes]

    @cached_property
    def measured(self) -> list[Expression]:
        """The largest parts of all these that read the rows and stay the same throughout a fit."""

        def within(part: Expression) -> list[Expression]:
            if self._free.isdisjoint(parameters_in(part)):
                return [part] if part.varies else []
            return [inner for operand in part.operands for inner in within(operand)]

        every = [*self.functions, self.fixed, *self.slopes]
        return list(dict.fromkeys(inner for part in every for inner in within(part)))

    @cached_property
    def leaves(self) -> list[Expression]:
        """What the model reads of a row."""
        return _leaves(*self.measured)

    @cached_property
    def read(self) -> list[Expression]:
        """With what its weights read."""
        weights = [self.following.root] if self.following else []
        return _leaves(*self.measured, *filter(None, weights))


form_of = lru_cache(maxsize=32)(Form)
"""The frames of a drag share one analysis."""


def _leaves(*parts: Expression) -> list[Expression]:
    found = ([p] if p.operation in ("x", *VARYING) else _leaves(*p.operands) for p in parts)
    return list(dict.fromkeys(leaf for own in found for leaf in own))
