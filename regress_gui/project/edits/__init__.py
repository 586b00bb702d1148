"""Edits of cells, rows and the fit."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError, counted, listed
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.method import METHODS, PARTICULAR
from regress_gui.formula.names import columns_read
from regress_gui.models import entries
from regress_gui.options import OPTIONS, with_options
from regress_gui.project.derived.made import exclusions
from regress_gui.project.project import Edit, Project
from regress_gui.project.storage.sharing import without_deleted_quotes
from regress_gui.readers.sources import AmbiguityError, parse_cells
from regress_gui.series.axes import two_valued
from regress_gui.table.clock import parse_time
from regress_gui.table.column import Column, Layer
from regress_gui.table.rows import NO_ROWS, Floats, Ids, row_set, without
from regress_gui.table.table import Table


def table_edit(label: str, change: Callable[[Table], Table], changes_data: bool = True) -> Edit:
    def apply(project: Project) -> Project:
        if changes_data:
            project.require_cells()
        return project.with_table(change(project.table))

    return Edit(label, apply, changes_data)


def together(label: str, *steps: Edit) -> Edit:
    """As one step to undo."""

    def apply(project: Project) -> Project:
        for step in steps:
            project = step.change(project)
        return project

    return Edit(label, apply, any(step.changes_data for step in steps))


def change_fit(label: str, change: Callable[[Fit], Fit]) -> Edit:
    def apply(project: Project) -> Project:
        fit = change(project.fit)
        unchanged = (
            fit == project.fit and fit.bound_to(project.table).bindings == project.fit.bindings
        )
        return project if unchanged else project.with_fit(fit)

    return Edit(label, apply)


def specify(label: str, **options: Any) -> Edit:
    return change_fit(label, lambda fit: with_options(fit, **options))


def choose_method(name: str) -> Edit:
    """Settings that the method does not take are dropped."""
    kind = METHODS[name]

    def apply(project: Project) -> Project:
        before = project.fit.series
        dropped = PARTICULAR - kind.options | {"penalty"}
        changes = {option: OPTIONS[option].default for option in dropped}
        if kind.has_link:
            changes |= {
                "sigma": "",
                "y": two_valued(project.table, before.x, before.y) or before.y,
            }
        return project.with_fit(with_options(project.fit, method=name, **changes))

    return Edit(f"Choose {kind.title}", apply)


def _point(row: int, value: float | str) -> Layer:
    if isinstance(value, str):
        return Layer(np.array([row]), np.array([np.nan]), {row: value})
    return Layer(np.array([row]), np.array([value], float))


def moved(table: Table, row: int, values: Mapping[str, float | str]) -> Table:
    for name, value in values.items():
        table = table.with_column(table[name].changed(_point(row, value)))
    return table


def move_point(row: int, values: Mapping[str, float | str]) -> Edit:
    return table_edit("Move Point", lambda table: moved(table, row, values))


def add_point(values: Mapping[str, float | str]) -> Edit:
    def change(table: Table) -> Table:
        row = table.size
        table = replace(table, size=row + 1, added=row_set(table.added, row))
        for name, value in values.items():
            table = table.with_column(table[name].typed(_point(row, value)))
        return table

    return table_edit("Add Point", change)


def grown(table: Table, size: int) -> Table:
    """With empty rows at the end. Under loaded data they count as added; otherwise the user
    is typing in measurements."""
    if size <= table.size:
        return table
    limits.check_table(size, len(table.columns))
    loaded = any(len(column.loaded) for column in table.columns)
    added = row_set(table.added, np.arange(table.size, size)) if loaded else table.added
    return replace(table, size=size, added=added)


def add_row() -> Edit:
    return table_edit("Add Row", lambda table: grown(table, table.size + 1))


def type_cells(label: str, rows: Ids, cells: Mapping[str, Sequence[str]]) -> Edit:
    """Text typed or pasted into `rows` of some columns. New rows and columns are made."""

    def change(table: Table) -> Table:
        table = grown(table, int(rows.max(initial=-1)) + 1)
        for name, texts in cells.items():
            if name not in table:
                table = replace(table, columns=(*table.columns, Column(name)))
            table = table.with_column(_typed(table[name], rows, texts))
        return table

    return table_edit(label, change)


def require_cells(column: Column) -> None:
    if column.formula:
        raise InputError(
            f"{column.name} is computed as {column.formula}, so it has no cells to edit."
        )


_NUMBER = re.compile(r"[-+−]?[\d.,'\s]+([eE][-+−]?\d+)?")


def numbers(texts: Sequence[str], unit: str) -> Floats:
    """Stricter than a file's reader: a letter after a number is a slip unless it is the unit.
    A text such as =27.6/2 is worked out."""
    bare = (text.removesuffix(unit).strip() for text in texts)
    plain = [text if _NUMBER.fullmatch(text) else "" for text in bare]
    try:
        values = parse_cells(plain) if any(plain) else np.full(len(texts), np.nan)
    except AmbiguityError as error:
        text = next((text for text in plain if "," in text), plain[0])
        raise InputError(
            f"“{text}” can be read in two ways. "
            f"Write {text.replace(',', '')} or {text.replace(',', '.')}."
        ) from error
    if sums := {k: text[1:] for k, text in enumerate(texts) if text.startswith("=")}:
        values = values.copy()
        values[list(sums)] = [_worked_out(text, alone=len(texts) == 1) for text in sums.values()]
    return values


def _worked_out(text: str, alone: bool) -> float:
    """To 15 digits, so that 0.1 + 0.2 is 0.3. In a block, what is no sum stays as text."""
    try:
        return float(f"{entries.number(text):.15g}")
    except InputError as error:
        if not alone:
            return np.nan
        raise InputError(
            f"“={text:.40}” cannot be worked out. A cell takes a sum of numbers, such as "
            "=27.6/2; for a formula of columns, press + Formula."
        ) from error


def _typed(column: Column, rows: Ids, texts: Sequence[str]) -> Column:
    require_cells(column)
    texts = [text.strip() for text in texts]
    if column.kind == "number":
        values = numbers(texts, column.unit)
    else:
        times = (
            parse_time(text, column.origin) if column.kind == "time" else None for text in texts
        )
        values = np.array(list(times), float)
    words = {int(rows[k]): texts[k] for k in np.flatnonzero(np.isnan(values)) if texts[k]}
    if words and column.kind != "text":
        if (
            not len(column.loaded) + len(column.entered)
            and np.isnan(values).all()
            and column.name not in "xy"
            and not column.holds_errors
        ):
            column = replace(column, kind="text")
        elif len(texts) == 1:
            wanted = "a number" if column.kind == "number" else "a time such as 2024-03-31 14:05"
            raise InputError(f"“{texts[0]}” is not {wanted}. The cell is unchanged.")
    order = rows.argsort(kind="stable")
    return column.typed(Layer(rows[order], values[order], words))


def clear_cells(label: str, rows: Ids, names: Sequence[str]) -> Edit:
    def change(table: Table) -> Table:
        for name in names:
            require_cells(table[name])
            empty = Layer(row_set(rows), np.full(len(rows), np.nan))
            table = table.with_column(table[name].typed(empty))
        return table

    return table_edit(label, change)


def _rows_label(verb: str, rows: Ids) -> str:
    return f"{verb} {'Row' if len(rows) == 1 else counted(len(rows), 'Row')}"


def delete_rows(rows: Ids) -> Edit:
    def apply(project: Project) -> Project:
        project.require_cells()
        return without_deleted_quotes(project.with_table(project.table.without_rows(rows)))

    return Edit(_rows_label("Delete", rows), apply, changes_data=True)


def exclude(rows: Ids, reason: str = "") -> Edit:
    label = _rows_label("Exclude", rows)
    return table_edit(label, lambda table: table.excluding(rows, reason), changes_data=False)


def include(rows: Ids) -> Edit:
    """The rows, and every cell in them."""

    def apply(project: Project) -> Project:
        return _with_included(project, project.table.including_cells(rows))

    return Edit(_rows_label("Include", rows), apply)


def _cells_label(verb: str, cells: Mapping[str, Ids]) -> str:
    number = sum(map(len, cells.values()))
    return f"{verb} {'Point' if number == 1 else counted(number, 'Point')}"


def exclude_cells(cells: Mapping[str, Ids], reason: str = "") -> Edit:
    """Some rows of each of some columns. The other cells of those rows stay in use."""

    def change(table: Table) -> Table:
        return table.with_columns(
            table[name].excluding(without(row_set(rows), table.deleted), reason)
            for name, rows in cells.items()
        )

    return table_edit(_cells_label("Exclude", cells), change, changes_data=False)


def include_cells(cells: Mapping[str, Ids]) -> Edit:
    """Whatever leaves them out goes: also an exclusion of their row, or of a cell that they are
    computed from."""

    def apply(project: Project) -> Project:
        table = project.table
        columns: dict[str, Column] = {}
        for name, rows in cells.items():
            for read in columns_read(table, [name]):
                columns[read.name] = columns.get(read.name, read).including(rows)
        freed = table.including(row_set(NO_ROWS, *cells.values())).with_columns(columns.values())
        return _with_included(project, freed)

    return Edit(_cells_label("Include", cells), apply)


def _with_included(project: Project, table: Table) -> Project:
    derivation = project.dataset.derivation
    left, inherited = exclusions(table), derivation.inherited if derivation else {}
    if any(len(without(rows, left.get(key, NO_ROWS))) for key, rows in inherited.items()):
        names = listed([project.dataset_with(key).name for key in project.dataset.sources])
        raise InputError(f"What is excluded in {names} can be included only there.")
    return project.with_table(table)


def accept_added() -> Edit:
    """For rows that the user typed in as further measurements."""
    return table_edit(
        "Keep as Measured",
        lambda table: replace(table, added=np.intersect1d(table.added, table.deleted)),
    )


def revert(rows: Ids | None = None) -> Edit:
    """Put moved points back where they were measured, and remove added ones: these, or all."""

    def change(table: Table) -> Table:
        chosen = row_set(NO_ROWS, table.moved(), table.added) if rows is None else row_set(rows)
        columns = tuple(
            replace(column, moved=column.moved.without(chosen)) if len(column.moved) else column
            for column in table.columns
        )
        removed = np.intersect1d(table.added, chosen)
        return replace(table, columns=columns).without_rows(removed)

    def apply(project: Project) -> Project:
        if not project.is_plain_stack:
            project.require_cells()
            return project.with_table(change(project.table))
        table = project.table
        own = project.origins(row_set(table.moved(), table.added) if rows is None else rows)
        return project.with_parts(
            lambda part: (
                revert(own[part.dataset.id]).change(part) if part.dataset.id in own else part
            )
        )

    return Edit("Revert All" if rows is None else _rows_label("Revert", rows), apply, True)
