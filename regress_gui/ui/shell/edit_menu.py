"""The Edit menu's commands, whose meaning depends on the selection and on what has the focus."""

from __future__ import annotations

import numpy as np

from regress_gui.fitting.listing import Listing
from regress_gui.project import edits
from regress_gui.project.edits import points
from regress_gui.series.usage import Status
from regress_gui.table.rows import among
from regress_gui.table.table import Table
from regress_gui.ui.panels.data.commands import Commands
from regress_gui.ui.panels.data.view import DataView
from regress_gui.ui.session import Session
from regress_gui.ui.shell.files import Files
from regress_gui.ui.widgets.cells import Grid
from regress_gui.ui.widgets.clipboard import pasted_text


class Editing:
    def __init__(self, session: Session, commands: Commands, table: DataView, files: Files) -> None:
        self._session, self._commands, self._table, self._files = session, commands, table, files

    @property
    def _listing(self) -> Listing | None:
        return self._session.listing

    @property
    def _points(self) -> Table:
        """The table whose rows the selection counts."""
        listing = self._listing
        return listing.table if listing and listing.table.layers else self._session.project.table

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
        elif len(chosen := self._session.selection):
            self._session.apply(points.delete(self._listing, chosen))

    def delete_rows(self) -> None:
        if len(rows := self._session.selected_rows):
            self._session.apply(edits.delete_rows(rows))

    def select_all(self) -> None:
        if isinstance(focus := self._table.window().focusWidget(), Grid):
            focus.selectAll()
        else:
            self._session.select(np.flatnonzero(self._points.present()))

    def all_excluded(self) -> bool:
        chosen, table = self._session.selection, self._points
        if not len(chosen) or chosen[-1] >= table.size:
            return False
        if table.has_excluded_cells and (problem := self._session.state.attempt.problem):
            return bool((problem.usage.status[chosen] == Status.EXCLUDED).all())
        return len(chosen) <= len(table.excluded) and bool(among(table.excluded, chosen).all())

    def toggle_exclusion(self) -> None:
        if len(chosen := self._session.selection):
            edit = points.include if self.all_excluded() else points.exclude
            self._session.apply(edit(self._listing, chosen))

    def can_revert(self) -> bool:
        table, chosen = self._points, self._session.selection
        return bool(among(chosen, table.moved()).any() or among(chosen, table.added).any())

    def revert(self) -> None:
        self._session.apply(points.revert(self._listing, self._session.selection))

    def revert_all(self) -> None:
        self._session.apply(edits.revert())
