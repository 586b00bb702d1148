"""A project's method, applied to another file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from regress_gui.errors import InputError, listed
from regress_gui.formula.names import Names
from regress_gui.project.document import Document
from regress_gui.project.opening import open_path, specified, split_options
from regress_gui.project.storage import archive
from regress_gui.readers.options import GUESS
from regress_gui.series.axes import columns_in
from regress_gui.series.specification import differences
from regress_gui.table.table import Table


def load_template(path: Path) -> Document:
    return as_template(archive.load(path))


def as_template(document: Document) -> Document:
    if document.source.reshaped:
        raise InputError(
            "This table was stacked or averaged, which cannot be repeated on other files. "
            "Set up the fit on one file as it is read."
        )
    return document.pinned()


def open_like(path: Path, template: Document, options: Mapping[str, Any]) -> Document:
    """The file under the template's import settings, columns and fits, and then the options.
    Whatever the template says about single rows stays behind."""
    reading, settings = split_options(options)
    given = differences(reading, GUESS)
    fresh = open_path(path, replace(template.source.options, **given))
    table = _table_like(template.table, fresh.table)
    for letter in {"x", "y"} - settings.keys():
        # Were it left to the fit, a missing column called x or y would be guessed.
        for name in columns_in(template.table, getattr(template.specification, letter)):
            if name not in table:
                raise InputError(
                    f"There is no column {template.table[name].loaded_as or name}. "
                    f"The columns are {listed(fresh.table.names, 12)}."
                )
    view = replace(template.view, window=())
    return specified(replace(template, table=table, source=fresh.source, view=view), settings)


def _table_like(old: Table, new: Table) -> Table:
    known = {c.loaded_as or c.name: c for c in old.columns if not c.formula}
    taken = {c.name for c in old.columns if c.formula or c.loaded_as in new}
    columns = [
        replace(
            column,
            name=before.name,
            loaded_as=before.loaded_as,
            unit=column.unit or before.unit,
            missing=tuple(sorted({*before.missing, *column.missing})),
        )
        if (before := known.get(column.name))
        else column
        for column in new.columns
        if column.name in known or column.name not in taken
    ]
    waiting = [column for column in old.columns if column.formula]
    while ready := [
        column
        for column in waiting
        if set(Names(old).formula(column.formula).columns()) <= {c.name for c in columns}
    ]:
        columns += ready
        waiting = [column for column in waiting if column not in ready]
    # Each file's times count from its own start, in the template's unit: slopes stay comparable.
    clock = replace(new.clock, unit=old.clock.unit) if new.clock and old.clock else new.clock
    return replace(new, columns=tuple(columns), clock=clock)
