"""Where an axis has its ticks, and what they say."""

from __future__ import annotations

import math
from dataclasses import dataclass

from regress_gui.formula.expression import number_text
from regress_gui.formula.notation import mantissa_and_exponent
from regress_gui.plotting.scene import Scale
from regress_gui.table.units import RAISED

_MOST_TICKS = 40
_PLAIN_DECADES = -3.5, 5.5


@dataclass(frozen=True)
class Ticks:
    labelled: list[tuple[float, str]]
    minor: list[float]
    suffix: str = ""
    """For the axis title: the offset that was taken out of the labels."""


def number_ticks(scale: Scale, spacing: float, step: float | None = None) -> Ticks:
    """`spacing` is the least number of pixels between labels. A `step` that was chosen takes its
    place, unless that gives a great many ticks or next to none."""
    most = max(6.0 if scale.log else 5.0, scale.pixels / spacing)
    if scale.log and scale.high - scale.low > 0.9:
        return _decades(scale, most, step)
    low, high = scale.at(0), scale.at(scale.pixels)
    if not 0 < high - low < math.inf:
        return Ticks([], [])
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    if not step or scale.log or not 1 <= (high - low) / step <= _MOST_TICKS:
        step = next(decade * k for k in (1, 2, 5, 10) if decade * k * most >= high - low)
    offset = 0.0
    if max(abs(low), abs(high)) > 2e5 * step:  # Otherwise every label would read 1.7e+09.
        unit = 10.0 ** math.ceil(math.log10(high - low))
        offset = float(f"{math.floor(high / unit) * unit:.15g}")
    # A limit that is a whole number of steps has its tick, whatever the rounding.
    first, last = math.ceil((low - offset) / step - 1e-9), math.floor((high - offset) / step + 1e-9)
    first = max(first, 1) if scale.log and not offset else first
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
        decimals = len(f"{step:.10f}".rstrip("0").partition(".")[2]) if value else 0
        return f"{value:.{decimals}f}".replace("-", "−")
    mantissa, exponent = mantissa_and_exponent(f"{value:.6e}")
    return f"{mantissa.rstrip('0').rstrip('.')}e{exponent}".replace("-", "−")


def in_print(label: str) -> str:
    """2e−9 as 2×10⁻⁹."""
    digits, marked, power = label.partition("e")
    return f"{digits}×10{power.replace('−', '-').translate(RAISED)}" if marked else label


def _decades(scale: Scale, most: float, step: float | None) -> Ticks:
    span = scale.high - scale.low
    stride = math.ceil(span / most)
    named = (1, 2, 5) if span * 4 <= most or span < 2 else (1,)
    if step and 1 <= span / step <= _MOST_TICKS:
        stride, named = math.ceil(step), (1,)
    plain = _PLAIN_DECADES[0] < scale.low and scale.high < _PLAIN_DECADES[1]
    labelled, minor = [], []
    for power in range(math.floor(scale.low), math.floor(scale.high + 1e-9) + 1):
        for digit in range(1, 10 if stride == 1 else 2):
            place = power + math.log10(digit)
            if not scale.low - 1e-9 <= place <= scale.high + 1e-9:
                continue
            if digit in named and power % stride == 0:
                label = f"{digit}e{power}"
                label = f"{float(label):g}" if plain else in_print(label).removeprefix("1×")
                labelled.append((place, label))
            else:
                minor.append(place)
    return Ticks(labelled, minor)
