"""A model's parameters, and what the user has said about each."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from regress_gui.errors import InputError, listed, located
from regress_gui.formula.expression import Expression, number_text
from regress_gui.formula.linearity import parameter
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import NAME, Node, backticked, parse_list
from regress_gui.models import entries
from regress_gui.models.basis_text import source
from regress_gui.table.table import Table

_NUMBERS = Names(Table((), 0))


@dataclass(frozen=True)
class Parameter:
    name: str
    start: float | None = None
    low: float = -math.inf
    high: float = math.inf
    held: float | None = None
    stem: str = ""
    """For one group's own value: the parameter of which it is that."""

    @property
    def node(self) -> Expression:
        return parameter(self.name)

    @property
    def restricted(self) -> bool:
        return self.held is not None or (self.low, self.high) != (-math.inf, math.inf)


@dataclass(frozen=True)
class Setting:
    name: str
    kind: str
    """start, low, high or held, as in `Parameter`; or shared or separate, which have no value."""
    value: float = 0.0


KINDS = {
    "start": ("start",),
    "hold": ("held",),
    "bounds": ("low", "high"),
    "separate": ("separate",),
    "shared": ("shared",),
}
"""The kinds of setting that each option holds."""
SCOPES = ("separate", "shared")
"""With several curves, each has its own parameters but for those that are shared. If any are said
to be separate, all the others are shared."""


def parsed(option: str, text: str) -> list[Setting]:
    if option in SCOPES:
        with located(f"{option} parameters", text):
            return [Setting(_name(text, node), option) for node in parse_list(text)]
    if option == "bounds":
        text = text.replace(",", ", ")  # In a>0,1<b the comma is no decimal mark.
        with located("bounds", text):
            return [setting for node in parse_list(text) for setting in _bounds(text, node)]
    found = []
    with located("held values" if option == "hold" else "starting values", text):
        for name, node in entries.assignments(text):
            if not name:
                raise node.error("Write a name and a value, as in a = 1.")
            found.append(Setting(name, KINDS[option][0], _NUMBERS.constant(node)))
    return found


def _name(text: str, node: Node) -> str:
    return node.word if node.kind == "quoted" else source(text, node)


def _names_something(node: Node) -> bool:
    named = node.kind == "quoted" or (node.kind == "name" and node.word not in ("pi", "π", "deg"))
    return named or any(map(_names_something, node.children))


def _bounds(text: str, node: Node) -> Iterator[Setting]:
    if (node.kind, node.word) == ("operator", "and"):
        for child in node.children:
            yield from _bounds(text, child)
    elif node.kind == "operator" and node.word in ("<", "<=", ">", ">="):
        lesser, greater = node.children[:: 1 if node.word[0] == "<" else -1]
        if _names_something(lesser):
            yield Setting(_name(text, lesser), "high", _NUMBERS.constant(greater))
        else:
            yield Setting(_name(text, greater), "low", _NUMBERS.constant(lesser))
    else:
        raise node.error("Write a bound as in a > 0 or 1 < b < 5.")


def written(settings: Sequence[Setting]) -> dict[str, str]:
    """The options that say this."""

    def text(**signs: str) -> str:
        return ", ".join(
            _spelled(s.name) + (f" {signs[s.kind]} {number_text(s.value)}" if signs[s.kind] else "")
            for s in settings
            if s.kind in signs
        )

    return {
        "start": text(start="="),
        "hold": text(held="="),
        "bounds": text(low=">=", high="<="),
        "separate": text(separate=""),
        "shared": text(shared=""),
    }


def _spelled(name: str) -> str:
    return name if re.fullmatch(NAME, name) else backticked(name)


def finder(parameters: Sequence[Parameter]) -> Callable[[str], list[int]]:
    """The places of the parameters that a name means. A stem means every group's."""
    places = {
        name.replace(" ", ""): [index]
        for name, index in entries.coefficient_names([p.name for p in parameters]).items()
    }
    for stem in {p.stem for p in parameters if p.stem}:
        places[stem.replace(" ", "")] = [k for k, p in enumerate(parameters) if p.stem == stem]
    return lambda name: (
        places.get(name.replace(" ", "")) or places.get(re.sub("[ `]", "", name), [])
    )


def unknown(name: str, parameters: Sequence[Parameter]) -> InputError:
    names = listed([p.name for p in parameters], 12)
    return InputError(f"There is no parameter {name}. The parameters are {names}.")


def held_by_place(labels: Sequence[str], settings: Sequence[Setting]) -> dict[int, float]:
    """The held values among a linear model's coefficients."""
    find, held = finder([Parameter(label) for label in labels]), {}
    for setting in (setting for setting in settings if setting.kind == "held"):
        if not (places := find(setting.name)):
            raise InputError(
                f"There is no coefficient {setting.name}. "
                f"They are {listed(labels)}, or b0, b1, … in order."
            )
        if places[0] in held:
            raise InputError(f"{setting.name} is given twice.")
        held[places[0]] = setting.value
    return held


def applied(parameters: Sequence[Parameter], settings: Sequence[Setting]) -> tuple[Parameter, ...]:
    found, find = list(parameters), finder(parameters)
    for setting in (setting for setting in settings if setting.kind not in SCOPES):
        if not (places := find(setting.name)):
            raise unknown(setting.name, parameters)
        for place in places:
            found[place] = replace(found[place], **{setting.kind: setting.value})  # type: ignore[arg-type]
    for one in found:
        if not one.low < one.high:
            raise InputError(f"The bounds of {one.name} leave it no room. To fix it, hold it.")
        if one.held is not None and not one.low <= one.held <= one.high:
            raise InputError(f"{one.name} is held outside its bounds.")
    return tuple(found)
