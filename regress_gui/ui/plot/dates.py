"""The ticks of an axis of times."""

from __future__ import annotations

import math

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from regress_gui.plotting.scene import Scale
from regress_gui.plotting.ticks import Ticks, number_ticks
from regress_gui.table.clock import Clock, time_text

_DATES = -5e10, 2e11
"""Seconds since 1970 that a calendar can show."""


class DateTicks:
    """pyqtgraph's calendar ticks, for an axis in the units of a clock."""

    def __init__(self, metrics: QFontMetrics) -> None:
        self._axis = pg.DateAxisItem(utcOffset=0)
        self._axis.fontMetrics = metrics

    def __call__(self, scale: Scale, clock: Clock) -> Ticks:
        low, high = (clock.origin + end * clock.seconds for end in (scale.low, scale.high))
        if not (_DATES[0] < low and high < _DATES[1] and high - low > 0.005):
            return number_ticks(scale, 90)
        labelled: dict[float, str] = {}
        for spacing, values in self._axis.tickValues(low, high, scale.pixels * 0.7):
            for value, text in zip(values, self._axis.tickStrings(values, 1, spacing), strict=True):
                labelled.setdefault((value - clock.origin) / clock.seconds, text)
        # Ticks of hours or days do not say which day or year it is.
        start = time_text(math.floor(low))[:10]
        return Ticks(list(labelled.items()), [], f", from {start}" if high - low < 5e7 else "")
