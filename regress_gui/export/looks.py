"""The options of code and figures, as the command line and Python take them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from regress_gui.errors import InputError, listed
from regress_gui.project.project import Project
from regress_gui.project.scripts import verbatim
from regress_gui.project.style import AxisStyle, PlotStyle
from regress_gui.project.view import View
from regress_gui.validation import converted

CHOICES = {"c_type": ("double", "float"), "returns": ("measured", "fitted")}
SIZES = (40, 1_000)
"""Of a figure, in millimetres."""
RESOLUTIONS = (30, 2_400)
_OF_A_FIGURE = ("width", "height", "resolution", "legend", "residuals", "results", "findings")
_WORDS = ("title", "x_label", "y_label")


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
    figure = {name: getattr(PlotStyle(legend=True), name) for name in _OF_A_FIGURE}
    code, switches = ({f.name: f.default for f in own} for own in (fields(CodeLook), drawn))
    return code | figure | dict.fromkeys(_WORDS, "") | switches


def restyled(
    code: CodeLook, project: Project, options: Mapping[str, Any]
) -> tuple[CodeLook, Project]:
    given = {name: _checked(name, value) for name, value in options.items() if value is not None}
    given |= {name: verbatim(given[name]) for name in _WORDS if name in given}

    def own(look: Any) -> Any:
        return replace(look, **{f.name: given[f.name] for f in fields(look) if f.name in given})

    view = project.view
    if any(given.get(log, getattr(view, log)) != getattr(view, log) for log in ("log_x", "log_y")):
        view = replace(view, window=())  # Its ends are in the units of the other kind of axis.
    style = own(project.style(view))
    x, y = _labelled(style.x, given.get("x_label")), _labelled(style.y, given.get("y_label"))
    return own(code), replace(project.with_style(replace(style, x=x, y=y), view), view=own(view))


def _labelled(axis: AxisStyle, label: str | None) -> AxisStyle:
    return axis if label is None else replace(axis, label=label, quantity="")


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
