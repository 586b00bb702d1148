"""A first guess at the period of a cycle in the data."""

from __future__ import annotations

import numpy as np

from regress_gui.fitting.equation import round_number
from regress_gui.fitting.periodogram import periodogram
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import number_text
from regress_gui.series.axes import Axes
from regress_gui.table.clock import UNITS
from regress_gui.table.rows import Floats
from regress_gui.table.table import Table

_MOST_ROWS = 100_000
_PADDING = 16


def sampled(table: Table, axes: Axes) -> tuple[Floats, Floats]:
    """A point for each distinct x, in order."""
    values = Values(table, np.flatnonzero(table.present()[:_MOST_ROWS]))
    x, y = values.of(axes.x.expression), values.of(axes.y.expression)
    known = np.isfinite(x) & np.isfinite(y)
    x, first = np.unique(x[known], return_index=True)
    return x, y[known][first]


def likely_period(table: Table, axes: Axes) -> str:
    """The roundest period within the highest peak of the detrended spectrum, as formula text."""
    x, y = sampled(table, axes)
    if len(x) < 8 or not np.isfinite(span := x[-1] - x[0]):
        return "1"
    grid = np.linspace(0, 1, len(x))
    even = np.interp(grid, (x - x[0]) / span, y)
    even = even / (np.abs(even).max() or 1)
    even -= np.polyval(np.polyfit(grid, even, 2), grid)
    power = periodogram(np.arange(len(x)) / len(x), even, len(x), _PADDING)
    least = 3 * _PADDING // 2  # Less than a cycle and a half is a trend.
    cycles = (least + power[least:].argmax()) / _PADDING * (len(x) - 1) / len(x)
    periods = span / (cycles + np.array([0.12, -0.12]))
    if axes.x.is_time and table.clock:
        # A cycle of the calendar is meant, unless another stands out clearly.
        counts = {
            unit: span * table.clock.seconds / UNITS[unit]
            for unit in ("year", "week", "day", "hour")
        }
        seen = {u: power[round(c * _PADDING)] for u, c in counts.items() if 2 <= c <= len(x) / 2.5}
        if seen:
            unit = max(seen, key=seen.__getitem__)
            if cycles < 8 or abs(cycles - counts[unit]) < 0.5:
                return f'"{unit}"'
    return number_text(round_number(periods))
