"""Where the data came from, and every row that the user has changed or set aside."""

from __future__ import annotations

import numpy as np

from regress_gui.export.outline import Block
from regress_gui.fitting.result import Result
from regress_gui.project.project import Source
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids, without
from regress_gui.table.table import Table
from regress_gui.version import __version__

_MOST_DETAILED = 100
"""Rows of one kind that are listed with their values. The rest are listed by number."""


def source_block(source: Source) -> Block:
    rows, notes = [("file", source.name)], []
    if source.sheet:
        rows.append(("sheet", source.sheet))
    if source.path:
        fingerprint = source.with_checksum().fingerprint
        rows.append(("SHA-256", fingerprint.sha256 or "not known"))
        if fingerprint.size >= 0 and not fingerprint.describes(source.path):
            notes.append(
                "The file has changed or gone since it was read."
                + " The checksum is of the file as it was read." * bool(fingerprint.sha256)
            )
    if source.others:
        rows.append(("stacked under it", ", ".join(path.name for path in source.others)))
    if source.reshaped:
        notes.append("The table was stacked or averaged after it was read.")
    return Block("Source", (), [*rows, ("program", f"Regress {__version__}")], notes)


def changes_block(result: Result) -> Block:
    table, rows, notes = result.table, [], []
    read = [table[name] for name in result.problem.sources]
    kinds = {
        "moved": without(without(table.moved(), table.added), table.deleted),
        "added": without(table.added, table.deleted),
        "excluded": without(table.excluded, table.deleted),
        "deleted": without(table.deleted, table.added),
    }
    for kind, ids in kinds.items():
        for row in ids[:_MOST_DETAILED].tolist():
            reason = table.reasons.get(row, "") if kind == "excluded" else ""
            values = "" if kind == "deleted" else _values(table, read, row)
            rows.append((str(row + 1), kind, values, reason))
        if len(rest := ids[_MOST_DETAILED:]):
            notes.append(f"Also {kind}: rows {_spans(rest + 1)}.")
    return Block(
        "Moved, added and excluded points", ("row", "change", "values", "reason"), rows, notes
    )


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
