"""The Edit menu's commands, whose meaning depends on the selection and on what has the focus."""

from __future__ import annotations

import numpy as np

from regress_gui.project import edits
from regress_gui.table.rows import among
from regress_gui.ui.panels.data.commands import Commands
from regress_gui.ui.panels.data.view import DataView
from regress_gui.ui.session import Session
from regress_gui.ui.shell.files import Files
from regress_gui.ui.widgets.cells import Grid
from regress_gui.ui.widgets.clipboard import pasted_text


class Editing:
    def __init__(self, session: Session, commands: Commands, table: DataView, files: Files) -> None:
        self._session, self._commands, self._table, self._files = session, commands, table, files

    def _in_table(self) -> bool:
        return self._table.window().focusWidget() is self._table

    def copy(self) -> None:
        focus = self._table.window().focusWidget()
        (focus if isinstance(focus, Grid) else self._commands).copy()

    def paste(self) -> None:
        """Into the selected cells, unless the clipboard holds a table of its own."""
        text = pasted_text()
        first, *rest = (line.split("\t") for line in text[:10_000].splitlines()[:2] or [""])
        numeric = [
            any(cell.strip(" +-.")[:1].isdigit() for cell in cells) for cells in (first, *rest)
        ]
        has_heading = numeric == [False, True] and len(first) > 1 and all(map(str.strip, first))
        is_table = has_heading or (not self._session.project.table.row_count and len(rest) > 0)
        if self._in_table() and len(self._table.block()[0]) and not is_table:
            self._commands.paste(text)
        else:
            self._files.paste()

    def delete(self) -> None:
        """Cells are emptied; whole rows and points are removed."""
        if self._in_table() and not self._commands.whole_rows():
            self._commands.clear()
        else:
            self.delete_rows()

    def delete_rows(self) -> None:
        if len(rows := self._session.selection):
            self._session.apply(edits.delete_rows(rows))

    def select_all(self) -> None:
        if isinstance(focus := self._table.window().focusWidget(), Grid):
            focus.selectAll()
        else:
            self._session.select(np.flatnonzero(self._session.project.table.present()))

    def all_excluded(self) -> bool:
        rows, excluded = self._session.selection, self._session.project.table.excluded
        return 0 < len(rows) <= len(excluded) and bool(among(excluded, rows).all())

    def toggle_exclusion(self) -> None:
        if len(rows := self._session.selection):
            self._session.apply((edits.include if self.all_excluded() else edits.exclude)(rows))

    def can_revert(self) -> bool:
        table, rows = self._session.project.table, self._session.selection
        return bool(among(rows, table.moved()).any() or among(rows, table.added).any())

    def revert(self) -> None:
        self._session.apply(edits.revert(self._session.selection))

    def revert_all(self) -> None:
        self._session.apply(edits.revert())
