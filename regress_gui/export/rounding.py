"""A value rounded to its uncertainty."""

from __future__ import annotations

import math


def rounded_together(value: float, error: float) -> tuple[str, str]:
    """The error to two significant digits, and the value to the same decimal place."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return _compact(f"{value:.8g}"), "0" if error == 0 else "–"
    last = int(f"{error:.1e}".partition("e")[2]) - 1
    first = int(f"{value:e}".partition("e")[2]) if value else last
    if first - last > 15:
        return _compact(f"{value:.15g}"), _compact(f"{error:.1e}")
    if -7 < last < 4 and first < 9:
        value_text, error_text = (
            f"{round(part, -last) + 0.0:.{max(-last, 0)}f}" for part in (value, error)
        )
        return value_text, error_text
    return _compact(f"{value:.{max(first - last, 0)}e}"), _compact(f"{error:.1e}")


def _compact(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else text
