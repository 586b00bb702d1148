"""One printer of expressions for every language, and the steps in which code computes one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from regress_gui.errors import InputError
from regress_gui.formula.expression import ATOM, Expression, column
from regress_gui.formula.syntax import POWER, PRECEDENCE, PRODUCT, SIGN

Spelled = Mapping[Expression, str]
"""Parts that have a name: arguments, steps and cells."""


@dataclass(frozen=True)
class Language:
    title: str
    templates: Mapping[str, str]
    """For each operation but arithmetic. {0} is the first operand as it is, and {a} the same in
    parentheses unless it is one word."""
    number: Callable[[float], str]
    text: Callable[[str], str]
    group: str = "({})"
    joint: str = ", "
    gap: str = " "
    sign_binds: int = POWER
    """What a minus sign can stand before without parentheses."""

    def write(self, expression: Expression, spelled: Spelled, at_least: int = 0) -> str:
        text, precedence = self._written(expression, spelled)
        return self.group.format(text) if precedence < at_least else text

    def _written(self, expression: Expression, spelled: Spelled) -> tuple[str, int]:
        operation, operands, value = expression
        if expression in spelled:
            return spelled[expression], ATOM
        if operation == "x":
            return self._written(operands[0], spelled)
        if operation in ("number", "constant"):
            text = self.number(value if operation == "number" else value[1])
            return text, SIGN if text.startswith("-") or " " in text else ATOM
        if operation == "list":
            return self.templates["list"].format(self.joint.join(map(self.number, value))), ATOM
        if operation == "matches":
            texts = spelled[column(value[0])], self.text(value[1])
            return self.templates["matches"].format(*texts), ATOM
        if operation == "negate":
            return "-" + self.write(operands[0], spelled, self.sign_binds), SIGN
        if operation in ("+", "-", "*", "/") and not (
            operation == "/" and operation in self.templates
        ):
            precedence = PRECEDENCE[operation]
            left = self.write(operands[0], spelled, precedence)
            right = self.write(operands[1], spelled, precedence + 1)
            right = self.group.format(right) if right.startswith("-") else right
            sign = self.templates.get(operation, operation)
            return (sign if precedence == PRODUCT else self.gap + sign + self.gap).join(
                (left, right)
            ), precedence
        if operation not in self.templates:
            raise InputError(
                f"{self.title} has no function {operation}, which this fit uses. Python has it."
            )
        template = self.templates[operation]
        parts = [self._written(operand, spelled) for operand in operands]
        tight = [
            text if precedence == ATOM else self.group.format(text) for text, precedence in parts
        ]
        text = template.format(
            *(text for text, _ in parts), **dict(zip("abcd", tight, strict=False))
        )
        return text, POWER if operation == "^" and template.startswith("{") else ATOM


def calls(names: str, spelling: Callable[[str], str], arguments: int = 1) -> dict[str, str]:
    """Templates for functions that differ from ours only in how their names are spelled."""
    places = ", ".join(f"{{{place}}}" for place in range(arguments))
    return {name: f"{spelling(name)}({places})" for name in names.split()}


def comparisons(template: str, **signs: str) -> dict[str, str]:
    """From a template with ? for the sign."""
    spelled = {"==": signs.get("equal", "=="), "!=": signs.get("unequal", "!=")}
    return {
        sign: template.replace("?", spelled.get(sign, sign))
        for sign in ("<", "<=", ">", ">=", "==", "!=")
    }


def steps(value: Expression, longest: float = 18) -> list[Expression]:
    """The parts to compute first, in order: those that recur, and enough others that no
    statement has more than `longest` names, numbers and operations."""
    uses = Counter[Expression]()

    def count(part: Expression) -> None:
        uses[part] += 1
        for operand in part.operands if uses[part] == 1 else ():
            count(operand)

    found: dict[Expression, None] = {}

    def size(part: Expression) -> int:
        if part in found or not part.operands:
            return 3 if part.operation == "number" and len(repr(part.value)) > 9 else 1
        sizes = {operand: size(operand) for operand in part.operands}
        while (
            sum(sizes.values()) >= longest and sizes[large := max(sizes, key=sizes.__getitem__)] > 3
        ):
            found[large], sizes[large] = None, 1
        if uses[part] > 1 or part.operation == "segment":
            found[part] = None
            return 1
        return 1 + sum(sizes.values())

    count(value)
    size(value)
    return list(found)
