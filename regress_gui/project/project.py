"""Everything the user is working on, as one immutable value."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count, product
from pathlib import Path
from typing import Any

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.fitting.fit import Fit
from regress_gui.formula.binding import with_bound_columns
from regress_gui.project.dataset import DataSet, Source
from regress_gui.project.rules import Analysed, Averaged, StackedSets
from regress_gui.project.style import FOR_ALL, PlotStyle
from regress_gui.project.view import View
from regress_gui.series.series import Series
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class Project:
    datasets: tuple[DataSet, ...]
    fits: tuple[Fit, ...]
    """Every data set has at least one, but for the parts of a stack that nobody has looked at."""
    current: int = 0
    """The fit that is shown and edited, and with it its data set."""
    view: View = field(default_factory=View)
    """As it was when the project was saved. While it is open, the window holds the view."""
    styles: tuple[tuple[int, PlotStyle], ...] = ()
    """By the id of a data set."""

    @classmethod
    def of(cls, table: Table, source: Source | None = None, fit: Fit | None = None) -> Project:
        return cls((DataSet(table, source or Source()),), (fit or Fit(),))

    @classmethod
    def empty(cls) -> Project:
        columns = [Column("x"), Column("y"), Column("± y")]
        return cls.of(Table.of(columns), None, Fit(Series("x", "y")))

    @property
    def fit(self) -> Fit:
        return self.fits[self.current]

    def _styled(self, view: View) -> int:
        """Fits that share a plot share a style: that of the first one's data set."""
        plot = view.plot_of(self.fit)
        return next(fit for fit in self.fits if view.plot_of(fit) == plot).series.dataset

    def style(self, view: View) -> PlotStyle:
        """Of the current fit's plot."""
        styles = dict(self.styles)
        return styles.get(self._styled(view)) or styles.get(FOR_ALL, PlotStyle())

    def with_style(self, style: PlotStyle, view: View) -> Project:
        if style == self.style(view):
            return self
        return replace(
            self, styles=tuple((dict(self.styles) | {self._styled(view): style}).items())
        )

    def dataset_of(self, fit: Fit) -> DataSet:
        return self.dataset_with(fit.series.dataset)

    @cached_property
    def by_id(self) -> dict[int, DataSet]:
        """As they are: a derived one may be waiting for its cells."""
        return {one.id: one for one in self.datasets}

    def dataset_with(self, key: int) -> DataSet:
        """By its id, and with its cells."""
        if not self.by_id[key].waiting:
            return self.by_id[key]
        if key not in self._made:
            self._made[key] = self.following({key}).by_id[key]
        return self._made[key]

    @cached_property
    def _made(self) -> dict[int, DataSet]:
        return {}

    def lineage(self, dataset: DataSet | None = None) -> list[DataSet]:
        """The current data set, or another, after all that it is derived from."""
        dataset = dataset or self.dataset
        above = (one for key in dataset.sources for one in self.lineage(self.by_id[key]))
        return list(dict.fromkeys([*above, dataset]))

    @property
    def shown(self) -> list[DataSet]:
        """Those that have a fit."""
        fitted = {fit.series.dataset for fit in self.fits}
        return [one for one in self.datasets if one.id in fitted]

    def analysed_by(self, dataset: DataSet) -> Fit | None:
        """The fit whose results a data set holds, if it does."""
        if not isinstance(rule := dataset.rule, Analysed):
            return None
        return next(fit for fit in self.fits if fit.id == rule.fit)

    def fit_behind(self, dataset: DataSet) -> Fit | None:
        """That, or the fit of its source that it was averaged by."""
        if isinstance(dataset.rule, Averaged):
            fit = dataset.rule.fit
            return replace(fit, series=replace(fit.series, dataset=dataset.sources[0]))
        return self.analysed_by(dataset)

    @property
    def is_plain_stack(self) -> bool:
        """Whether the current data set is a stack of tables whose cells are their own."""
        parts = (self.by_id[key] for key in self.dataset.sources)
        return isinstance(self.dataset.rule, StackedSets) and not any(one.rule for one in parts)

    @property
    def has_results(self) -> bool:
        """Whether going to another data set may take as long as a fit."""
        return any(isinstance(one.rule, Analysed) for one in self.datasets)

    @property
    def notes(self) -> list[str]:
        """On how the current data set was read or made."""
        above: dict[str, list[str]] = {}
        for one in self.lineage()[:-1]:
            for note in one.source.notes:
                above.setdefault(note, []).append(one.name)
        said = (f"{listed(names, 3)}: {note}" for note, names in above.items())
        return [*self.source.notes, *said]

    def require_cells(self) -> None:
        """Of the current data set, that they can be edited."""
        if self.dataset.rule:
            names = [one.name for one in self.lineage() if not one.rule]
            raise InputError(
                f"{self.dataset.name} follows its source. Edit {listed(names)} instead."
            )

    def require_unanalysed(self, fit: Fit) -> None:
        """Of a fit that is to be removed."""
        if names := [one.name for one in self.datasets if self.analysed_by(one) is fit]:
            raise InputError(f"This fit is the source of {listed(names)}. Remove that first.")

    def require_spare(
        self, columns: Iterable[Column], ending: str = ". Remove that data set first."
    ) -> None:
        """Of columns that the current data set is to lose, that no rule needs them."""
        for column, one in product(columns, self.datasets):
            if one.rule and self.dataset.id in one.sources and column.id in one.rule.needs:
                raise InputError(f"{one.name} is made from the column {column.name}{ending}")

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

    def with_parts(self, change: Callable[[Project], Project]) -> Project:
        """With each source of the current data set changed as if it were in front."""
        found = dict(self.by_id)
        for key in self.dataset.sources:
            fits = tuple(fit for fit in self.fits if fit.series.dataset == key)
            found[key] = change(Project((found[key],), fits or (Fit(Series(dataset=key)),))).dataset
        return replace(self, datasets=tuple(found.values()))

    def origins(self, rows: Ids) -> dict[int, Ids]:
        """Of some rows of the current stack: by the id of each part, the rows that they are."""
        parts = [self.by_id[key] for key in self.dataset.sources]
        starts = np.cumsum([0, *(part.table.row_count for part in parts)])
        places = starts.searchsorted(rows, "right") - 1
        return {
            parts[k].id: np.flatnonzero(parts[k].table.present())[rows[places == k] - starts[k]]
            for k in np.unique(places).tolist()
        }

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

    def followed(self) -> Project:
        """With the current data set up to date, and no other out of date."""
        return self.following({self.fit.series.dataset})

    def following(self, shown: Collection[int]) -> Project:
        """With each derived data set whose sources have changed made again, if it is `shown` or
        their columns are others. Otherwise it waits, so that edits of a source stay quick. A
        table of results always waits, and its fits are respelled once it is made."""
        found, fits = dict(self.by_id), list(self.fits)

        def follow(key: int, now: bool) -> DataSet:
            if not (one := found[key]).rule:
                return one
            last, sources = one.derivation, [follow(source, now) for source in one.sources]
            if fit := self.analysed_by(one):
                fit = fit.bound_to(sources[0].table)
            renamed = not last or last.headings != one.headings(sources)
            if not last or (renamed and not fit):
                found[key] = one.remade([follow(source, True) for source in one.sources], fit)
            elif renamed or not last.is_of([source.table for source in sources], fit):
                found[key] = one.remade(sources, fit) if now else one.hollowed()
            return found[key]

        for key in found:
            follow(key, key in shown)
        for place, fit in enumerate(fits):
            before, after = self.by_id[fit.series.dataset], found[fit.series.dataset]
            if after is not before and not after.waiting:
                fits[place] = fit.bound_to(after.table)
        return replace(self, datasets=tuple(found.values()), fits=tuple(fits))

    def bound(self) -> Project:
        """With each formula tied to its columns by their ids. It follows every edit, so that no
        edit needs to know which formulas a column is in, or which data sets are derived."""
        datasets = tuple(
            one
            if (table := with_bound_columns(one.table)) is one.table
            else replace(one, table=table)
            for one in self.datasets
        )
        project = replace(self, datasets=datasets).followed()
        tables = {one.id: one.table for one in project.datasets}
        fits = (fit.bound_to(tables[fit.series.dataset]) for fit in self.fits)
        styles = tuple(pair for pair in self.styles if pair[0] in (FOR_ALL, *tables))
        return replace(project, fits=tuple(fits), styles=styles)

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
