"""The options of code and figures, as the command line and Python take them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from regress_gui.errors import InputError, listed
from regress_gui.project.view import FigureLook, View
from regress_gui.validation import converted

CHOICES = {"c_type": ("double", "float"), "returns": ("measured", "fitted")}
SIZES = (40, 1_000)
"""Of a figure, in millimetres."""
RESOLUTIONS = (30, 2_400)


@dataclass(frozen=True)
class CodeLook:
    """How code and numbers are written."""

    name: str = "predict"
    c_type: str = "double"
    returns: str = "measured"
    """Where y is a formula of a column: that column, or y as it was fitted."""
    cell: str = "A2"
    """Where a spreadsheet holds the first argument."""
    decimal_comma: bool = False
    """For tables and documents, and never for code or JSON."""


def defaults() -> dict[str, Any]:
    """Of every option. Those of the view are its switches for what is drawn."""
    drawn = [f for f in fields(View) if isinstance(f.default, bool) and f.name != "descending"]
    return {f.name: f.default for f in (*fields(CodeLook), *fields(FigureLook), *drawn)}


def restyled(code: CodeLook, view: View, options: Mapping[str, Any]) -> tuple[CodeLook, View]:
    given = {name: _checked(name, value) for name, value in options.items() if value is not None}

    def own(look: Any) -> Any:
        return replace(look, **{f.name: given[f.name] for f in fields(look) if f.name in given})

    if any(given.get(log, getattr(view, log)) != getattr(view, log) for log in ("log_x", "log_y")):
        view = replace(view, window=())  # Its ends are in the units of the other kind of axis.
    return own(code), replace(own(view), figure=own(view.figure))


def _checked(name: str, value: Any) -> Any:
    if name not in (known := defaults()):
        raise TypeError(f"There is no option {name}. They are {listed(list(known), 99)}.")
    kind: Any = float if type(known[name]) is int else type(known[name])
    if name in CHOICES:
        kind = Literal[CHOICES[name]]
    try:
        return converted(value, kind)
    except (TypeError, ValueError) as error:
        choices = f" It is {' or '.join(CHOICES[name])}." if name in CHOICES else ""
        raise InputError(f"{name} cannot be {value!r:.60}.{choices}") from error
