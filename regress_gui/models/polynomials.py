"""Exact algebra on terms, to recognize powers however they were written.

Every term is read as a polynomial in *atoms*: the parts that are not sums, products or whole
powers, such as x, ln(x) or sin(x). Coefficients are exact fractions.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

from gmpy2 import mpq

from regress_gui.formula.expression import ONE, Expression, apply

MOST_DEGREE = 100
MOST_ORTHOGONAL_DEGREE = 40
"""Higher Chebyshev and Legendre polynomials are atoms: expanding them costs the cube."""
MOST_MONOMIALS = 200

Monomial: TypeAlias = tuple[tuple[int, int], ...]
"""(atom, power) pairs in order of the atom's index. The constant is the empty tuple."""
Polynomial: TypeAlias = dict[Monomial, Any]
Combination: TypeAlias = dict[int, Any]
"""A coefficient for each of some functions, by index."""


def add_multiple(total: dict[Any, Any], factor: Any, other: Mapping[Any, Any]) -> None:
    """total += factor·other, for sparse vectors."""
    for key, value in other.items():
        if entry := total.get(key, 0) + factor * value:
            total[key] = entry
        else:
            total.pop(key, None)


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    result: Polynomial = {}
    for monomial, factor in right.items():
        add_multiple(result, factor, {_times(m, monomial): c for m, c in left.items()})
    return result


def _times(left: Monomial, right: Monomial) -> Monomial:
    if not left or not right:
        return left or right
    powers = dict(left)
    for atom, power in right:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items()))


def _atoms(*polynomials: Polynomial) -> set[int]:
    return {atom for polynomial in polynomials for monomial in polynomial for atom, _ in monomial}


def _degree(polynomial: Polynomial) -> int:
    return max((sum(power for _, power in monomial) for monomial in polynomial), default=0)


class Algebra:
    """Expands expressions over one shared list of atoms."""

    def __init__(self) -> None:
        self._indexes: dict[Expression, int] = {}
        self._expanded: dict[Expression, Polynomial] = {}

    @property
    def atoms(self) -> tuple[Expression, ...]:
        return tuple(self._indexes)

    def atom(self, expression: Expression) -> Polynomial:
        index = self._indexes.setdefault(expression, len(self._indexes))
        return {((index, 1),): mpq(1)}

    def expand(self, expression: Expression) -> Polynomial:
        if expression not in self._expanded:
            expanded = self._expand(expression)
            self._expanded[expression] = self.atom(expression) if expanded is None else expanded
        return self._expanded[expression]

    def _expand(self, expression: Expression) -> Polynomial | None:
        operation, operands, value = expression
        if operation in ("number", "constant"):
            exact = mpq(value if operation == "number" else value[1])
            return {(): exact} if exact else {}
        if operation == "negate":
            return multiply(self.expand(operands[0]), {(): -1})
        if operation in ("chebyshev_t", "legendre_p"):
            return self._orthogonal(operation, int(operands[0].value), operands[1])
        if operation not in ("+", "-", "*", "/", "^"):
            return None
        left, right = map(self.expand, operands)
        if operation in "+-":
            # A sum of different atoms stays whole: end − start may be small where both are large.
            if len(_atoms(left, right)) > 1:
                return None
            total = dict(left)
            add_multiple(total, 1 if operation == "+" else -1, right)
            return total
        if operation == "*":
            return self._product(left, right)
        if operation == "/":
            if _degree(left) and _degree(right):
                return None
            return self._product(left, self._reciprocal(right))
        exponent = right.get((), mpq(0))
        if _degree(right) or exponent.denominator != 1 or not 0 < abs(exponent) <= MOST_DEGREE:
            return None
        base = left if exponent > 0 else self._reciprocal(left)
        if base is None or not _degree(base):  # 9^99^99 is left to floating point.
            return None
        result: Polynomial | None = base
        for _ in range(abs(int(exponent)) - 1):
            result = self._product(result, base)
        return result

    @staticmethod
    def _product(left: Polynomial | None, right: Polynomial | None) -> Polynomial | None:
        if left is None or right is None or _degree(left) + _degree(right) > MOST_DEGREE:
            return None
        result = multiply(left, right)
        return result if len(result) <= MOST_MONOMIALS else None

    def _reciprocal(self, polynomial: Polynomial) -> Polynomial | None:
        """1/(c·uᵏ) as a power of the atom 1/u."""
        if len(polynomial) != 1 or len(_atoms(polynomial)) > 1:
            return None
        ((monomial, coefficient),) = polynomial.items()
        if not monomial:
            return {(): 1 / coefficient}
        ((atom, power),) = monomial
        (inverse,) = _atoms(self.atom(apply("/", ONE, self.atoms[atom])))
        return {((inverse, power),): 1 / coefficient}

    def _orthogonal(self, kind: str, order: int, variable: Expression) -> Polynomial | None:
        u = self.expand(variable)
        if order > MOST_ORTHOGONAL_DEGREE or _degree(u) > 1:
            return None
        if order < 2:
            return u if order else {(): mpq(1)}
        last, before = (self.expand(apply(kind, order - back, variable)) for back in (1, 2))
        step = mpq(2) if kind == "chebyshev_t" else mpq(2 * order - 1, order)
        result = multiply(multiply(last, u), {(): step})
        add_multiple(result, 1 - step, before)
        return result


class Span:
    """The combinations of some polynomials, kept in echelon form."""

    def __init__(self) -> None:
        self._pivots: dict[Monomial, tuple[Polynomial, Combination]] = {}

    def reduce(self, polynomial: Polynomial) -> tuple[Combination, Polynomial]:
        """Split into a combination of the members and a remainder that none of them can reach."""
        left = dict(polynomial)
        combination: Combination = {}
        remainder: Polynomial = {}
        while left:
            leading = max(left)
            coefficient = left.pop(leading)
            if leading in self._pivots:
                tail, members = self._pivots[leading]
                add_multiple(left, -coefficient, tail)
                add_multiple(combination, coefficient, members)
            else:
                remainder[leading] = coefficient
        return combination, remainder

    def add(self, index: int, polynomial: Polynomial) -> Combination | None:
        """Admit member `index`, unless it is a combination of others: then return that."""
        combination: Combination = {}
        remainder = dict(polynomial)
        if not remainder or max(remainder) in self._pivots:
            combination, remainder = self.reduce(polynomial)
        if not remainder:
            return combination
        leading = max(remainder)
        scale = 1 / remainder.pop(leading)
        members = {index: scale}
        add_multiple(members, -scale, combination)
        self._pivots[leading] = {m: c * scale for m, c in remainder.items()}, members
        return None
