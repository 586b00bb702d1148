"""Dates and times as numbers."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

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


def time_text(origin: int, seconds: float = 0.0) -> str:
    """ISO 8601, without the parts that are zero."""
    try:
        moment = EPOCH + timedelta(seconds=origin) + timedelta(seconds=seconds)
    except OverflowError:
        return "out of range"
    text = moment.isoformat(" ")
    return text.rstrip("0") if moment.microsecond else text.removesuffix(" 00:00:00")


def parse_time(text: str, origin: int) -> float | None:
    """Seconds since `origin` of an ISO 8601 date or time, or None if `text` is not one."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return (moment - EPOCH - timedelta(seconds=origin)).total_seconds()
