"""Carrying what the user did to a table over to other cells: those of a file that is read again,
of another file like it, or of a derived data set that is made again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regress_gui.errors import InputError
from regress_gui.formula.binding import gone, with_bound_columns
from regress_gui.table.column import Column, Layer
from regress_gui.table.rows import Ids, row_set
from regress_gui.table.table import Table, unique_names


def carried(old: Table, new: Table, pairs: Mapping[int, Column], places: Ids) -> Table:
    """`new` with the ids, names, units, replicates, codes, changes and exclusions of `old`.

    `pairs` gives the old column that each new one continues, by the new one's id. The other old
    columns are the user's own, and stay. `places` gives each old row's new id, or −1.
    """
    ids = {key: before.id for key, before in pairs.items()}
    columns = [
        _merged(pairs[now.id], now, places) if now.id in pairs else now
        for now in (column.reading(ids) for column in new.columns)
    ]
    continued = set(ids.values())
    for place, own in enumerate(old.columns):
        if own.id not in continued:
            entered, moved = (_placed(layer, places) for layer in (own.entered, own.moved))
            bare = replace(own.including(own.excluded), entered=entered, moved=moved)
            columns.insert(place, bare.excluding_like(own, places))
    found = {name: places[getattr(old, name)] for name in ("deleted", "added")}
    sets: dict[str, Any] = {
        name: row_set(getattr(new, name), rows[rows >= 0]) for name, rows in found.items()
    }
    table = replace(
        new.excluding_like(old, places),
        columns=_named_apart(_in_order(columns, old), old),
        size=max(new.size, int(places.max(initial=-1)) + 1),
        **sets,
    )
    for column in table.columns:
        if lacking := gone(column.binding, table):
            raise InputError(
                f"{column.name} is computed from {min(lacking.values())}, which is gone."
            )
    return with_bound_columns(table)


def _placed(layer: Layer, places: Ids, shift: float = 0) -> Layer:
    kept = layer.select(places[layer.rows] >= 0)
    order = np.argsort(places[kept.rows])
    text = {int(places[row]): words for row, words in kept.text.items()}
    return Layer(places[kept.rows][order], kept.values[order] + shift, text)


def _merged(before: Column, now: Column, places: Ids) -> Column:
    shift = before.origin - now.origin
    merged = replace(
        now.excluding_like(before, places),
        id=before.id,
        missing=tuple(sorted({*before.missing, *now.missing})),
        entered=now.entered.under(_placed(before.entered, places, shift)),
        moved=now.moved.under(_placed(before.moved, places, shift)),
    )
    if before.loaded_over is not None:
        merged = merged.placed_under(before.over)
    if before.name != before.heading:
        merged = merged.renamed(before.name)
    return merged if unit_changed(before, now) else merged.with_unit(before.unit or now.unit)


def unit_changed(before: Column, now: Column) -> bool:
    """Whether the cells come with another unit than they did. One that was typed is no change."""
    return now.unit not in ("", before.unit if before.loaded_unit is None else before.loaded_unit)


def _in_order(columns: list[Column], old: Table) -> list[Column]:
    """Replicates keep their order among themselves, since the first stands for them all."""
    places = {column.id: place for place, column in enumerate(old.columns)}
    ranked = sorted(columns, key=lambda column: places.get(column.id, len(places)))
    under = {over: iter(own) for over, own in Table(tuple(ranked), 0).under.items()}
    return [next(under[column.over]) if column.over else column for column in columns]


def _named_apart(columns: list[Column], old: Table) -> tuple[Column, ...]:
    """A name stays with the column that had it, and a newcomer takes another."""
    ranked = sorted(columns, key=lambda c: c.name not in old or old[c.name].id != c.id)
    names = dict(zip(ranked, unique_names(column.name for column in ranked), strict=True))
    return tuple(column.renamed(names[column]) for column in columns)
