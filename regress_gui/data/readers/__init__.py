"""Files and pasted text as tables. The libraries that parse them are imported on first use."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from regress_gui.data.errors import InputError
from regress_gui.data.readers.options import GUESS, AmbiguityError, Progress, Reading, ReadOptions

if TYPE_CHECKING:
    from regress_gui.data.rows import Floats

__all__ = [
    "SUFFIXES",
    "AmbiguityError",
    "ReadOptions",
    "Reading",
    "parse_cells",
    "preview",
    "read_file",
    "read_text",
]

SUFFIXES = (".csv", ".tsv", ".txt", ".dat")


def read_file(
    path: Path, options: ReadOptions = GUESS, progress: Progress | None = None
) -> Reading:
    try:
        return read_text(path.read_text(errors="replace"), options)
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {error.strerror}.") from error


def read_text(text: str, options: ReadOptions = GUESS) -> Reading:
    import numpy as np
    import polars as pl

    from regress_gui.data.column import Column
    from regress_gui.data.table import Table

    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
    if not lines:
        raise InputError("There is no table in it.")
    separator = next((mark for mark in "\t;," if mark in lines[-1]), None)
    rows = [line.split(separator) for line in lines]
    names = rows.pop(0) if np.isnan(parse_cells(rows[0])).all() else []
    columns = []
    for place in range(max(map(len, [names, *rows]))):
        cells = [row[place] if place < len(row) else "" for row in rows]
        values = parse_cells(cells)
        name = names[place] if place < len(names) else ""
        if cells and np.isnan(values).all():
            columns.append(Column(name, values, pl.Series(cells), "text"))
        else:
            columns.append(Column(name, values))
    return Reading(Table.of(columns), options)


def preview(source: Path | str, options: ReadOptions = GUESS, lines: int = 200) -> list[str]:
    text = source if isinstance(source, str) else source.read_text(errors="replace")
    return text.splitlines()[:lines]


def parse_cells(cells: Sequence[str], decimal: str | None = None) -> Floats:
    import polars as pl

    texts = pl.Series(cells, dtype=pl.String).str.strip_chars()
    return texts.cast(pl.Float64, strict=False).to_numpy()
