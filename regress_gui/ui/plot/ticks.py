"""Where an axis has its ticks, and what they say."""

from __future__ import annotations

import math
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtGui import QFontMetrics

from regress_gui.formula.expression import number_text
from regress_gui.formula.notation import mantissa_and_exponent
from regress_gui.plotting.scene import Scale
from regress_gui.table.clock import Clock, time_text
from regress_gui.ui.widgets.cells import brief

_DATES = -5e10, 2e11
"""Seconds since 1970 that a calendar can show."""


@dataclass(frozen=True)
class Ticks:
    labelled: list[tuple[float, str]]
    minor: list[float]
    suffix: str = ""
    """For the axis title: the offset that was taken out of the labels."""


def number_ticks(scale: Scale, spacing: float) -> Ticks:
    """`spacing` is the least number of pixels between labels."""
    most = max(5.0, scale.pixels / spacing)
    if scale.log and scale.high - scale.low > 0.9:
        return _decades(scale, most)
    low, high = scale.at(0), scale.at(scale.pixels)
    if not 0 < high - low < math.inf:
        return Ticks([], [])
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(decade * k for k in (1, 2, 5, 10) if decade * k * most >= high - low)
    offset = 0.0
    if max(abs(low), abs(high)) > 2e5 * step:  # Otherwise every label would read 1.7e+09.
        unit = 10.0 ** math.ceil(math.log10(high - low))
        offset = float(f"{math.floor(high / unit) * unit:.15g}")
    first, last = math.ceil((low - offset) / step), math.floor((high - offset) / step)
    place = math.log10 if scale.log else float
    labelled = [(place(offset + k * step), _label(k * step, step)) for k in range(first, last + 1)]
    suffix = f" {'−' if offset > 0 else '+'} {number_text(abs(offset))}" if offset else ""
    return Ticks(labelled, [], suffix)


def with_zero(ticks: Ticks, zero: float) -> Ticks:
    """On a logarithmic axis. The ticks just above it go, since the axis is broken there."""
    place = math.log10(zero)
    labelled = [tick for tick in ticks.labelled if tick[0] > place + 0.4]
    return Ticks([(place, "0"), *labelled], [at for at in ticks.minor if at > place + 0.4])


def _label(value: float, step: float) -> str:
    if not value or 1e-4 <= step < 2e5:
        return f"{value:.{max(0, -math.floor(math.log10(step))) if value else 0}f}"
    mantissa, exponent = mantissa_and_exponent(f"{value:.6e}")
    return f"{mantissa.rstrip('0').rstrip('.')}e{exponent}"


def _decades(scale: Scale, most: float) -> Ticks:
    span = scale.high - scale.low
    stride = math.ceil(span / most)
    named = (1, 2, 5) if span * 3 <= most or span < 2 else (1,)
    labelled, minor = [], []
    for power in range(math.floor(scale.low), math.ceil(scale.high)):
        for digit in range(1, 10 if stride == 1 else 2):
            place = power + math.log10(digit)
            if digit in named and power % stride == 0:
                labelled.append((place, brief(float(f"{digit}e{power}"))))
            else:
                minor.append(place)
    return Ticks(labelled, minor)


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
