"""The columns that have one value in each group of rows."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from regress_gui.formula.evaluation import Values
from regress_gui.table.column import Column
from regress_gui.table.joining import joined
from regress_gui.table.rows import Ids
from regress_gui.table.table import Table


def constant_columns(
    table: Table, columns: Iterable[Column], rows: Ids, groups: Ids, wanted: Ids
) -> list[Column]:
    """Each with a cell for each `wanted` group. `groups` has one number for each of the `rows`.
    Empty cells do not count, since a value is often written only in a group's first row."""
    found, every = [], slice(0, table.size)
    count = int(max(groups.max(initial=0), wanted.max(initial=0))) + 1
    for column in columns:
        if column.kind == "text":
            values = column.texts(every).rank("dense").cast(float).to_numpy()
        else:
            values = Values(table, every).column(column.name)
        values = np.append(values, np.nan)  # For a group that has none.
        filled = ~np.isnan(values[rows])
        chosen = np.full(count, table.size)
        chosen[groups[filled]] = rows[filled]
        if filled.any() and (values[rows] == values[chosen[groups]])[filled].all():
            if column.formula:
                column = Column(column.name, values, unit=column.unit, id=column.id)
            found.append(joined(column.name, [(column, chosen[wanted])]))
    return found
