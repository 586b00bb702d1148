"""Checking values from outside, such as a file's or a script's, against a type."""

from __future__ import annotations

from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def converted(value: object, kind: type[T], strict: bool = True) -> T:
    """Raises TypeError or ValueError where `value` does not have the shape of `kind`. Records
    of different classes are matched by their fields. Unless `strict`, 3.0 is an int."""
    import msgspec  # On first use: fitting a plain table needs none of it.

    plain = msgspec.to_builtins(value, enc_hook=_plain)
    return msgspec.convert(plain, kind, strict=strict, dec_hook=lambda kind, item: kind(item))


def _plain(value: Any) -> Any:
    """Of what JSON has no type for."""
    if isinstance(value, Path):
        return value.as_posix()
    if hasattr(value, "tolist"):  # An array, or one of numpy's scalars.
        return value.tolist()
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, str):
        return str(value)
    return dict(value) if hasattr(value, "keys") else list(value)
