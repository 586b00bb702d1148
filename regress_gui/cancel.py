"""How long work reports its progress and learns that it is no longer wanted."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[float], None] | None] = ContextVar("listener", default=None)
"""Set by whoever runs the work in the background. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    pass


def progress(fraction: float) -> None:
    """NaN stands for an unknown fraction."""
    if report := listener.get():
        report(fraction)
