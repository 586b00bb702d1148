"""One array for each column of a long file, filled as its blocks are parsed."""

from __future__ import annotations

import numpy as np
import polars as pl

from regress_gui.table.rows import Floats


class Store:
    """Left with polars until the end, every value would be held twice, and its allocator
    keeps what is freed. Room that is never written to costs no memory.
    """

    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._arrays: dict[int, Floats] = {}

    def moved_in(self, frame: pl.DataFrame, start: int) -> pl.DataFrame:
        """The same frame, with its columns of numbers as views from row `start` of the arrays."""
        if start + frame.height > self._rows:
            return frame
        columns = frame.get_columns()
        for place, cells in enumerate(columns):
            if cells.dtype == pl.Float64 and cells.count():
                if place not in self._arrays:
                    self._arrays[place] = np.empty(self._rows)
                part = self._arrays[place][start : start + len(cells)]
                np.concatenate([chunk.to_numpy() for chunk in cells.get_chunks()], out=part)
                columns[place] = pl.Series(cells.name, part)
        return pl.DataFrame(columns)

    def room(self, place: int, rows: int) -> Floats:
        """Where to put a finished column. Values only ever move up, so the views stay valid."""
        array = self._arrays.pop(place, None)
        return np.empty(rows) if array is None or rows > len(array) else array[:rows]
