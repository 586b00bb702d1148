"""From a place on the plot back to cells, where x or y may be a formula of them."""

from __future__ import annotations

import math

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.formula.evaluation import Values
from regress_gui.formula.names import sources
from regress_gui.series.axes import Axes, Axis
from regress_gui.table.column import Column
from regress_gui.table.table import Table


def handle(table: Table, axes: Axes, axis: Axis) -> str:
    """The one column that moving a point along `axis` changes. The error says why there is none."""
    names = sources(table, axis.expression)
    if axis is axes.y and len(names) > 1:  # In y/x, x is settled by the other axis.
        x_sources = sources(table, axes.x.expression)
        names = tuple(name for name in names if name not in x_sources) or names
    if len(names) == 1 and table[names[0]].kind != "text":
        return names[0]
    reason = f"is computed from {listed(names)}" if names else "is no column"
    raise InputError(
        f"{axis.name} {reason}, so there is no one cell to change. Edit the table instead."
    )


def cell_for(table: Table, row: int | None, axis: Axis, name: str, target: float) -> float:
    """The value of the column `name` that puts the row, or a new one, at `target` on the axis.

    It is found by Newton's method from the row's present value; NaN if there is none nearby.
    """
    column, clock = table[name], table.clock
    if axis.column == name:
        if column.kind == "time" and clock:
            return round(target * clock.seconds + (clock.origin - column.origin), 6)
        return target
    if row is None:
        rows = np.arange(0, table.size, max(1, table.size // 1000))
        distances = np.abs(Values(table, rows).of(axis.expression) - target)
        if np.isnan(distances).all():
            return math.nan
        row = int(rows[np.nanargmin(distances)])
    pair = np.full(2, row)
    fixed = {n: table[n].values(pair) for n in sources(table, axis.expression)}

    def misses(value: float) -> tuple[float, float]:
        """How far the axis is from the target there, and its slope."""
        step = 1e-7 * abs(value) or 1e-7
        cells = {**fixed, name: np.array([value, value + step])}
        columns = tuple(
            Column(c.name, cells[c.name], kind=c.kind, origin=c.origin) if c.name in cells else c
            for c in table.columns
        )
        trial = Table(columns, 2, clock=clock).standing_for(table)
        here, there = Values(trial, slice(0, 2)).of(axis.expression).tolist()
        return here - target, (there - here) / step

    value = float(fixed[name][0])
    miss, slope = misses(value)
    close = 1e-9 * abs(miss) + 4e-16 * abs(target)
    share = 1.0
    for _ in range(100):
        if abs(miss) <= close or not slope:
            break
        trial = value - share * miss / slope
        if abs((found := misses(trial))[0]) < abs(miss):
            value, (miss, slope), share = trial, found, 1.0
        else:
            share /= 2
    return value if abs(miss) <= 1e3 * close else math.nan
