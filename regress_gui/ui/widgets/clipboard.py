"""Cells on the clipboard, in two forms: one for spreadsheets, and one for Regress itself.

A spreadsheet would run the label `-ve` as a formula, so it is given `'-ve`.
"""

from __future__ import annotations

import atexit
import csv
import io
from collections.abc import Iterable

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from regress_gui.errors import InputError

_OWN = "application/x-regress-cells"


def put_cells(inert: str, verbatim: str) -> None:
    carried = QMimeData()
    carried.setText(inert)
    carried.setData(_OWN, verbatim.encode(errors="replace"))
    QApplication.clipboard().setMimeData(carried)


@atexit.register
def _leave_plain_text() -> None:
    """PySide crashes if Qt destroys our `QMimeData` after Python has ended."""
    if QApplication.instance():
        carried = QApplication.clipboard().mimeData()
        if carried and carried.hasFormat(_OWN):
            QApplication.clipboard().setText(carried.text())


def pasted_text() -> str:
    carried = QApplication.clipboard().mimeData()
    if carried and carried.hasFormat(_OWN):
        return bytes(carried.data(_OWN).data()).decode(errors="replace")
    return carried.text() if carried else ""


def split_block(text: str) -> list[list[str]]:
    """The cells of text that a spreadsheet copied."""
    try:
        return [
            cells or [""] for cells in csv.reader(io.StringIO(text, newline=""), delimiter="\t")
        ]
    except csv.Error as error:
        raise InputError("The clipboard does not hold a block of cells.") from error


def join_block(block: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(block)
    return text.getvalue()
