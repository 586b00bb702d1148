"""Fitting from Python."""

from __future__ import annotations

import os
from dataclasses import fields
from pathlib import Path
from typing import Any

from regress_gui.data.arrays import table_from
from regress_gui.data.errors import InputError, nearest
from regress_gui.data.formula.syntax import tokens
from regress_gui.data.readers import ReadOptions
from regress_gui.document.document import Document
from regress_gui.document.opening import open_path
from regress_gui.model.fitting import fit_table
from regress_gui.model.result import Result
from regress_gui.model.specification import Specification

__all__ = ["InputError", "Result", "fit"]

_READING = {field.name for field in fields(ReadOptions)}
_FITTING = {field.name for field in fields(Specification)}


def fit(data: Any, **options: Any) -> Result:
    """Fit `data`: a mapping of names to arrays, a DataFrame, or the path of a table or project.

    The keywords are the options of `regress-gui fit`, with underscores for hyphens:

    >>> fit({"t": [1, 2, 3], "v": [2, 4, 6]}, x="t", y="v", basis="poly(x, 1)").coefficients
    array([0., 2.])

    Bad input raises `InputError`, a `ValueError` whose message names the cause.
    """
    document = prepare(data, options)
    return fit_table(document.table, document.specification)


def prepare(data: Any, options: dict[str, Any]) -> Document:
    """The document that `data` holds, with the options in place of its own settings."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - _READING - _FITTING:
        close = nearest(name, _READING | _FITTING)
        raise TypeError(
            f"fit() has no keyword {name}." + (f" Did you mean {close}?" if close else "")
        )
    settings = {name: value for name, value in given.items() if name in _FITTING}
    if isinstance(data, str | os.PathLike):
        reading: dict[str, Any] = {name: given[name] for name in given.keys() & _READING}
        for name in reading.keys() & {"missing", "breaks"}:
            values = reading[name] if isinstance(reading[name], list | tuple) else [reading[name]]
            reading[name] = tuple(map(str if name == "missing" else int, values))
        document = open_path(Path(data), ReadOptions(**reading))
        return document.with_specification(document.specification.updated(settings))
    if unused := sorted(given.keys() & _READING):
        raise InputError(f"{unused[0]} applies to files only.")
    specification = Specification().updated(settings)
    return Document.of(table_from(data, _mentioned(specification)), specification=specification)


def _mentioned(specification: Specification) -> Any:
    """A test for the columns that the fit can read, so that others need not be converted."""
    texts = specification.formulas()
    words = {*texts, *(token.word for text in texts for token in tokens(text))}
    axes = (specification.x, specification.y)
    guessed = any(
        not axis or axis.isdigit() or (axis != letter and letter in (t.word for t in tokens(axis)))
        for letter, axis in zip("xy", axes, strict=True)
    )
    return lambda name: guessed or name in words or " ".join(name.split()) in words
