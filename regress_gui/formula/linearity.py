"""How an expression depends on its parameters."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from regress_gui.formula.calculus import ZERO, times, total
from regress_gui.formula.expression import ONE, Expression, apply

Parts = dict[Expression, Expression]
"""Σ key·value. The key is a parameter, or ONE for the part that none of them multiplies."""


def parameter(name: str) -> Expression:
    return Expression("parameter", (), name)


@lru_cache(maxsize=4096)
def parameters_in(*expressions: Expression) -> tuple[Expression, ...]:
    """In order of first use."""
    parts = (part for expression in expressions for part in expression.walk())
    return tuple(dict.fromkeys(part for part in parts if part.operation == "parameter"))


def negated(expression: Expression) -> Expression:
    if expression.operation == "negate":
        return expression.operands[0]
    return apply("negate", expression)


def summands(expression: Expression) -> list[Expression]:
    """a − (b + c) as a, −b and −c."""
    operation, operands, _ = expression
    if operation not in ("+", "-", "negate"):
        return [expression]
    last = summands(operands[-1])
    first = summands(operands[0]) if operation != "negate" else []
    return first + (last if operation == "+" else [negated(part) for part in last])


def split(expression: Expression, linear: Iterable[Expression]) -> Parts | None:
    """As a sum of these parameters, each times a function of none of them; None if it is not."""
    linear = frozenset(linear)
    operation, operands, _ = expression
    if expression in linear:
        return {expression: ONE}
    involved = [not linear.isdisjoint(parameters_in(operand)) for operand in operands]
    if not any(involved):
        return {} if expression == ZERO else {ONE: expression}
    adds = operation in ("+", "-", "negate")
    scales = (operation == "*" and not all(involved)) or (operation == "/" and not involved[1])
    if not (adds or scales or (operation == "where" and not involved[0])):
        return None
    inner = []
    for operand in summands(expression) if operation in ("+", "-") else operands:
        if (parts := split(operand, linear)) is None:
            return None
        inner.append(parts)
    if operation == "negate":
        return {key: negated(part) for key, part in inner[0].items()}
    if operation == "/":
        return {key: _divided(part, operands[1]) for key, part in inner[0].items()}
    if operation == "*" and involved[0]:
        return {key: times(part, operands[1]) for key, part in inner[0].items()}
    if operation == "*":
        return {key: times(operands[0], part) for key, part in inner[1].items()}
    choices = inner if adds else inner[1:]
    found = {key: [parts.get(key, ZERO) for parts in choices] for each in choices for key in each}
    return {
        key: total(own) if adds else apply("where", operands[0], *own) for key, own in found.items()
    }


def _divided(part: Expression, by: Expression) -> Expression:
    """With the sign outside, where a sum can write it as a minus."""
    return (
        negated(_divided(negated(part), by)) if part.operation == "negate" else apply("/", part, by)
    )


def linear_parts(expression: Expression, candidates: Iterable[Expression]) -> Parts:
    """Split by as many of the candidates as are linear together, the earlier ones first."""
    linear: list[Expression] = []
    for candidate in candidates:
        if split(expression, [*linear, candidate]) is not None:
            linear.append(candidate)
    return split(expression, linear) or {}
