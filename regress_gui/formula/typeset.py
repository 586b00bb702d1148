"""A formula as it is set in print: a row of words, scripts, fractions and brackets.

A name is always one `Word`, so nothing in it is ever read as notation.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from regress_gui.formula.expression import ATOM, ONE, Expression, number, number_text
from regress_gui.formula.notation import LOWERED, typeset_number
from regress_gui.formula.syntax import POWER, PRECEDENCE, PRODUCT, SIGN, SUM
from regress_gui.table.table import without_unit
from regress_gui.table.units import RAISED


class Word(NamedTuple):
    text: str
    italic: bool = False


@dataclass(frozen=True)
class Exponent:
    row: Row


@dataclass(frozen=True)
class Fraction:
    above: Row
    below: Row


@dataclass(frozen=True)
class Bracketed:
    row: Row
    ends: str = "()"


Row: TypeAlias = tuple[Word | Exponent | Fraction | Bracketed, ...]
_SIGNS = {"-": "−", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "%": "mod"}
_ROOTS = {"sqrt": "√", "cbrt": "∛"}


def name_in_print(name: str) -> str:
    """Without its unit, and in quotation marks if it could be taken for a number or a formula."""
    name = without_unit(name)
    return f"“{name}”" if re.search(r"^[\d.]|[-+*/^=−]", name) else name


def unsigned(expression: Expression) -> tuple[bool, Expression]:
    """Whether it is written with a minus in front, and what follows that."""
    operation, operands, value = expression
    if operation == "number" and value < 0:
        return True, number(-value)
    if operation == "negate":
        negative, rest = unsigned(operands[0])
        return not negative, rest
    if operation in ("*", "/"):
        negative, first = unsigned(operands[0])
        return negative, Expression(operation, (first, operands[1]))
    return False, expression


@dataclass(frozen=True)
class Typesetter:
    stacked: bool = False
    """Whether a fraction may have a bar, in place of a slash."""
    x: str = ""
    """What stands for the chosen x, if not its own formula."""
    mark: str = "."
    """The decimal mark."""

    def row(self, expression: Expression, at_least: int = 0) -> Row:
        row, precedence = _remembered(self, expression)
        return (Bracketed(row),) if precedence < at_least else row

    def addend(self, expression: Expression, first: bool) -> Row:
        """With the sign that joins it to a sum."""
        negative, rest = unsigned(expression)
        sign = ("−" if negative else "") if first else " − " if negative else " + "
        return Word(sign), *self.row(rest, PRODUCT if negative or not first else SUM)

    @property
    def _inline(self) -> Typesetter:
        return Typesetter(False, self.x, self.mark)

    def _set(self, expression: Expression) -> tuple[Row, int]:
        operation, operands, value = expression.aggregate or expression
        if operation == "x":
            return ((_name(self.x),), ATOM) if self.x else self._set(operands[0])
        if operation == "number":
            text = typeset_number(number_text(value)).replace(".", self.mark)
            return (Word(text),), SIGN if value < 0 else PRODUCT if "×" in text else ATOM
        if operation == "column":
            return (_name(name_in_print(value)),), ATOM
        if operation in ("constant", "parameter", "row", "fit"):
            name = value[0] if operation == "constant" else value or operation
            return (Word("π") if name == "pi" else _name(name),), ATOM
        if operation == "matches":
            return (Bracketed((Word(f"{name_in_print(value[0])} = {value[1]}"),), "[]"),), ATOM
        if operation == "list":
            return (Bracketed(self._listed(map(number, value)), "[]"),), ATOM
        if operation == "aggregate":
            return (Word(value.name), Bracketed(self._listed((*value.formulas, *operands)))), ATOM
        negative, rest = unsigned(expression)
        if negative or operation == "negate":
            return ((Word("−"), *self.row(rest, PRODUCT)), SUM) if negative else self._set(rest)
        if operation in ("+", "-"):
            second = operands[1] if operation == "+" else Expression("negate", operands[1:])
            return (*self.addend(operands[0], True), *self.addend(second, False)), SUM
        if operation == "*":
            return self._product(*operands)
        if operation == "/":
            return self._quotient(*operands), PRODUCT
        if operation == "^":
            return (*self._inline.row(operands[0], ATOM), *self._raised(operands[1])), POWER
        if operation == "exp":
            return (Word("e"), *self._raised(operands[0])), POWER
        if operation in PRECEDENCE:
            left, right = (self._inline.row(one, SUM + (operation == "%")) for one in operands)
            row = (*left, Word(f" {_SIGNS.get(operation, operation)} "), *right)
            return (Bracketed(row, "()" if operation == "%" else "[]"),), ATOM
        return self._call(operation, operands)

    def _call(self, name: str, operands: tuple[Expression, ...]) -> tuple[Row, int]:
        if name == "where":
            test, then, otherwise = map(self._inline.row, operands)
            test = test[0].row if len(test) == 1 and isinstance(test[0], Bracketed) else test
            return (Bracketed((*then, Word(" if "), *test, Word(", else "), *otherwise)),), ATOM
        if name == "abs":
            return (Bracketed(self.row(operands[0]), "||"),), ATOM
        if name in _ROOTS:
            return (Word(_ROOTS[name]), *self._inline.row(operands[0], ATOM)), POWER
        name = name if name == "atan2" else re.sub(r"\d+$", lambda m: m[0].translate(LOWERED), name)
        return (Word(name), Bracketed(self._listed(operands))), ATOM

    def _listed(self, parts: Iterable[Expression]) -> Row:
        joint = Word(", " if self.mark == "." else "; ")
        return tuple(one for part in parts for one in (joint, *self.row(part)))[1:]

    def _product(self, first: Expression, second: Expression) -> tuple[Row, int]:
        if second.operation == "/" and second.operands[0] == ONE:
            return self._quotient(first, second.operands[1]), PRODUCT
        if ONE in (first, second):
            return self._set(second if first == ONE else first)
        right = self.row(second, ATOM if unsigned(second)[0] else PRODUCT)
        joint = "" if first.operation == "number" and right == (Word("π"),) else "·"
        return (*self.row(first, PRODUCT), Word(joint), *right), PRODUCT

    def _quotient(self, above: Expression, below: Expression) -> Row:
        if self.stacked:
            return (Fraction(self._inline.row(above), self._inline.row(below)),)
        return *self.row(above, PRODUCT), Word("/"), *self.row(below, POWER)

    def _raised(self, power: Expression) -> Row:
        if power.operation == "number" and power.value % 1 == 0 and abs(power.value) < 1000:
            return (Word(number_text(power.value).translate(RAISED)),)
        return (Exponent(self._inline.row(power)),)


_remembered = lru_cache(512)(Typesetter._set)
"""In a drag only the numbers change."""


def _name(name: str) -> Word:
    """T₀ for T_0."""
    if match := re.fullmatch(r"([^\W\d_])_?(\d+)", name):
        return Word(match[1] + match[2].translate(LOWERED), True)
    return Word(name, len(name) == 1)


def on_one_line(row: Row) -> str:
    """As plain text, for a row with no stacked fraction."""
    text = ""
    for part in row:
        if isinstance(part, Word):
            text += part.text
        elif isinstance(part, Bracketed):
            text += part.ends[0] + on_one_line(part.row) + part.ends[1]
        elif isinstance(part, Exponent):
            power = on_one_line(part.row)
            text += f"^{power}" if re.fullmatch(r"[\d.,]+|\w", power) else f"^({power})"
    return text
