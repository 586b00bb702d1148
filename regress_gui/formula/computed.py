"""A computed column as plain cells, for a table in which its formula would mean something else."""

from __future__ import annotations

import numpy as np

from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import column as column_expression
from regress_gui.formula.names import excluded_in, has_aggregate, sources
from regress_gui.table.column import Column, Layer
from regress_gui.table.table import Table


def with_cells(table: Table, column: Column) -> Column:
    """With the values that it has in its own table."""
    if not column.formula:
        return column
    every = slice(0, table.size)
    now = Values(table, every).column(column.name)
    moved = table.moved(sources(table, column_expression(column.name)))
    return Column(
        column.name,
        Values(table.as_measured(), every).column(column.name) if len(moved) else now,
        unit=column.unit,
        loaded_as=column.loaded_as,
        moved=Layer(moved, now[moved]),
        over=column.over,
        excluded=np.flatnonzero(excluded_in(table, [column.name], every)),
        reasons=column.reasons,
        id=column.id,
    )


def without_aggregates(table: Table) -> Table:
    """For stacking, after which an aggregate would run over other rows."""
    columns = [with_cells(table, c) for c in table.columns if has_aggregate(c.formula)]
    return table.with_columns(columns) if columns else table
