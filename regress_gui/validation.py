"""Checking values from outside, such as a file's or a script's, against a type."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def converted(value: object, kind: type[T], strict: bool = True) -> T:
    """Raises TypeError or ValueError where `value` does not have the shape of `kind`. Records
    of different classes are matched by their fields. Unless `strict`, 3.0 is an int."""
    import msgspec  # On first use: fitting a plain table needs none of it.

    plain = msgspec.to_builtins(value, str_keys=True, enc_hook=_plain)
    return msgspec.convert(plain, kind, strict=strict, dec_hook=lambda kind, item: kind(item))


def _plain(value: Any) -> Any:
    """Of what msgspec does not know: paths, and the scalars and arrays of numpy and pandas."""
    if isinstance(value, Path):
        return value.as_posix()
    if isinstance(value, str | date | np.datetime64):
        return str(value)
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, Real):
        return float(value)
    return dict(value) if isinstance(value, Mapping) else list(value)
