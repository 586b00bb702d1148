"""Regress: least-squares fitting. `fit` is the Python interface; it does not import Qt."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from regress_gui.version import __version__ as __version__

if TYPE_CHECKING:
    from regress_gui.api import InputError, Result, compare, fit, fit_files, render, save

__all__ = ["InputError", "Result", "compare", "fit", "fit_files", "render", "save"]


def __getattr__(name: str) -> Any:
    # Deferred, so that the command line can start without numpy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from regress_gui import api

    return getattr(api, name)
