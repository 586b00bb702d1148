"""Where the data came from, and every row that the user has changed or set aside."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter

import numpy as np

from regress_gui.export.outline import Block
from regress_gui.export.record import Record
from regress_gui.fitting.fit import Fit
from regress_gui.project.dataset import Source
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids, row_set, without
from regress_gui.table.table import Table
from regress_gui.version import __version__

_MOST_COLUMNS = 12
_MOST_DETAILED = 100
"""Rows of one kind that are listed with their values. The rest are listed by number."""


def source_block(record: Record) -> Block:
    """Each file that the data came from, each rule that it went through, and the formula of each
    computed column that the fit rests on."""
    rows: list[tuple[str, str]] = []
    notes: list[str] = []
    project = record.project
    for dataset in project.lineage():
        if dataset.rule:
            rows.append(("derived", f"{dataset.name}: {' '.join(dataset.source.notes[:1])}"))
        else:
            rows += _file_rows(dataset.source)
            notes += _file_notes(dataset.source, bool(project.dataset.rule))
        if fit := project.fit_behind(dataset):
            rows += _formulas(project.dataset_of(fit).table, fit)
    rows += _formulas(record.table, record.result.listing.asked.bound_to(record.table))
    return Block("Source", (), [*rows, ("program", f"Regress {__version__}")], notes)


def _file_rows(source: Source) -> Iterator[tuple[str, str]]:
    yield "file", source.name
    if source.sheet:
        yield "sheet", source.sheet
    if source.path:
        yield "SHA-256", source.with_checksum().fingerprint.sha256 or "not known"
    if source.origins:
        yield "stacked or averaged from", ", ".join(path.name for path in source.origins)


def _file_notes(source: Source, by_name: bool) -> Iterator[str]:
    fingerprint = source.with_checksum().fingerprint
    if source.path and fingerprint.size >= 0 and not fingerprint.describes(source.path):
        note = f"{source.name if by_name else 'The file'} has changed or gone since it was read."
        yield f"{note} The checksum is of the file as it was read." if fingerprint.sha256 else note


def _formulas(table: Table, fit: Fit) -> list[tuple[str, str]]:
    """Of the computed columns that the fit reads, also through others."""
    needed: set[int] = set()
    found = fit.columns
    while found := (found & table.by_id.keys()) - needed:
        needed |= found
        found = {read for one in found for read in table.by_id[one].binding.ids.values()}
    computed = (column for column in table.columns if column.formula and column.id in needed)
    return [("computed", f"{column.name} = {column.formula}") for column in computed]


def changes_block(record: Record) -> Block:
    """Also those that were made before the rows were averaged or fitted."""
    result, project = record.result, record.project
    read = [name for name in result.problem.sources if name in record.table]
    rows, notes = _changes(record.table, [*read, *result.table.layers], "")
    if project.fit_behind(project.dataset):  # These move only with their source's points.
        rows = [row for row in rows if row[1] != "moved"]
    for dataset in project.lineage():
        if fit := project.fit_behind(dataset):
            source = project.dataset_of(fit)
            read = [c.name for c in source.table.columns if c.id in fit.columns]
            more, further = _changes(source.table, read, f" of {source.name}")
            rows, notes = rows + more, notes + further
    return Block(
        "Moved, added and excluded points", ("row", "change", "values", "reason"), rows, notes
    )


def _changes(
    table: Table, names: Sequence[str], whose: str
) -> tuple[list[tuple[str, ...]], list[str]]:
    rows: list[tuple[str, ...]] = []
    notes, read = (
        [],
        [table[n] for n in dict.fromkeys(names) if not table[n].formula][:_MOST_COLUMNS],
    )
    labels = [column.name for column in table.columns if column.kind == "text"]
    unmeasured = row_set(table.added, table.deleted)
    kinds = {
        "moved": without(table.moved(set(table.names) - set(labels)), unmeasured),
        "relabelled": without(table.moved(labels), unmeasured),
        "added": without(table.added, table.deleted),
        "excluded": without(table.excluded, table.deleted),
        "deleted": without(table.deleted, table.added),
    }
    for kind, ids in kinds.items():
        for row in ids[:_MOST_DETAILED].tolist():
            reason = table.reasons.get(row, "") if kind == "excluded" else ""
            values = "" if kind == "deleted" else _values(table, read, row)
            rows.append((f"{row + 1}{whose}", kind, values, reason))
        if len(rest := ids[_MOST_DETAILED:]):
            notes.append(f"Also {kind}: rows {_spans(rest + 1)}{whose}.")
    used = set(names)
    columns = (column for column in table.columns if column.formula or column.name in used)
    cells = ((column, int(row)) for column in columns for row in column.excluded)
    for column, row in islice(cells, _MOST_DETAILED):
        values = _values(table, [*read[:1], column], row)
        reason = column.reasons.get(row, "")
        rows.append((f"{row + 1}{whose}", f"{column.name} excluded", values, reason))
    for column, others in groupby(cells, itemgetter(0)):
        spans = _spans(np.array([row + 1 for _, row in others]))
        notes.append(f"Also excluded in {column.name}: rows {spans}{whose}.")
    return rows, notes


def _values(table: Table, read: list[Column], row: int) -> str:
    one, parts = np.array([row]), []

    def cell(column: Column) -> str:
        if column.has_text(one)[0]:
            return str(column.texts(one)[0])
        return column.show(column.values(one)[0]) or "empty"

    for column, measured in zip(table.columns, table.as_measured().columns, strict=True):
        if row in column.moved.rows:
            parts.append(f"{column.name} = {cell(column)} (measured {cell(measured)})")
        elif column in read:
            parts.append(f"{column.name} = {cell(column)}")
    return ", ".join(parts)


def _spans(numbers: Ids) -> str:
    """'1–3, 7'."""
    breaks = np.diff(numbers) > 1
    ends = zip(numbers[np.append(True, breaks)], numbers[np.append(breaks, True)], strict=True)
    return ", ".join(f"{first}–{last}" if last > first else str(first) for first, last in ends)
