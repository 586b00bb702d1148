"""Dates and times as numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

DAY = 86_400
UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": DAY,
    "week": 7 * DAY,
    "year": 31_556_952,  # 365.2425 days, which keeps a yearly cycle in step with the calendar.
}
EPOCH = datetime(1970, 1, 1)
NANOSECONDS = 10**9
"""In a second."""


@dataclass(frozen=True)
class Clock:
    """How formulas and fits see a time: as so many `unit`s since `origin`."""

    origin: int
    """Seconds since 1970. Times have no zone; those that came with one are in UTC."""
    unit: str

    @classmethod
    def spanning(cls, first: float, last: float) -> Clock:
        """Midnight before `first`, and a unit in which the span is a readable number."""
        fitting = [unit for unit in UNITS if unit != "week" and 5 * UNITS[unit] <= last - first]
        return cls(int(first // DAY) * DAY, fitting[-1] if fitting else "second")

    @property
    def seconds(self) -> int:
        return UNITS[self.unit]

    def __str__(self) -> str:
        return f"{self.unit}s since {time_text(self.origin)}"


def split_seconds(seconds: Any) -> tuple[Any, Any]:
    """Whole seconds and nanoseconds, without the digits past microseconds that a double of this
    size does not hold."""
    with np.errstate(all="ignore"):
        whole = np.floor(seconds)
        step = 10 ** np.clip(np.ceil(np.log10(2 * NANOSECONDS * np.spacing(abs(seconds)))), 0, 3)
        nanoseconds = np.rint((seconds - whole) * NANOSECONDS / step) * step
        carried = nanoseconds == NANOSECONDS
        return whole + carried, np.where(carried, 0, nanoseconds)


def time_text(origin: int, seconds: float = 0.0) -> str:
    """ISO 8601, without the parts that are zero."""
    whole, nanoseconds = split_seconds(seconds)
    try:
        text = (EPOCH + timedelta(seconds=origin + int(whole))).isoformat(" ")
    except (OverflowError, ValueError):
        return "out of range"
    if nanoseconds:
        return f"{text}.{int(nanoseconds):09}".rstrip("0")
    return text.removesuffix(" 00:00:00")


def since_1970(moment: date | str) -> int | None:
    """Nanoseconds, of a date, a time or its ISO 8601 text; None if the text is not one."""
    finer = getattr(moment, "nanosecond", 0)  # pandas keeps them beside the microseconds.
    if isinstance(moment, str):
        if digits := re.search(r"[.,][0-9]{6}([0-9]{1,3})", moment):
            finer = int(digits[1].ljust(3, "0"))
        try:
            moment = datetime.fromisoformat(moment.strip())
        except ValueError:
            return None
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    elapsed = moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)
    return elapsed // timedelta(microseconds=1) * 1000 + int(finer)


def parse_time(text: str, origin: int) -> float | None:
    """Seconds since `origin` of an ISO 8601 date or time, or None if `text` is not one."""
    moment = since_1970(text)
    return None if moment is None else (moment - origin * NANOSECONDS) / NANOSECONDS
