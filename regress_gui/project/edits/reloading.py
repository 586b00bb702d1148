"""Reading the source file again, keeping the model and whatever can be tied to its row."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from regress_gui.errors import counted
from regress_gui.project.project import Edit, Project, Source
from regress_gui.series.usage import name_rows
from regress_gui.table.column import Column, Layer
from regress_gui.table.rows import Ids, among, row_set
from regress_gui.table.table import ROW_SETS, Table


def reload(fresh: Project) -> Edit:
    def apply(project: Project) -> Project:
        old, new = project.table, fresh.table
        pairs = {
            name: column
            for column in old.columns
            if len(column.loaded) and (name := column.loaded_as or column.name) in new
        }
        emptied = _emptied(old)
        matched = [(column, new[name]) for name, column in pairs.items()]
        places = _places(old, matched, new.size, emptied)

        def carried(layer: Layer, shift: float = 0) -> Layer:
            kept = layer.select(places[layer.rows] >= 0)
            order = places[kept.rows].argsort()
            text = {int(places[row]): words for row, words in kept.text.items()}
            return Layer(places[kept.rows][order], kept.values[order] + shift, text)

        def merged(before: Column, now: Column) -> Column:
            shift = before.origin - now.origin
            return replace(
                now,
                id=before.id,
                name=before.name,
                loaded_as=before.loaded_as,
                unit=before.unit or now.unit,
                missing=tuple({*before.missing, *now.missing}),
                entered=carried(before.entered, shift),
                moved=carried(before.moved, shift),
            )

        columns = [merged(pairs[c.name], c) if c.name in pairs else c for c in new.columns]
        names = {column.name for column in columns}
        columns += [merged(c, c) for c in old.columns if not len(c.loaded) and c.name not in names]
        found = {name: places[getattr(old, name)] for name in ROW_SETS}
        sets: dict[str, Any] = {name: row_set(ids[ids >= 0]) for name, ids in found.items()}
        reasons = {int(places[row]): why for row, why in old.reasons.items() if places[row] >= 0}
        size = max(new.size, int(places.max(initial=-1)) + 1)
        table = Table.of(columns)
        table = replace(table, size=size, clock=old.clock or table.clock, reasons=reasons, **sets)
        touched = row_set(
            old.deleted, old.excluded, old.moved(), *(c.entered.rows for c in old.columns)
        )
        notes = list(fresh.source.notes)
        if lost := int(np.count_nonzero(places[touched] < 0)):
            notes.append(
                f"{counted(lost, 'row')} that you had excluded, deleted or edited could not be "
                "found again in the file, so that was cleared. Undo brings the old table back."
            )
        guessed = row_set(places[emptied][places[emptied] >= 0])
        if len(guessed) and not _only_grown(project.source, fresh.source):
            notes.append(
                f"The file has changed, and a project keeps no cells of deleted rows. Going by "
                f"the rows around them, these stay deleted: {name_rows(guessed)}."
            )
        if project.source.reshaped:
            notes.append("Stacking and averaging are not repeated. Undo brings the old table back.")
        return project.changed(table=table, source=replace(fresh.source, notes=tuple(notes)))

    return Edit("Reload", apply)


def _only_grown(before: Source, now: Source) -> bool:
    return bool(now.path and before.fingerprint.begins(now.path))


def _emptied(table: Table) -> Ids:
    """The loaded rows that were deleted and have no cells left, as in a project that was saved."""
    rows = table.deleted[table.deleted < max(len(column.loaded) for column in table.columns)]
    for column in table.columns:
        bare = Column("", column.loaded, column.loaded_text)
        rows = rows[np.isnan(bare.values(rows)) & ~bare.has_text(rows)]
    return rows


def _places(old: Table, pairs: list[tuple[Column, Column]], size: int, emptied: Ids) -> Ids:
    """For each old row its new id, or −1. A row is known by its cells, never by its position,
    unless the file has only grown at its end or the row has been `emptied`."""
    import polars as pl

    loaded = max((len(column.loaded) for column in old.columns), default=0)
    places = np.full(old.size, -1)
    places[loaded:] = size + np.arange(old.size - loaded)
    if not pairs:
        return places

    def keys(side: int, rows: int) -> pl.Series:
        cells = []
        for pair in pairs:
            column = pair[side]
            bare = Column("", column.loaded, column.loaded_text)
            values = bare.values(slice(0, rows))
            if column.kind == "time":
                values = (values + (column.origin - pair[0].origin)).round(6)
            cells += [pl.Series(values), bare.texts(slice(0, rows))]
        return pl.DataFrame({str(k): series for k, series in enumerate(cells)}).hash_rows()

    before, now = keys(0, loaded), keys(1, size)
    kept = np.delete(np.arange(loaded), emptied)
    if size >= loaded and before.gather(kept).equals(now.gather(kept)):
        places[:loaded] = np.arange(loaded)
        return places
    once = [np.flatnonzero(side.is_unique().to_numpy()) for side in (before, now)]
    _, olds, news = np.intersect1d(
        before.to_numpy()[once[0]], now.to_numpy()[once[1]], assume_unique=True, return_indices=True
    )
    places[once[0][olds]] = once[1][news]
    if len(emptied) and len(kept):
        places[emptied] = _between(places[kept], kept, emptied, size)
    return places


def _between(found: Ids, kept: Ids, emptied: Ids, size: int) -> Ids:
    """New ids, or −1, for rows without cells, from where the `kept` ones were `found`."""
    free = np.delete(np.arange(size), found[found >= 0])
    if len(free) == len(emptied) and (found >= 0).all():  # Nothing else is left, in any order.
        return free
    # A row moves as far as its neighbours have. One that is missing or was not found has no say.
    shifts = np.pad(np.where(found >= 0, found - kept, np.nan), 1, constant_values=np.nan)
    following = kept.searchsorted(emptied)
    above, below = shifts[following], shifts[following + 1]
    least, most = np.fmin(above, below), np.fmax(above, below)
    places = np.where(least == most, emptied + least, -1).astype(np.int64)
    return np.where(among(free, places), places, -1)
