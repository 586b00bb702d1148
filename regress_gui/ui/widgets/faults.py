"""Keeping an unexpected exception from ending the program."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)


def surviving(kind: Class) -> Class:
    """For a class whose methods Qt calls.

    Python 3.11 builds an exception object only once something catches it, and PySide crashes on
    one that reaches it unbuilt. Caught here first, it goes on to be shown and logged.
    """
    for name, method in list(vars(kind).items()):
        if isfunction(method) and not name.startswith("_") and hasattr(kind.__mro__[1], name):
            setattr(kind, name, _catching(method))
    return kind


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def caught(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:
            raise

    return caught
