"""Sets of row ids. A row's id is its place in the table as loaded, and never changes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Ids: TypeAlias = NDArray[np.int64]
Rows: TypeAlias = "slice | Ids"
"""Rows to read: a run with both ends given, which copies nothing, or ids in any order."""

NO_ROWS: Ids = np.empty(0, np.int64)
CHUNK = 32_768
"""Rows handled at a time: temporaries of this size stay in the processor's cache."""


def count(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def as_ids(rows: Rows) -> Ids:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def runs(total: int, size: int = CHUNK) -> Iterator[slice]:
    for start in range(0, total, size):
        yield slice(start, min(start + size, total))


def in_runs(ids: Ids, size: int = CHUNK) -> Iterator[Ids]:
    return (ids[run] for run in runs(len(ids), size))


def flagged(flags: Flags, size: int = CHUNK) -> Iterator[Rows]:
    """The flagged rows, a chunk at a time."""
    for run in runs(len(flags), size):
        if flags[run].all():
            yield run
        elif len(ids := np.flatnonzero(flags[run])):
            yield ids + run.start


def row_set(*parts: ArrayLike) -> Ids:
    """The sorted union of some ids."""
    ids = np.concatenate([np.asarray(part, np.int64).ravel() for part in parts])
    ids.sort(kind="stable")  # Parts usually arrive sorted, which this sort exploits.
    return ids[np.diff(ids, prepend=-1) > 0]


def locate(members: Ids, rows: Rows) -> tuple[Ids, Ids]:
    """Where the sorted `members` occur in `rows`: places in `rows`, and places in `members`."""
    if not len(members):
        return NO_ROWS, NO_ROWS
    if isinstance(rows, slice):
        first, last = members.searchsorted((rows.start, rows.stop))
        return members[first:last] - rows.start, np.arange(first, last)
    places = np.minimum(members.searchsorted(rows), len(members) - 1)
    found = np.flatnonzero(members[places] == rows)
    return found, places[found]


def among(members: Ids, rows: Rows) -> Flags:
    """For each of `rows`, whether it is one of the sorted `members`."""
    flags = np.zeros(count(rows), bool)
    flags[locate(members, rows)[0]] = True
    return flags


def without(members: Ids, others: Ids) -> Ids:
    """`members` less the sorted `others`."""
    return members[~among(others, members)]
