"""An option, as a method or an analysis declares it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """Its flag, its keyword, its place in a project and its field in the window follow."""

    name: str
    """All options share one set of names."""
    default: Any
    """It gives the type too."""
    word: str
    about: str
    """With `word`, its help."""

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")
