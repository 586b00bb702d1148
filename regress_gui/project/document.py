"""Everything the user is working on, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import Attempt, attempt
from regress_gui.formula.binding import with_bound_columns
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.recipe import Recipe
from regress_gui.project.view import View
from regress_gui.readers.options import GUESS, ReadOptions
from regress_gui.series.series import Series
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
    def of(cls, table: Table, source: Source | None = None, fit: Fit | None = None) -> Document:
        return cls(table, source or Source(), (fit or Fit(),))

    @classmethod
    def empty(cls) -> Document:
        return cls.of(Table.of([Column("x"), Column("y")]), None, Fit(Series("x", "y")))

    @property
    def fit(self) -> Fit:
        return self.fits[self.current]

    def with_fit(self, fit: Fit) -> Document:
        fits = list(self.fits)
        fits[self.current] = fit
        return replace(self, fits=tuple(fits))

    def results(self, current: Result | None = None) -> dict[str, Result | InputError]:
        """Of every fit, the current one first."""
        found: dict[str, Result | InputError] = {}
        for fit in sorted(self.fits, key=lambda fit: fit is not self.fits[self.current]):
            outcome = attempt(self.table, fit) if found or not current else Attempt(result=current)
            found[fit.name] = outcome.result or outcome.error or InputError()
        return found

    def bound(self) -> Document:
        """With each formula tied to its columns by their ids. It follows every edit, so that no
        edit needs to know which formulas a column is in."""
        table = with_bound_columns(self.table)
        return replace(self, table=table, fits=tuple(fit.bound_to(table) for fit in self.fits))

    def with_table(self, table: Table) -> Document:
        return self if table is self.table else replace(self, table=table)


@dataclass(frozen=True)
class Edit:
    """A step from one document to the next. Undo keeps what differs, so it needs no inverse."""

    label: str
    change: Callable[[Document], Document]
    changes_data: bool = False
    """Whether locking the data forbids it."""

    def apply(self, document: Document) -> Document:
        changed = self.change(document)
        return document if changed is document else changed.bound()
