"""What a table seems to hold: several curves, by headings of one pattern or labels that repeat;
and errors, by their column's name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import product, takewhile

import numpy as np

from regress_gui.formula.evaluation import Values
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids
from regress_gui.table.table import Table, without_unit

_SAMPLE = 2_000
_MOST_EXAMINED = 30
_LEAST_REPEATS = 3
_NUMBER = re.compile(r"[-+−]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_QUANTITY = re.compile(_NUMBER.pattern + r"\s*[pnuµμmk]?")
_PATTERNS: tuple[Callable[[str], str], ...] = (
    lambda name: _QUANTITY.sub("#", name),  # 500 nM, 2 uM
    lambda name: re.sub(r"^[A-Z]{1,2}\d{1,2}$", "#", name),  # The wells of a plate.
    lambda name: re.sub(r"(?<=[ _-])[A-Z]$", "#", without_unit(name)),  # Channel A
)
_ERROR = (
    r"(?:±|\+/?-|σ|sigma|err(?:ors?)?|unc(?:ert(?:aint(?:y|ies))?)?|sd|sem?"
    r"|st(?:d|andard)?[ ._]*(?:dev(?:iation)?|err(?:or)?)?(?<!st)(?<!standard))"
)


def error_column(
    table: Table, name: str, any_name: bool = True, besides: Sequence[str] = ()
) -> Column | None:
    """The column that is named as the error of another: dT, u(T), T_err or ± T. With `any_name`
    a bare "uncertainty" will do too."""
    stem, gap = re.escape(without_unit(name)), r"[ ._(]*"
    patterns = [
        rf"(?:[dΔδ∆]|(?i:delta){gap}|u[_(]|(?i:{_ERROR})(?: of| in)?{gap}){stem}\)?"
        rf"|{stem}{gap}(?i:{_ERROR})\)?",
        *[rf"(?i:{_ERROR})\.?"] * any_name,
    ]
    after = table.names.index(name) if name in table else 0
    near = table.columns[after : after + _MOST_EXAMINED] + table.columns[:after][:_MOST_EXAMINED]
    for pattern, column in product(patterns if name else (), near):
        named = any(re.fullmatch(pattern, n) for n in (column.name, without_unit(column.name)))
        if named and column.kind == "number" and column.name not in (name, *besides):
            values = Values(table, slice(0, min(table.size, _SAMPLE))).column(column.name)
            if (values > 0).any() and not (values < 0).any():
                return column
    return None


def siblings(columns: Sequence[Column], x: str, y: str) -> list[str]:
    """The most of these columns whose names differ from y's only by a number or a letter. There
    are none if x is named so too, as among the predictors x1, x2 and x3."""
    families = (
        [c.name for c in columns if pattern(c.name) == pattern(y)]
        for pattern in _PATTERNS
        if pattern(x) != pattern(y)
    )
    names = max(families, key=len, default=[])
    return names if len(names) > 1 else []


def common_heading(names: Sequence[str]) -> str:
    """The words that these names start with, or else the first of them."""
    alike = takewhile(lambda words: len(set(words)) == 1, zip(*map(str.split, names), strict=False))
    return " ".join(words[0] for words in alike) or names[0]


def grouping_columns(table: Table) -> list[Column]:
    """Those of labels or of whole numbers in which each value comes several times; labels first."""
    # The first rows may all be of one group, and spaced rows may each be of another.
    first = np.arange(min(table.size, _SAMPLE))
    spaced = np.linspace(0, table.size - 1, len(first)).astype(np.int64)
    examined = (c for c in table.columns[:_MOST_EXAMINED] if c.kind != "time" and not c.formula)
    found = [c for c in examined if _repeats(c, first) or _repeats(c, spaced)]
    return sorted(found, key=lambda column: column.kind != "text")


def _repeats(column: Column, rows: Ids) -> bool:
    if column.kind == "text":
        labels = column.texts(rows).drop_nulls()
        return 1 < labels.n_unique() <= len(labels) / _LEAST_REPEATS
    values = column.values(rows)
    values = values[np.isfinite(values)]
    whole = bool((values == np.round(values)).all())
    return whole and 1 < len(np.unique(values)) <= len(values) / _LEAST_REPEATS
