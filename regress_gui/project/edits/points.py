"""Edits of points. In a wide table a point is one cell, and only all of a row's are that row."""

from __future__ import annotations

from dataclasses import replace

from regress_gui.fitting.listing import Listing
from regress_gui.project import edits
from regress_gui.project.project import Edit
from regress_gui.table.rows import NO_ROWS, Ids, row_set
from regress_gui.table.table import Table


def _parts(listing: Listing | None, points: Ids) -> tuple[Ids, dict[str, Ids]]:
    """The rows, and the cells in them unless those are whole rows. With no listing, points are
    rows."""
    cells = listing.cells(points) if listing else {"": points}
    rows = row_set(NO_ROWS, *cells.values())
    if "" in cells or not listing:
        return rows, {}
    whole = sum(map(len, cells.values())) == len(rows) * len(set(listing.table.layers))
    return rows, {} if whole else cells


def exclude(listing: Listing | None, points: Ids, reason: str = "") -> Edit:
    rows, cells = _parts(listing, row_set(points))
    return edits.exclude_cells(cells, reason) if cells else edits.exclude(rows, reason)


def include(listing: Listing | None, points: Ids) -> Edit:
    rows, cells = _parts(listing, points)
    return edits.include_cells(cells) if cells else edits.include(rows)


def delete(listing: Listing | None, points: Ids) -> Edit:
    """Cells are emptied, and whole rows removed."""
    rows, cells = _parts(listing, points)
    if not cells:
        return edits.delete_rows(rows)
    return edits.together(
        "Delete Points", *(edits.clear_cells("", r, [n]) for n, r in cells.items())
    )


def revert(listing: Listing | None, points: Ids) -> Edit:
    """The other points of their rows stay where they are."""
    rows, cells = _parts(listing, points)
    if not (listing and cells):
        return edits.revert(rows)
    layers = set(listing.table.layers)

    def change(table: Table) -> Table:
        own = {name: rows for name in table.names if name not in layers} | cells
        moved = (column for column in table.columns if len(column.moved) and column.name in own)
        return table.with_columns(replace(c, moved=c.moved.without(own[c.name])) for c in moved)

    return edits.table_edit("Revert Points", change)
