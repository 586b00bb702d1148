"""Everything the user is working on, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import Attempt, attempt
from regress_gui.formula.binding import with_bound_columns
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.recipe import Recipe
from regress_gui.project.rules import Rule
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
class DataSet:
    table: Table
    source: Source = field(default_factory=Source)
    recipe: Recipe | None = None
    """If the data was generated."""
    id: int = 0
    """Unique in its project. A fit's series names its data set by this."""
    name: str = ""
    """Unique in its project. At first it is the source's."""
    rule: Rule | None = None
    """If it is derived from other data sets, which come before it in the project."""

    def __post_init__(self) -> None:
        if not self.name:
            object.__setattr__(self, "name", self.source.name)

    @property
    def sources(self) -> tuple[int, ...]:
        return self.rule.sources if self.rule else ()


@dataclass(frozen=True, eq=False)
class Project:
    datasets: tuple[DataSet, ...]
    fits: tuple[Fit, ...]
    """Every data set has at least one."""
    current: int = 0
    """The fit that is shown and edited, and with it its data set."""
    view: View = field(default_factory=View)
    """As it was when the project was saved. While it is open, the window holds the view."""

    @classmethod
    def of(cls, table: Table, source: Source | None = None, fit: Fit | None = None) -> Project:
        return cls((DataSet(table, source or Source()),), (fit or Fit(),))

    @classmethod
    def empty(cls) -> Project:
        return cls.of(Table.of([Column("x"), Column("y")]), None, Fit(Series("x", "y")))

    @property
    def fit(self) -> Fit:
        return self.fits[self.current]

    def dataset_of(self, fit: Fit) -> DataSet:
        return next(one for one in self.datasets if one.id == fit.series.dataset)

    @property
    def dataset(self) -> DataSet:
        return self.dataset_of(self.fit)

    @property
    def table(self) -> Table:
        return self.dataset.table

    @property
    def source(self) -> Source:
        return self.dataset.source

    @property
    def paths(self) -> tuple[Path, ...]:
        """The files that its data sets were read from, which nothing may overwrite."""
        return tuple(path for one in self.datasets for path in one.source.paths)

    @property
    def free_id(self) -> int:
        """For a further data set."""
        return max(one.id for one in self.datasets) + 1

    def with_dataset(self, dataset: DataSet) -> Project:
        """In place of the one with its id."""
        datasets = (dataset if one.id == dataset.id else one for one in self.datasets)
        return replace(self, datasets=tuple(datasets))

    def changed(self, **changes: Any) -> Project:
        """With another table, source or recipe in the current data set."""
        return self.with_dataset(replace(self.dataset, **changes))

    def with_fit(self, fit: Fit) -> Project:
        fits = list(self.fits)
        fits[self.current] = fit
        return replace(self, fits=tuple(fits))

    def with_new_fit(self, fit: Fit) -> Project:
        """With a further fit, as the current one. It gets an id, and a name if its own is taken."""
        names = {one.name for one in self.fits}
        numbered = (f"Fit {number}" for number in count(len(names) + 1))
        name = next(name for name in chain([fit.name], numbered) if name not in names)
        fit = replace(fit, name=name, id=max(one.id for one in self.fits) + 1)
        return replace(self, fits=(*self.fits, fit), current=len(self.fits))

    def refreshed(self) -> Project:
        """With the cells of every derived data set. Whatever reads the tables in `datasets`, as
        saving does, calls this first."""
        return self

    def results(self, current: Result | None = None) -> dict[str, Result | InputError]:
        """Of every fit, the current one first."""
        found: dict[str, Result | InputError] = {}
        for fit in sorted(self.fits, key=lambda fit: fit is not self.fits[self.current]):
            outcome = (
                attempt(self.dataset_of(fit).table, fit)
                if found or not current
                else Attempt(result=current)
            )
            found[fit.name] = outcome.result or outcome.error or InputError()
        return found

    def bound(self) -> Project:
        """With each formula tied to its columns by their ids. It follows every edit, so that no
        edit needs to know which formulas a column is in."""
        datasets = tuple(
            one
            if (table := with_bound_columns(one.table)) is one.table
            else replace(one, table=table)
            for one in self.datasets
        )
        project = replace(self, datasets=datasets)
        fits = (fit.bound_to(project.dataset_of(fit).table) for fit in self.fits)
        return replace(project, fits=tuple(fits))

    def with_table(self, table: Table) -> Project:
        return self if table is self.table else self.changed(table=table)


@dataclass(frozen=True)
class Edit:
    """A step from one project to the next. Undo keeps what differs, so it needs no inverse."""

    label: str
    change: Callable[[Project], Project]
    changes_data: bool = False
    """Whether locking the data forbids it."""

    def apply(self, project: Project) -> Project:
        changed = self.change(project)
        return project if changed is project else changed.bound()
