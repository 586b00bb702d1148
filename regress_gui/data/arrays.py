"""A table from what Python programs hold: a mapping of arrays, a DataFrame, a record array."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any

import numpy as np

from regress_gui.data.clock import DAY, parse_time
from regress_gui.data.column import Column
from regress_gui.data.errors import InputError, listed
from regress_gui.data.table import Table


def _keys(data: Any) -> list[Any]:
    if names := getattr(getattr(data, "dtype", None), "names", None):
        return list(names)
    if hasattr(data, "columns"):
        return list(data.columns)
    if hasattr(data, "keys"):
        return list(data.keys())
    raise InputError(
        f'The data must be a path, a DataFrame or a mapping such as {{"x": x, "y": y}}, '
        f"not {type(data).__name__}."
    )


def table_from(data: Any, wanted: Callable[[str], bool] = lambda name: True) -> Table:
    """Wanted columns are copied, out of reach of the caller's changes. Others are left empty."""
    keys = _keys(data)
    if repeated := [key for key, count in Counter(keys).items() if count > 1]:
        raise InputError(f"More than one column is called {repeated[0]}.")
    read = {key: _column(str(key), data[key]) for key in keys if wanted(str(key))}
    if len({len(column.loaded) for column in read.values()}) > 1:
        lengths = [f"{column.name} has {len(column.loaded):,}" for column in read.values()]
        raise InputError(f"The columns differ in length: {listed(lengths)}.")
    return Table.of([read.get(key) or Column(str(key)) for key in keys])


def _column(name: str, data: Any) -> Column:
    cells = np.atleast_1d(np.asarray(data))
    if cells.shape[1:] == (1,):
        cells = cells[:, 0]
    if cells.ndim > 1:
        raise InputError(f"The column {name} has the shape {cells.shape}; it must be flat.")
    masked = np.ma.getmaskarray(data).ravel() if isinstance(data, np.ma.MaskedArray) else None
    kind = cells.dtype.kind
    if kind == "c":
        raise InputError(f"The column {name} holds complex numbers.")
    if kind in "OUST":
        items = cells.astype(str).tolist() if kind == "S" else cells.tolist()
        for row in () if masked is None else np.flatnonzero(masked):
            items[row] = None
        return _from_objects(name, items)
    origin = 0
    if kind == "M":
        known = cells[~np.isnat(cells)]
        midnight = known.min().astype("M8[D]") if len(known) else np.datetime64(0, "D")
        origin = int(midnight.astype(np.int64)) * DAY
        cells = cells - midnight
    values = cells / np.timedelta64(1, "s") if kind in "Mm" else cells.astype(np.float64)
    if masked is not None:
        values[masked] = np.nan
    unit = "s" if kind == "m" else ""
    return Column(name, values, kind="time" if kind == "M" else "number", unit=unit, origin=origin)


def _from_objects(name: str, items: list[Any]) -> Column:
    if any(isinstance(item, date) for item in items):
        return _column(name, np.array([_moment(item) for item in items], "M8[us]"))
    values = np.full(len(items), np.nan)
    texts: list[str | None] = [None] * len(items)
    for row, item in enumerate(items):
        try:
            values[row] = float(item)
        except (TypeError, ValueError, OverflowError):
            texts[row] = None if item is None else str(item).strip() or None
            texts[row] = None if texts[row] in ("<NA>", "NaT") else texts[row]
    worded = len(texts) - texts.count(None)
    if not worded:
        return Column(name, values)
    if (
        all(
            re.match(r"\d{4}-\d\d-\d\d", text) and parse_time(text, 0) is not None
            for text in texts
            if text
        )
        and np.isnan(values).all()
    ):
        return _from_objects(name, [text and datetime.fromisoformat(text) for text in texts])
    import polars as pl

    if worded < np.count_nonzero(~np.isnan(values)):
        return Column(name, values, pl.Series(texts, dtype=pl.String))
    for row in np.flatnonzero(~np.isnan(values)).tolist():
        texts[row] = str(items[row])
    return Column(name, np.full(len(items), np.nan), pl.Series(texts, dtype=pl.String), "text")


def _moment(item: Any) -> date | None:
    if not isinstance(item, date) or item != item:  # pandas' NaT is a date unequal to itself.
        return None
    if isinstance(item, datetime) and item.tzinfo:
        return item.astimezone(UTC).replace(tzinfo=None)
    return item
