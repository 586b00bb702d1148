"""Edits of points. In a wide table a point is one cell, and only all of a row's are that row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from regress_gui.errors import InputError
from regress_gui.fitting.listing import Listing
from regress_gui.project import edits
from regress_gui.project.project import Edit, Project
from regress_gui.project.rules import StackedSets
from regress_gui.table.rows import Ids, row_set, without
from regress_gui.table.table import Table


def is_wide(listing: Listing) -> bool:
    """Whether a row has other points too, if perhaps only in another fit."""
    return len(set(listing.table.layers)) > 1 or bool(listing.asked.series.more_y)


def rows_of(listing: Listing | None, points: Ids) -> Ids:
    """Sorted. Where no curves could be listed, points are rows."""
    return row_set(listing.rows(points)) if listing and listing.table.layers else points


def cells_of(listing: Listing | None, points: Ids) -> dict[str, Ids]:
    """Their rows by y column; empty if they are whole rows."""
    if not (listing and len(points) and is_wide(listing)):
        return {}
    return {name or listing.table.layers[0]: rows for name, rows in listing.cells(points).items()}


def carried(points: Ids, old: Listing | None, new: Listing | None, source: Table) -> Ids:
    """The ids that they have after an edit, which left the table as `source`."""

    def left(rows: Ids) -> Ids:
        return without(rows[rows < source.size], source.deleted)

    if not (new and new.table.layers and len(points)):
        return left(rows_of(old, points))
    cells = cells_of(old, points)
    found = [new.points(left(rows), name) for name, rows in cells.items()]
    return row_set(*found) if found else row_set(new.points(left(rows_of(old, points))))


def parts(listing: Listing | None, points: Ids) -> tuple[Ids, dict[str, Ids]]:
    """The rows, and the cells in them unless those are whole rows."""
    rows, cells = rows_of(listing, points), cells_of(listing, points)
    if not listing or listing.asked.series.omitted:  # Another fit may have cells in these rows.
        return rows, cells
    whole = sum(map(len, cells.values())) == len(rows) * len(set(listing.table.layers))
    return rows, {} if whole else cells


def exclude(listing: Listing | None, points: Ids, reason: str = "") -> Edit:
    rows, cells = parts(listing, row_set(points))
    return edits.exclude_cells(cells, reason) if cells else edits.exclude(rows, reason)


def include(listing: Listing | None, points: Ids) -> Edit:
    rows, cells = parts(listing, points)
    return edits.include_cells(cells) if cells else edits.include(rows)


def delete(listing: Listing | None, points: Ids) -> Edit:
    """Cells are emptied, and whole rows removed."""
    rows, cells = parts(listing, points)
    if not cells:
        return edits.delete_rows(rows)
    return edits.together(
        "Delete Points", *(edits.clear_cells("", r, [n]) for n, r in cells.items())
    )


def revert(listing: Listing | None, points: Ids) -> Edit:
    """The other points of their rows stay where they are."""
    rows, cells = parts(listing, points)
    if not (listing and cells):
        return edits.revert(rows)
    layers = set(listing.table.layers)

    def change(table: Table) -> Table:
        own = {name: rows for name in table.names if name not in layers} | cells
        moved = (column for column in table.columns if len(column.moved) and column.name in own)
        return table.with_columns(replace(c, moved=c.moved.without(own[c.name])) for c in moved)

    return edits.table_edit("Revert Points", change)


def movable(project: Project) -> bool:
    """Whether its points can be moved: in its own table, or in the files that it stacks."""
    return project.is_plain_stack or not project.dataset.rule


def move(project: Project, row: int, values: Mapping[str, float | str]) -> Edit:
    if project.is_plain_stack:
        return Edit("Move Point", partial(_moved_in_source, row, values), changes_data=True)
    return edits.move_point(row, values)


def _moved_in_source(row: int, values: Mapping[str, float | str], project: Project) -> Project:
    stack, rule = project.table, project.dataset.rule
    assert isinstance(rule, StackedSets)
    ((key, (own,)),) = project.origins(np.array([row])).items()
    source, place, cells = project.by_id[key], rule.sources.index(key), {}
    table = source.table
    for name, value in values.items():
        stacked = stack[name]
        link = next((ids for ids in rule.columns if stacked.id in ids), None)
        if not link or not (column := table.by_id.get(link[place])):
            raise InputError(f"{source.name} has no column {name} to change.")
        shift = stacked.origin - column.origin
        cells[column.name] = value if isinstance(value, str) else value + shift
    return project.with_dataset(replace(source, table=edits.moved(table, int(own), cells)))
