"""Which columns are replicates, going by their names."""

from __future__ import annotations

import re
from itertools import groupby

from regress_gui.table.column import Column
from regress_gui.table.table import Table, without_unit

MARK = r"(?:(?i:replicate|repeat|rep|trial|run|r)\.?[ _]?|#)"
_NUMBERED = re.compile(rf"(.*?[^-_ .=])(?:[-_ .]+{MARK}?|(?i:rep)[ _]?)(\d{{1,3}})")
_NO_NAME = re.compile(r"column|[-+\d.,]*")


def numbered_replicates(table: Table) -> dict[str, tuple[Column, ...]]:
    """Unmarked runs of columns such as 'A 1', 'A 2' or 'A', 'A.1', by their stems. They may as
    well be channels or doses, so they are only offered."""
    found: dict[str, tuple[Column, ...]] = {}
    for (stem, _), members in groupby(table.columns, _stem_and_unit):
        run = tuple(members)
        if len(run) < 2 or _NO_NAME.fullmatch(stem) or stem in found or stem in table.under:
            continue
        first, *rest = (_stem_and_number(column.name)[1] for column in run)
        counts = rest == list(range(2, len(run) + 1)) and first in (None, 1)
        # pandas numbers repeated names from the second.
        if counts or (first is None and rest == list(range(1, len(run)))):
            found[stem] = run
    return found


def _stem_and_unit(column: Column) -> tuple[str, str]:
    if column.over or column.kind != "number":
        return "", ""
    stem, in_name = _stem_and_number(column.name)[0], without_unit(column.name)
    if _NUMBERED.fullmatch(in_name):
        stem += column.name.removeprefix(in_name)
    return stem, column.unit


def _stem_and_number(name: str) -> tuple[str, int | None]:
    match = _NUMBERED.fullmatch(without_unit(name))
    return (match[1], int(match[2])) if match else (name, None)
