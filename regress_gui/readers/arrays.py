"""A table from what Python programs hold: a mapping of arrays, a DataFrame, a record array."""

from __future__ import annotations

import copy
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.readers.cells import labels
from regress_gui.readers.structure.replicates import table_with_replicates
from regress_gui.table.clock import DAY, NANOSECONDS, Clock, since_1970
from regress_gui.table.column import Column
from regress_gui.table.table import Table

_MOST_CELLS_COPIED = 1_000_000


def _keys(data: Any) -> list[Any]:
    if names := getattr(getattr(data, "dtype", None), "names", None):
        return list(names)
    if not hasattr(data, "columns") and not hasattr(data, "keys"):
        raise InputError(
            f'The data must be a path, a DataFrame or a mapping such as {{"x": x, "y": y}}, '
            f"not {type(data).__name__}."
        )
    return list(data.columns if hasattr(data, "columns") else data.keys())


def table_from(data: Any, like: Table | None = None) -> Table:
    """The columns are copied, out of reach of the caller's changes. Whether cells that look like
    numbers are labels is decided by the column of the same name in `like`, if there is one."""
    keys = _keys(data)
    if len(set(keys)) == len(keys):
        given = list(_aligned({key: data[key] for key in keys}).values())
    elif hasattr(data, "iloc"):
        given = [data.iloc[:, place] for place in range(len(keys))]
    else:
        raise InputError(f"More than one column is called {Counter(keys).most_common(1)[0][0]}.")
    is_text = {column.name: column.kind == "text" for column in like.columns} if like else {}
    named = zip(map(str, keys), given, strict=True)
    columns = [_column(name, cells, is_text.get(name)) for name, cells in named]
    return table_with_replicates(_of_one_length(columns))


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The columns that a fit needs of a table that may be very wide. The others are converted
    only when `whole` is asked for."""

    table: Table
    """With the other columns empty."""
    _data: Any
    _read: Mapping[Any, Any]

    @classmethod
    def of(cls, data: Any, wanted: Callable[[str], bool], timed: bool) -> Excerpt:
        """`timed` if a formula may need the table's clock, even with no time among the wanted."""
        keys = _keys(data)
        if len(set(keys)) < len(keys):
            return cls(table_from(data), None, {})
        given = _aligned({key: data[key] for key in keys if wanted(str(key))})
        columns = _of_one_length([_column(str(key), cells) for key, cells in given.items()])
        read = dict(zip(given, columns, strict=True))
        table = Table.of([read.get(key) or Column(str(key)) for key in keys])
        if len(read) == len(keys):
            return cls(table, None, {})
        if timed or table.clock:
            table = replace(table, clock=_clock(data, keys, read) or table.clock)
        return cls(table, _snapshot(data, given), given)

    @cached_property
    def whole(self) -> Table:
        """Without what cannot be a column of this table, such as an array of another length."""
        if self._data is None:
            return self.table
        columns = []
        for key, column in zip(_keys(self._data), self.table.columns, strict=True):
            if key in self._read:
                columns.append(column)
                continue
            with suppress(ValueError):
                other = _column(column.name, _aligned({**self._read, key: self._data[key]})[key])
                if len(other.loaded) == self.table.size:
                    columns.append(other)
        return replace(self.table, columns=tuple(columns))


def _snapshot(data: Any, read: Mapping[Any, Any]) -> Any:
    """pandas and polars copy on write, at no cost now. Many long arrays are only referred to."""
    if not isinstance(data, Mapping):
        return data if getattr(data, "nbytes", 0) > 8 * _MOST_CELLS_COPIED else copy.copy(data)
    kept = dict(data)
    others = {k: c for k, c in kept.items() if k not in read and isinstance(c, list | np.ndarray)}
    size = sum(len(c) if isinstance(c, list) else c.size for c in others.values())
    series = {k: c for k, c in kept.items() if hasattr(c, "to_frame")}
    copied = series | others if size <= _MOST_CELLS_COPIED else series
    return kept | {key: copy.copy(cells) for key, cells in copied.items()}


def _clock(data: Any, keys: list[Any], read: Mapping[Any, Column]) -> Clock | None:
    """That of the first column of times, as in a file, whether or not the fit reads it."""
    for key in keys:
        with suppress(ValueError):
            column = read.get(key)
            if not column and _may_be_times(cells := data[key]):
                column = _column("", cells)
            if column and column.kind == "time" and not np.isnan(column.loaded).all():
                return Table.of([column]).clock
    return None


def _may_be_times(cells: Any) -> bool:
    """By the type, or else by the first cells, so that no long column of text is converted."""
    if not isinstance(cells, Iterable) or getattr(cells, "ndim", 1) == 0:
        return False
    dtype = getattr(cells, "dtype", None)
    if re.search("float|int", type(dtype).__name__.lower()):
        return False
    head = _column("", np.fromiter(islice(cells, 100), object))
    return head.kind == "time" or (head.loaded_text is None and bool(np.isnan(head.loaded).all()))


def _aligned(given: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """pandas Series are paired by their labels, and the rows take the order of the first."""
    indexes = {key: c.index for key, c in given.items() if hasattr(c, "iloc")}
    first, index = next(iter(indexes.items()), (None, None))
    for key, other in indexes.items():
        if other.equals(index):
            continue
        assert index is not None
        if len(indexes) < len(given):
            bare = next(key for key in given if key not in indexes)
            cause = f"are in different orders, and {bare} has no index"
        elif not (index.is_unique and other.is_unique):
            cause = "differ, and have repeated labels"
        elif len(index) != len(other) or not index.isin(other).all():
            cause = "have different labels"
        else:
            given = {**given, key: given[key].reindex(index)}
            continue
        raise InputError(
            f"The indexes of {first} and {key} {cause}, so their rows cannot be paired. "
            "Join them in one DataFrame, or pass .to_numpy() to pair them by position."
        )
    return given


def _of_one_length(columns: list[Column]) -> list[Column]:
    if len({len(column.loaded) for column in columns}) > 1:
        lengths = [f"{column.name} has {len(column.loaded):,}" for column in columns]
        raise InputError(f"The columns differ in length: {listed(lengths)}.")
    return columns


def _column(name: str, data: Any, as_text: bool | None = None) -> Column:
    """With `as_text` None, the cells decide."""
    # Without this type, pandas gives times in a zone as objects, one by one.
    zoned = data.dtype.base if getattr(getattr(data, "dtype", None), "tz", None) else None
    cells = np.atleast_1d(np.asarray(data, zoned))
    if cells.shape[1:] == (1,):
        cells = cells[:, 0]
    if cells.ndim > 1:
        raise InputError(f"The column {name} has the shape {cells.shape}; it must be flat.")
    masked = np.ma.getmaskarray(data).ravel() if isinstance(data, np.ma.MaskedArray) else None
    kind = cells.dtype.kind
    if kind == "c":
        raise InputError(f"The column {name} holds complex numbers.")
    if as_text is not False and _has_long_integers(name, data, cells):
        # numpy rounds them to doubles if one is missing.
        cells, kind = np.array(list(data), object).ravel() if kind == "f" else cells, "O"
    if kind in "OUST" or (as_text and kind in "iu"):
        items = cells.astype(str).tolist() if kind == "S" else cells.tolist()
        for row in () if masked is None else np.flatnonzero(masked):
            items[row] = None
        return _from_objects(name, items, as_text)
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


def _has_long_integers(name: str, data: Any, cells: Any) -> bool:
    """Whether the column may be ids with more digits than a double holds."""
    kind = cells.dtype.kind
    if kind not in "iuf" or (kind == "f" and isinstance(data, np.ndarray)):
        return False
    if "float" in type(getattr(data, "dtype", None)).__name__.lower():
        return False
    if cells.min(initial=0) > -labels.EXACT and cells.max(initial=0) < labels.EXACT:
        return False
    long = np.flatnonzero((cells >= labels.EXACT) | (cells <= -labels.EXACT))[: labels.GLANCE]
    long = long[np.isfinite(cells[long])]
    return bool(len(long)) and labels.may_be_labels(name, [str(int(c)) for c in cells[long]])


def _from_objects(name: str, items: list[Any], as_text: bool | None) -> Column:
    if any(isinstance(item, date | np.datetime64) for item in items):
        return _times(name, list(map(_moment, items)))
    values = np.full(len(items), np.nan)
    texts: list[str | None] = [None] * len(items)
    for row, item in enumerate(items):
        try:
            values[row] = float(item)
        except (TypeError, ValueError, OverflowError):
            texts[row] = None if item is None else str(item).strip() or None
            texts[row] = None if texts[row] in ("<NA>", "NaT") else texts[row]
    worded, numbers = len(texts) - texts.count(None), np.flatnonzero(~np.isnan(values)).tolist()
    if worded and not numbers and not as_text:
        dated = all(re.match(r"\d{4}-\d\d-\d\d", text) for text in texts if text)
        moments = [text and since_1970(text) for text in texts] if dated else []
        if len(moments) - moments.count(None) == worded:
            return _times(name, moments)
    if worded >= max(len(numbers), 1):
        as_text = True
    elif as_text is None:
        as_text = _are_labels(name, items, numbers)
    if not worded and not as_text:
        return Column(name, values)
    import polars as pl

    if not as_text:
        return Column(name, values, pl.Series(texts, dtype=pl.String))
    for row in numbers:
        texts[row] = str(items[row]).strip()
    return Column(name, np.full(len(items), np.nan), pl.Series(texts, dtype=pl.String), "text")


def _are_labels(name: str, items: list[Any], rows: list[int]) -> bool:
    first = [str(items[row]).strip() for row in rows[: labels.GLANCE]]
    return labels.may_be_labels(name, first) and labels.are_labels(
        name, Counter(str(items[row]).strip() for row in rows)
    )


def _moment(item: Any) -> int | None:
    if not isinstance(item, date | np.datetime64) or item != item:  # NaT is unequal to itself.
        return None
    return since_1970(item if isinstance(item, date) else str(item))


def _times(name: str, moments: list[Any]) -> Column:
    """From nanoseconds since 1970, or None."""
    origin = min((m for m in moments if m is not None), default=0) // (DAY * NANOSECONDS) * DAY
    seconds = [np.nan if m is None else (m - origin * NANOSECONDS) / NANOSECONDS for m in moments]
    return Column(name, np.array(seconds), kind="time", origin=origin)
