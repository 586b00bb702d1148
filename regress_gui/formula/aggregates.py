"""One number from many values, for each of several bins at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from regress_gui.table.rows import Floats, Ids


def reduced(name: str, values: Floats, bins: Ids, count: int) -> Floats:
    """For each of `count` bins, of the values in it. NaN for one that has too few."""
    if count > 1:
        values = values[bins.argsort(kind="stable")]
    sizes, results = np.bincount(bins, minlength=count), np.full(count, np.nan)
    starts = sizes.cumsum() - sizes
    # Bins of one size are the rows of one matrix.
    for size in np.unique(sizes[sizes > (name == "sd")]):
        alike = np.flatnonzero(sizes == size)
        rows = values[starts[alike, None] + np.arange(size)] if count > 1 else values[None]
        with np.errstate(all="ignore"):
            results[alike] = AGGREGATES[name](rows)
    return np.where(np.isinf(results), np.nan, results)


AGGREGATES: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda rows: rows.mean(axis=1),
    "median": lambda rows: np.median(rows, axis=1),
    "sd": lambda rows: rows.std(axis=1, ddof=1),
    "sum": lambda rows: rows.sum(axis=1),
    "count": lambda rows: np.full(len(rows), float(rows.shape[1])),
    **dict.fromkeys(("least", "min"), lambda rows: rows.min(axis=1)),
    **dict.fromkeys(("greatest", "max"), lambda rows: rows.max(axis=1)),
}
"""With two values, min and max compare them row by row instead."""
