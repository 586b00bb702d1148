"""A project's method, applied to another file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from regress_gui.errors import InputError
from regress_gui.formula.names import formula_of
from regress_gui.project.opening import open_path, specified, split_options
from regress_gui.project.project import Project
from regress_gui.project.storage import archive
from regress_gui.table.table import Table


def load_template(path: Path) -> Project:
    return as_template(archive.load(path))


def as_template(project: Project) -> Project:
    if project.source.reshaped:
        raise InputError(
            "This table was stacked or averaged, which cannot be repeated on other files. "
            "Set up the fit on one file as it is read."
        )
    return project.bound()


def open_like(path: Path, template: Project, options: Mapping[str, Any]) -> Project:
    """The file under the template's import settings, columns and fits, and then the options.
    Whatever the template says about single rows stays behind."""
    reading, settings = split_options(options)
    given = reading.given()
    fresh = open_path(path, replace(template.source.options, **given))
    table = _table_like(template.table, fresh.table)
    view = replace(template.view, window=())
    return specified(
        replace(template.changed(table=table, source=fresh.source), view=view).bound(), settings
    )


def _table_like(old: Table, new: Table) -> Table:
    known = {c.loaded_as or c.name: c for c in old.columns if not c.formula}
    taken = {c.name for c in old.columns if c.formula or c.loaded_as in new}
    columns = [
        replace(
            column,
            id=before.id,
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
        if set(formula_of(old, column).columns()) <= {c.name for c in columns}
    ]:
        columns += ready
        waiting = [column for column in waiting if column not in ready]
    # Each file's times count from its own start, in the template's unit: slopes stay comparable.
    clock = replace(new.clock, unit=old.clock.unit) if new.clock and old.clock else new.clock
    return replace(new, columns=tuple(columns), clock=clock)
