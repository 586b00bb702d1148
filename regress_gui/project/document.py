"""Everything the user is working on, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from regress_gui.errors import InputError
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import Attempt, attempt
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.recipe import Recipe
from regress_gui.project.view import View
from regress_gui.readers.options import GUESS, ReadOptions
from regress_gui.series.axes import Axes
from regress_gui.series.specification import Specification
from regress_gui.table.column import Column
from regress_gui.table.table import Table


@dataclass(frozen=True)
class Source:
    """Where the table came from."""

    name: str = "Untitled"
    path: Path | None = None
    options: ReadOptions = GUESS
    """As the user set them; the rest is guessed again on each reading."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    others: tuple[Path, ...] = ()
    """Further files that were stacked under the first."""
    reshaped: bool = False
    """Whether stacking or averaging has made another table of it."""
    fingerprint: Fingerprint = field(default_factory=Fingerprint)
    """Of `path` as it was read."""

    def with_checksum(self) -> Source:
        """A large file's is taken only when it is wanted."""
        if self.path is None:
            return self
        return replace(self, fingerprint=self.fingerprint.completed(self.path))

    @property
    def paths(self) -> tuple[Path, ...]:
        return (self.path, *self.others) if self.path else self.others


@dataclass(frozen=True)
class Fit:
    name: str
    specification: Specification


@dataclass(frozen=True, eq=False)
class Document:
    table: Table
    source: Source
    fits: tuple[Fit, ...]
    current: int = 0
    """The fit that is shown and edited."""
    view: View = field(default_factory=View)
    """As it was when the document was saved. While it is open, the window holds the view."""
    recipe: Recipe | None = None
    """If the data was generated."""

    @classmethod
    def of(
        cls, table: Table, source: Source | None = None, specification: Specification | None = None
    ) -> Document:
        return cls(table, source or Source(), (Fit("Fit 1", specification or Specification()),))

    @classmethod
    def empty(cls) -> Document:
        return cls.of(Table.of([Column("x"), Column("y")]), None, Specification("x", "y"))

    @property
    def specification(self) -> Specification:
        return self.fits[self.current].specification

    def with_specification(self, specification: Specification) -> Document:
        fits = list(self.fits)
        fits[self.current] = replace(fits[self.current], specification=specification)
        return replace(self, fits=tuple(fits))

    def results(self, current: Result | None = None) -> dict[str, Result | InputError]:
        """Of every fit, the current one first."""
        found: dict[str, Result | InputError] = {}
        for fit in sorted(self.fits, key=lambda fit: fit is not self.fits[self.current]):
            outcome = (
                attempt(self.table, fit.specification)
                if found or not current
                else Attempt(result=current)
            )
            found[fit.name] = outcome.result or outcome.error or InputError()
        return found

    def pinned(self) -> Document:
        """With x and y named outright, so that no later edit changes what was guessed."""
        try:
            axes = Axes.of(self.table, self.specification)
        except InputError:
            return self
        return self.with_specification(replace(self.specification, x=axes.x.name, y=axes.y.name))

    def without_columns(self, gone: Collection[str]) -> Document:
        """Where one of these was x, y or an error, another is guessed or none is used."""
        settings = self.specification.formulas().items()
        cleared = {name: "" for name, text in settings if text in gone and name != "basis"}
        return self.with_specification(self.specification.updated(cleared)).pinned()

    def with_table(self, table: Table) -> Document:
        return self if table is self.table else replace(self, table=table)


@dataclass(frozen=True)
class Edit:
    """A step from one document to the next. Undo keeps what differs, so it needs no inverse."""

    label: str
    apply: Callable[[Document], Document]
    changes_data: bool = False
    """Whether locking the data forbids it."""
