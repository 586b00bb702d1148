"""What a project that is sent to someone must not hold: deleted rows, and where it was saved."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from regress_gui.project.dataset import DataSet, Source
from regress_gui.project.derived.made import emptied
from regress_gui.project.project import Project
from regress_gui.project.storage.atomic import destination
from regress_gui.table.column import Column
from regress_gui.table.rows import Floats, Ids

_QUOTED_LINE = re.compile(r"(line [\d,]+): '.*'\)")
_NUMBER = re.compile(r"\d(?:[.,' \u00a0\u202f]?\d)*")


def without_deleted_cells(project: Project) -> Project:
    """Deleted rows become empty. They keep their ids, and so every row keeps its number."""
    return replace(project, datasets=tuple(map(_without_deleted, project.datasets)))


def without_derived_cells(project: Project) -> Project:
    """Loading makes them again. The rows and columns are brought up to date first, since the
    user's exclusions and names are matched by them. That would take a fit for a table of results,
    whose rows are therefore saved by their keys."""

    def lasting(dataset: DataSet) -> bool:
        """Keys that a reload gave to rows last only as long as the project is open."""
        return all(one.rule or one.keys is None for one in project.lineage(dataset))

    def bare(dataset: DataSet) -> DataSet:
        if dataset.id in keyed:  # Its notes may still name what has been deleted since.
            dataset = replace(dataset.hollowed(), source=replace(dataset.source, notes=()))
        derivation = dataset.derivation if lasting(dataset) else None
        return replace(dataset, table=emptied(dataset.table, {}), derivation=derivation)

    keyed = {one.id for one in project.datasets if project.analysed_by(one) and lasting(one)}
    project = project.following(project.by_id.keys() - keyed)
    datasets = (bare(one) if one.rule else one for one in project.datasets)
    return replace(project, datasets=tuple(datasets))


def _without_deleted(dataset: DataSet) -> DataSet:
    table = dataset.table
    if not len(table.deleted):
        return dataset
    columns = tuple(_emptied(column, table.deleted) for column in table.columns)
    table = replace(table, columns=columns).without_rows(table.deleted)
    return replace(dataset, table=table, source=_unquoted(dataset))


def _emptied(column: Column, rows: Ids) -> Column:
    loaded, text = column.loaded, column.loaded_text
    if len(inside := rows[rows < len(loaded)]):
        if column.kind != "text":
            loaded = loaded.copy()
            loaded[inside] = np.nan
        if text is not None:
            text = text.clone().scatter(inside, None)
    entered, moved = column.entered.without(rows), column.moved.without(rows)
    return replace(column, loaded=loaded, loaded_text=text, entered=entered, moved=moved)


def without_deleted_quotes(project: Project) -> Project:
    """In the notes of the current data set."""
    return project.changed(source=_unquoted(project.dataset))


def _unquoted(dataset: DataSet) -> Source:
    """A reader's note may quote a line, or a cell as in "'v' has 1,200, which was read as 1200".
    Which row a line became is not kept, so every line is left with its number alone."""
    table, notes = dataset.table, []
    for note in dataset.source.notes:
        note = _QUOTED_LINE.sub(r"\1)", note)
        for column in table.columns:
            start, name, rest = note.partition(f"'{column.heading}' ")
            if rest:
                gone = column.loaded[table.deleted[table.deleted < len(column.loaded)]]
                note = start + name + _NUMBER.sub(partial(_unless_among, gone), rest)
        notes.append(note)
    return replace(dataset.source, notes=tuple(notes))


def _unless_among(values: Floats, number: re.Match[str]) -> str:
    """Only digits are compared, since a sign, a decimal mark or a unit may have been read in."""
    with np.errstate(all="ignore"):
        decades = np.log10(abs(values)) - np.log10(float(re.sub(r"\D", "", number[0])))
        return "…" if (abs(decades - decades.round()) < 1e-12).any() else number[0]


def with_sources(project: Project, change: Callable[[Source], Source]) -> Project:
    datasets = (replace(one, source=change(one.source)) for one in project.datasets)
    return replace(project, datasets=tuple(datasets))


def relative_to(project_file: Path, source: Source) -> Source:
    """With the paths that lead to its files from the project's folder."""
    folder = destination(project_file).parent

    def relative(path: Path) -> Path:
        as_named, past_links = (
            (path, project_file.parent),
            (destination(path.parent) / path.name, folder),
        )
        for end, start in (as_named, past_links):
            with suppress(ValueError):  # No relative path leads to another drive.
                way = Path(os.path.relpath(end, start))
                if destination(folder / way) == destination(path):
                    return way
        return Path(path.name)

    return _with_paths(source, relative)


def located_from(project_file: Path, source: Source) -> Source:
    """With full paths again."""
    folder = destination(project_file).parent
    return _with_paths(
        source, lambda path: path if path.is_absolute() else Path(os.path.normpath(folder / path))
    )


def _with_paths(source: Source, change: Callable[[Path], Path]) -> Source:
    path = change(source.path) if source.path else None
    return replace(source, path=path, origins=tuple(map(change, source.origins)))
