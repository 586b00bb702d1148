"""Formulas rearranged to take fewer passes over curves × points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from regress_gui.formula.calculus import times
from regress_gui.formula.expression import ONE, Expression, apply, number
from regress_gui.formula.linearity import parameters_in

Factors = Counter[Expression]
"""Each with its power."""


def without_powers(
    expression: Expression, free: Collection[Expression], positive: Collection[Expression]
) -> Expression:
    """With a^b as exp(b·ln a) where b is fitted, so that its slopes need no more powers. If a is
    x/m, and x is among those that are never negative, ln x is then taken once and for all."""
    operation, operands, value = expression
    operands = tuple(without_powers(operand, free, positive) for operand in operands)
    if operation != "^" or not any(node in free for node in parameters_in(operands[1])):
        return Expression(operation, operands, value)
    base, logarithm = operands[0], apply("ln", operands[0])
    if base.operation == "/" and any(part in positive for part in base.operands):
        logarithm = apply("-", *(apply("ln", part) for part in base.operands))
    return apply("exp", apply("*", operands[1], logarithm))


def factored(expression: Expression) -> Expression:
    """With common factors taken out of sums, and with those that read no rows multiplied together
    first. The rest come in one order, so that formulas share their partial products."""
    return _product(_factors(expression))


def _factors(expression: Expression) -> Factors:
    operation, operands, _ = expression
    if operation == "negate":
        return _joined(Counter([number(-1)]), _factors(operands[0]), 1)
    if not (expression.varies and parameters_in(expression)):
        return Counter([expression])
    if operation in ("*", "/"):
        return _joined(_factors(operands[0]), _factors(operands[1]), 1 if operation == "*" else -1)
    if operation == "^" and operands[1] == apply("-", 2, 1):  # From the slope of a square.
        return _factors(operands[0])
    if operation not in ("+", "-"):
        return Counter([expression._replace(operands=tuple(map(factored, operands)))])
    left, right = map(_factors, operands)
    common = Counter({one: k for one, k in left.items() if one.varies and right[one] == k})
    rest = (_product(_joined(side, common, -1)) for side in (left, right))
    return _joined(common, Counter([apply(operation, *rest)]), 1)


def _joined(first: Factors, second: Factors, power: int) -> Factors:
    return Counter({one: first[one] + power * second[one] for one in (*first, *second)})


def _product(factors: Factors) -> Expression:
    def multiplied(parts: list[Expression]) -> Expression:
        found = ONE
        for part in sorted(parts, key=lambda part: (not parameters_in(part), factors[part] < 0)):
            for _ in range(abs(factors[part])):
                found = times(found, part) if factors[part] > 0 else apply("/", found, part)
        return found

    rows = sorted((part for part in factors if part.varies), key=lambda part: -len(repr(part)))
    return times(multiplied(rows), multiplied([part for part in factors if not part.varies]))
