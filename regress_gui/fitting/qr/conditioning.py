"""A well-conditioned basis to solve in, and the map from it back to the user's terms.

Each atom u gets the Newton polynomials p₀ = 1, pₖ₊₁ = pₖ·(u − zₖ)/2^eₖ, with the node zₖ where
√w·|pₖ| is largest. The *working* functions G are the products of these that the terms' monomials
reach down to. Where G spans more than the terms do (a skipped power, no constant), the columns
of N combine G into exactly the terms' span. With G·N·c the fit, the user's coefficients are T·c.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import gmpy2
import numpy as np
from gmpy2 import mpfr

from regress_gui.formula.calculus import times
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE, Expression, number, shifted
from regress_gui.models.basis import Basis
from regress_gui.models.polynomials import (
    Algebra,
    Combination,
    Monomial,
    Polynomial,
    Span,
    add_multiple,
    multiply,
)
from regress_gui.table.rows import Floats

EPSILON = float(np.finfo(float).eps)
RANK_TOLERANCE = 1e-11
_MOST_EXTRA_FUNCTIONS = 300


@dataclass(frozen=True)
class Newton:
    """The Newton polynomials of one atom."""

    atom: Expression
    nodes: tuple[float, ...]
    scales: tuple[float, ...]
    """Powers of two, which round nothing."""
    floors: tuple[float, ...]
    """For each polynomial, the amplitude to judge it by where its values say too little."""

    def expanded(self, index: int, origin: float) -> list[Polynomial]:
        """p₀, p₁, … in powers of (u − origin), as the atom number `index`."""
        polynomials: list[Polynomial] = [{(): mpfr(1)}]
        for node, scale in zip(self.nodes, self.scales, strict=True):
            factor = {((index, 1),): mpfr(scale), (): (mpfr(origin) - node) * scale}
            polynomials.append(multiply(polynomials[-1], factor))
        return polynomials


@dataclass(frozen=True, eq=False)
class Conditioning:
    newtons: dict[int, Newton]
    """By the atom's index."""
    working: tuple[Monomial, ...]
    """G: each a product of (atom, order of its Newton polynomial). The first is the constant."""
    constraints: Floats | None
    """N, working functions × terms; None stands for the identity."""
    exact: tuple[Combination, ...]
    """The columns of T, to more digits than any cancellation in T·c can use up."""
    precision: int

    @classmethod
    def of(
        cls, basis: Basis, read: Callable[[Expression], Floats], root_weights: Floats | None
    ) -> Conditioning:
        """`read` gives an expression's values on the rows from which nodes are chosen."""
        atoms, polynomials = basis.atoms, basis.polynomials
        if (working := _reach(polynomials)) is None:
            algebra = Algebra()
            polynomials = tuple(algebra.atom(term.expression) for term in basis.terms)
            atoms, working = algebra.atoms, ((), *(next(iter(p)) for p in polynomials))
        bounded = {term.expression for term in basis.listed if term.function.bounded}
        orders = defaultdict(list)
        for monomial in working:
            for atom, order in monomial:
                orders[atom].append(order)
        lowest = _lowest_powers(polynomials)
        newtons = {
            atom: _newton(atoms[atom], max(own), lowest[atom], bounded, read, root_weights)
            for atom, own in orders.items()
        }
        precision = 192 + 64 * max(sum(order for _, order in monomial) for monomial in working)
        with gmpy2.context(precision=precision):
            constraints, exact = _restrict(_expand(newtons, working, {}), polynomials)
        return cls(newtons, working, constraints, exact, precision)

    @classmethod
    def plain(cls, basis: Basis) -> Conditioning:
        """The constant and then the terms as they were written, for methods that depend on that."""
        count = len(basis.terms)
        newtons = {
            k: Newton(t.expression, (0.0,), (1.0,), (0.0,)) for k, t in enumerate(basis.terms)
        }
        working = ((), *(((k, 1),) for k in range(count)))
        return cls(
            newtons, working, np.eye(count + 1)[:, 1:], tuple({k: 1} for k in range(count)), 64
        )

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        """The working functions as formulas."""
        made = [ONE]
        for parent, atom, steps in self._recipe:
            made.append(made[parent])
            for node, scale in steps:
                made[-1] = times(made[-1], times(shifted(atom, node), number(scale)))
        return tuple(made)

    @cached_property
    def to_user(self) -> Floats:
        """T, rounded."""
        matrix = np.zeros((len(self.exact),) * 2)
        for index, entries in enumerate(self.exact):
            matrix[list(entries), index] = [float(entry) for entry in entries.values()]
        return matrix

    def user_coefficients(self, *parts: Floats) -> Floats:
        """T·c without rounding, for c known to more than double precision as a sum of parts."""
        beta: Combination = {}
        with gmpy2.context(precision=self.precision):
            for entries, *pieces in zip(self.exact, *(p.tolist() for p in parts), strict=True):
                add_multiple(beta, sum(map(mpfr, pieces)), entries)
        return np.array([float(beta.get(index, 0)) for index in range(len(self.exact))])

    def in_powers(self, origins: dict[int, float]) -> list[Polynomial]:
        """Each working function in powers of (atom − its origin)."""
        with gmpy2.context(precision=self.precision):
            return _expand(self.newtons, self.working, origins)

    @cached_property
    def floors(self) -> Floats:
        return np.array(
            [math.prod(self.newtons[a].floors[k - 1] for a, k in m) for m in self.working], float
        )

    def design(self, values: Values, out: Floats | None = None) -> Floats:
        """G on some rows, written into the first columns of `out` if that is given."""
        if out is None:
            out = np.empty((values.count, len(self.working)), order="F")
        out[:, 0] = 1
        with np.errstate(all="ignore"):
            for index, (parent, atom, steps) in enumerate(self._recipe, 1):
                target, u = out[:, index], values.of(atom)
                np.subtract(u, steps[0][0], out=target)
                if steps[0][1] != 1:
                    target *= steps[0][1]
                for node, scale in steps[1:]:
                    target *= (u - node) * scale
                if parent:
                    target *= out[:, parent]
        return out

    @cached_property
    def _recipe(self) -> list[tuple[int, Expression, list[tuple[float, float]]]]:
        """Each working function as an earlier one times some Newton steps of its last atom."""
        places = {monomial: index for index, monomial in enumerate(self.working)}
        recipe = []
        for *others, (atom, order) in self.working[1:]:
            parent: Monomial = (*others, (atom, order - 1))
            start = order - 1
            if parent not in places:
                parent, start = tuple(others), 0
            newton = self.newtons[atom]
            steps = list(zip(newton.nodes, newton.scales, strict=True))[start:order]
            recipe.append((places[parent], newton.atom, steps))
        return recipe


def _lowest_powers(polynomials: Sequence[Polynomial]) -> dict[int, int]:
    """The power of each atom that divides all it appears with: 2 for x in `x^2, x^3, sin(x)`."""
    monomials = {monomial for polynomial in polynomials for monomial in polynomial}
    lowest: dict[int, int] = {}
    for monomial in monomials:
        for place, (atom, power) in enumerate(monomial):
            without = monomial[:place] + monomial[place + 1 :]
            lowest[atom] = min(lowest.get(atom, power), 0 if without in monomials else power)
    return lowest


def _reach(polynomials: Sequence[Polynomial]) -> tuple[Monomial, ...] | None:
    """The working functions, or None if they would far outnumber the terms."""
    lowest = _lowest_powers(polynomials)
    monomials = {monomial for polynomial in polynomials for monomial in polynomial}
    reached: set[Monomial] = {()}
    for monomial in sorted(monomials, reverse=True):
        choices = [range(lowest[atom], power + 1) for atom, power in monomial]
        if math.prod(map(len, choices)) > len(monomials) + _MOST_EXTRA_FUNCTIONS:
            return None
        for powers in () if monomial in reached else product(*choices):
            reached.add(tuple((a, k) for (a, _), k in zip(monomial, powers, strict=True) if k))
    # Each function is built from the one without its last atom.
    reached |= {monomial[:end] for monomial in reached for end in range(len(monomial))}
    if len(reached) > len(monomials) + _MOST_EXTRA_FUNCTIONS:
        return None
    return tuple(sorted(reached))


def _newton(
    atom: Expression,
    degree: int,
    zeros: int,
    bounded: set[Expression],
    read: Callable[[Expression], Floats],
    root_weights: Floats | None,
) -> Newton:
    """The first `zeros` nodes are 0, which keeps a model through the origin exactly there."""
    amplitude = 1.0 if atom in bounded else 0.0
    if atom.operation in ("sin", "cos"):
        # A large angle is known only to its last bit, and so is its sine.
        angle = float(np.abs(read(atom.operands[0])).max())
        amplitude = min(angle, 1.0) * max(1.0, 2 * angle * EPSILON / RANK_TOLERANCE)
    if amplitude and degree == 1:
        return Newton(atom, (0.0,), (1.0,), (amplitude,))
    u = read(atom)
    size = np.ones(len(u)) if root_weights is None else root_weights / root_weights.max()
    nodes, scales, floors = [], [], []
    scale = 1.0
    for order in range(degree):
        if order < zeros:
            node = 0.0
        elif order == 0 and root_weights is None:
            node = float(np.partition(u, len(u) // 2)[len(u) // 2])
        else:
            node = float(u[size.argmax()])
        size = size * np.abs(u - node)
        largest = float(size.max())
        # Values that differ only by rounding must not be blown up into a real column.
        flat = largest <= 4 * EPSILON * max(abs(node), 1e4 * amplitude) and order == 0
        if flat and node:
            scale = math.ldexp(1, min(-math.frexp(node)[1], 1000))
        elif largest and not flat:
            scale = math.ldexp(1, min(-math.frexp(largest)[1], 1000))
        size *= scale
        nodes.append(node)
        scales.append(scale)
        floors.append(1.0 if flat else 0.0)
    return Newton(atom, tuple(nodes), tuple(scales), tuple(floors))


def _expand(
    newtons: dict[int, Newton], working: Sequence[Monomial], origins: dict[int, float]
) -> list[Polynomial]:
    single = {atom: n.expanded(atom, origins.get(atom, 0.0)) for atom, n in newtons.items()}
    expanded = []
    for monomial in working:
        factors = [single[atom][order] for atom, order in monomial] or [{(): mpfr(1)}]
        polynomial = factors[0]
        for factor in factors[1:]:
            polynomial = multiply(polynomial, factor)
        expanded.append(polynomial)
    return expanded


def _restrict(
    working: list[Polynomial], terms: Sequence[Polynomial]
) -> tuple[Floats | None, tuple[Combination, ...]]:
    """N and T: eliminate, largest first, what the working functions have beyond the terms."""
    span = Span()
    for index, polynomial in enumerate(terms):
        span.add(index, polynomial)
    columns: list[tuple[Combination, Polynomial, dict[int, Any]]] = [
        (*span.reduce(polynomial), {index: 1}) for index, polynomial in enumerate(working)
    ]
    for absent in sorted({monomial for _, beyond, _ in columns for monomial in beyond})[::-1]:
        pivot = columns.pop(
            max(range(len(columns)), key=lambda k: abs(columns[k][1].get(absent, 0)))
        )
        amount = pivot[1].pop(absent)
        for column in columns:
            if factor := column[1].pop(absent, 0):
                for part, pivot_part in zip(column, pivot, strict=True):
                    add_multiple(part, -factor / amount, pivot_part)  # type: ignore[arg-type]
    exact = tuple(combination for combination, _, _ in columns)
    if len(columns) == len(working):
        return None, exact
    constraints = np.zeros((len(working), len(columns)))
    for index, (_, _, shares) in enumerate(columns):
        constraints[list(shares), index] = [float(share) for share in shares.values()]
    return constraints, exact
