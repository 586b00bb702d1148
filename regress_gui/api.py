"""Fitting from Python."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from regress_gui.data.arrays import table_from
from regress_gui.data.errors import InputError
from regress_gui.data.formula.syntax import tokens
from regress_gui.data.readers import ReadOptions
from regress_gui.document.document import Document
from regress_gui.document.opening import open_with, split_options
from regress_gui.model.analyses.sheet import Sheet
from regress_gui.model.fitting import fit_table
from regress_gui.model.result import Result
from regress_gui.model.specification import Specification

__all__ = ["InputError", "Result", "compare", "fit"]


def fit(data: Any, **options: Any) -> Result:
    """Fit `data`: a mapping of names to arrays, a DataFrame, or the path of a table or project.

    The keywords are the options of `regress-gui fit`, with underscores for hyphens:

    >>> fit({"t": [1, 2, 3], "v": [2, 4, 6]}, x="t", y="v", basis="poly(x, 1)").coefficients
    array([0., 2.])

    Bad input raises `InputError`, a `ValueError` whose message names the cause.
    """
    if isinstance(data, str | os.PathLike):
        document = open_with(Path(data), options)
    else:
        reading, settings = split_options(options)
        if reading != ReadOptions():
            raise InputError("Settings for reading a file do not apply to data in memory.")
        specification = Specification().updated(settings)
        document = Document.of(table_from(data, _mentioned(specification)), None, specification)
    return fit_table(document.table, document.specification)


def compare(**results: Result) -> Sheet:
    """Results of the same data side by side, with an F-test for those that are nested."""
    from regress_gui.model.analyses import comparison

    return comparison.compare(results)


def _mentioned(specification: Specification) -> Callable[[str], bool]:
    """A test for the columns that the fit can read, so that others need not be converted."""
    texts = specification.formulas().values()
    words = {*texts, *(token.word for text in texts for token in tokens(text))}
    axes = (specification.x, specification.y)
    guessed = specification.show or any(
        not axis or axis.isdigit() or (axis != letter and letter in (t.word for t in tokens(axis)))
        for letter, axis in zip("xy", axes, strict=True)
    )
    return lambda name: bool(guessed) or name in words or " ".join(name.split()) in words
