"""What to fit. The window, the command line and Python all build this one value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from regress_gui.data.errors import InputError
from regress_gui.data.formula.names import rename

_AXES = ("x", "y")
_FORMULAS = ("basis", "where", "weights")


@dataclass(frozen=True)
class Specification:
    x: str = ""
    """A column's name, its position from 1, or a formula; empty for a guess. Likewise y."""
    y: str = ""
    basis: str = "poly(x, 1)"
    omit: tuple[str, ...] = ()
    """Labels of terms that are ticked off."""
    where: str = ""
    x_range: tuple[float, ...] = ()
    """Low and high: only rows with x between them, ends included, are used."""
    weights: str = ""
    level: float = 0.95
    """The confidence level of intervals."""

    def updated(self, settings: Mapping[str, Any]) -> Specification:
        """With settings that come from outside: a script, the command line or a project file."""
        kinds = {field.name: str(field.type) for field in fields(self)}
        changes = {}
        for name, value in settings.items():
            try:
                changes[name] = _converted(value, kinds[name])
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"{name} cannot be {value!r:.60}.") from error
        return replace(self, **changes)

    def formulas(self) -> list[str]:
        return [getattr(self, name) for name in (*_AXES, *_FORMULAS)]

    def renamed(self, old: str, new: str) -> Specification:
        """The same fit after the column `old` has been called `new`."""
        changes: dict[str, Any] = {
            name: rename(getattr(self, name), old, new, _AXES) for name in _FORMULAS
        }
        for name in _AXES:
            text = getattr(self, name)
            changes[name] = new if text == old else rename(text, old, new)
        omit = tuple(rename(label, old, new, _AXES) for label in self.omit)
        return replace(self, omit=omit, **changes)


def _converted(value: Any, kind: str) -> Any:
    if kind.startswith("tuple["):
        item = kind.removeprefix("tuple[").removesuffix(", ...]")
        return tuple(
            _converted(part, item) for part in ([value] if isinstance(value, str) else value)
        )
    if not isinstance(value, str | Real):
        raise TypeError(value)
    return {"str": str, "float": float, "int": int, "bool": bool}[kind](value)
