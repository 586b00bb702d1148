"""An equation as it is typed: names that are not columns become its parameters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regress_gui import limits
from regress_gui.errors import FormulaError
from regress_gui.formula.expression import Expression, write
from regress_gui.formula.functions import FUNCTIONS
from regress_gui.formula.linearity import parameter, parameters_in
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import Node, parse
from regress_gui.models.joined_names import refuse_joined
from regress_gui.models.parameters import Setting
from regress_gui.table.clock import UNITS

MOST_PARAMETERS = 200
_RESERVED = ("x", "y", "pi", "π", "deg", "row")


def right_side(text: str, names: Names, settings: Sequence[Setting] = ()) -> Expression:
    """The model to fit. A name with a setting, such as a start, is surely a parameter."""
    expression = as_typed(text, names)
    meant = {setting.name for setting in settings}
    refuse_joined(text, expression, names, meant)
    return expression


def as_typed(text: str, names: Names) -> Expression:
    """The model, with or without "y =" before it."""
    node = parse(text)
    if (node.kind, node.word) == ("operator", "="):
        left, node = node.children
        _require_response(left, names)
    unknown = {name: parameter(name) for name in _unknown_names(node, names)}
    expression = replace(names, extra=unknown).expression(node)
    if not parameters_in(expression):
        raise FormulaError("The equation has no parameter to fit. Write one such as a*x + b.")
    if names.y and names.y in expression.walk(into_x=False):
        raise FormulaError(f"{write(names.y)} is what is fitted, so it cannot be in the model too.")
    limits.check(len(unknown), MOST_PARAMETERS, "parameters")
    return expression


def _require_response(left: Node, names: Names) -> None:
    """A name of the user's own, as in V = or f(x) =, stands for y."""
    own = not names.column_named(left.word) and left.word not in _RESERVED
    if own and (left.kind == "name" or (left.kind == "call" and left.word not in FUNCTIONS)):
        return
    if names.y and (response := names.expression(left)) != names.y:
        raise left.error(f"y is {write(names.y)}. To fit {write(response)}, choose that as y.")


def _unknown_names(node: Node, names: Names) -> Iterator[str]:
    if node.word == "^" and node.children and node.children[0].word == "e":
        names.operand(node.children[0])  # Unless e is a column, its error says to write exp.
    duration = names.table.clock and node.word in UNITS
    if node.kind == "name" and not (
        names.column_named(node.word) or node.word in _RESERVED or duration
    ):
        yield node.word
    for child in node.children:
        yield from _unknown_names(child, names)
