"""Columns end to end."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regress_gui.errors import InputError
from regress_gui.table.column import Column, Layer
from regress_gui.table.rows import Ids, Rows, as_ids, count, locate

if TYPE_CHECKING:
    import polars as pl


def joined(name: str, parts: Sequence[tuple[Column | None, Rows]]) -> Column:
    """Rows of several columns end to end. None stands for a column that a part lacks."""
    present = [column for column, _ in parts if column]
    first, blank = present[0], Column(name)
    whole = [(part or blank, rows) for part, rows in parts]
    if first.formula:
        return Column(
            name, unit=first.unit, formula=first.formula, binding=first.binding, id=first.id
        ).excluding_as_in(whole)
    present = [column for column in present if len(column.loaded) + len(column.entered)] or present
    like = next((column for column in present if column.unit), present[0])
    for other in present:
        if other.kind != like.kind or other.unit not in ("", like.unit):
            kinds = (f"{column.label}, a {column.kind}" for column in (like, other))
            raise InputError(
                f"{' and '.join(kinds)}, cannot be stacked: they differ in kind or unit."
            )
    worded = any(one.loaded_text is not None or one.entered.text for one in present)
    values, moved, start = [], Layer(), 0
    for column, rows in whole:
        shift = column.origin - like.origin
        values.append(column.measured(rows) + shift if shift else column.measured(rows))
        if len(places := locate(column.moved.rows, rows)[0]):
            own = as_ids(rows)[places]
            texts = zip((start + places).tolist(), own.tolist(), strict=True)
            words = {new: column.moved.text[old] for new, old in texts if old in column.moved.text}
            moved = moved.under(Layer(start + places, column.values(own) + shift, words))
        start += count(rows)
    return Column(
        name,
        np.concatenate(values),
        _texts(whole) if worded else None,
        like.kind,
        like.unit,
        like.origin,
        moved=moved,
        id=first.id,
    ).excluding_as_in(whole)


def _texts(parts: Sequence[tuple[Column, Rows]]) -> pl.Series | None:
    import polars as pl

    measured = ((replace(part, moved=Layer()), rows) for part, rows in parts)
    text = pl.concat([column.texts(rows) for column, rows in measured])
    return text if text.null_count() < len(text) else None


def labelled(name: str, labels: Sequence[str], index: Ids) -> Column:
    """Each row has the label at its place in `index`, or none for −1."""
    import polars as pl

    text = pl.Series([*labels, None], dtype=pl.String).gather(index)
    return Column(name, np.broadcast_to(np.nan, len(text)), text, "text")
