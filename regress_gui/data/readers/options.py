"""What the user may say about a file, and what a reader gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from regress_gui.data.errors import InputError

if TYPE_CHECKING:
    from regress_gui.data.table import Table

DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]
Progress: TypeAlias = Callable[[float], None]
"""Told the fraction done, now and then. It may raise to cancel the load."""


@dataclass(frozen=True)
class ReadOptions:
    """Import settings. Whatever is None or empty is guessed. Lines count from 1."""

    sheet: str | None = None
    header_line: int | None = None
    """The line or sheet row of the names; 0 if there are none."""
    first_line: int | None = None
    last_line: int | None = None
    separator: str | None = None
    """One character; a space stands for any run of whitespace."""
    decimal: str | None = None
    breaks: tuple[int, ...] = ()
    """Fixed width: the character positions, from 0, at which columns start."""
    missing: tuple[str, ...] = ()
    """Further codes that mean "no value"."""
    encoding: str | None = None
    dates: DateOrder | None = None


GUESS = ReadOptions()


@dataclass(frozen=True)
class Reading:
    table: Table
    options: ReadOptions
    """The settings with the guesses filled in."""
    notes: tuple[str, ...] = ()
    """What the user must be told. Empty for a clean file."""
    sheets: tuple[str, ...] = ()


class AmbiguityError(InputError):
    """The file can be read in more than one way, and nothing in it says which."""

    def __init__(self, message: str, choices: tuple[tuple[str, ReadOptions], ...]) -> None:
        super().__init__(message)
        self.choices = choices
        """For each way, a button's label and the settings that choose it."""
