"""One number from many values, for each of several bins at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Floats, Ids

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Lookup:
    """An aggregate's number for each value of a variable, or its one number."""

    aggregate: Expression
    variable: Expression | None
    labels: Any
    """The variable's values: texts, or rising numbers."""
    values: Floats

    def of_texts(self, texts: pl.Series) -> Floats:
        """By bisection, since a hash table of many labels would be built for each chunk."""
        labels, values = self._alphabetical
        places = labels.search_sorted(texts.fill_null("")).clip(0, len(labels) - 1)
        found = (labels.gather(places) == texts).fill_null(False)
        return np.where(found.to_numpy(), values[places.to_numpy()], np.nan)

    @cached_property
    def _alphabetical(self) -> tuple[pl.Series, Floats]:
        import polars as pl

        order = (labels := pl.Series(self.labels)).arg_sort()
        return labels.gather(order), self.values[order.to_numpy()]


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
