"""What can be done to the selected cells and columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from regress_gui.errors import InputError, counted
from regress_gui.export.tables.rows import block_text
from regress_gui.project import edits
from regress_gui.project.edits import columns, entering
from regress_gui.table.rows import Floats, Ids
from regress_gui.table.table import Table
from regress_gui.ui import preferences
from regress_gui.ui.panels.data.dialogs import ColumnDialog
from regress_gui.ui.panels.data.model import TICK
from regress_gui.ui.panels.data.view import DataView
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.clipboard import join_block, put_cells, split_block


def _copied(
    table: Table,
    outcomes: Callable[[bool, Ids], Floats] | None,
    rows: Ids,
    wanted: Sequence[str | bool],
    mark: str,
) -> tuple[str, str]:
    """The block as a spreadsheet needs it, and with its labels as they are."""
    plain = block_text(table, outcomes, rows, wanted)
    inert = plain if mark == "." else block_text(table, outcomes, rows, wanted, mark)
    if "'" not in plain:
        return inert, plain
    block = split_block(plain)
    for place, name in enumerate(name for name in wanted if outcomes or isinstance(name, str)):
        if isinstance(name, str):
            for cells, label in zip(block, table[name].texts(rows), strict=True):
                cells[place] = label or cells[place]
    return inert, join_block(block)


class Commands:
    def __init__(self, session: Session, view: DataView) -> None:
        self._session, self._view, self._model = session, view, view.source

    def _block(self) -> tuple[Ids, list[int]]:
        """Rows in the order shown. A selection made on the plot is of whole rows."""
        places, chosen = self._view.block()
        if not len(places):
            places, chosen = (
                self._model.order.places(self._session.selected_rows),
                list(range(self._model.columnCount())),
            )
        return self._view.ids(places), [place for place in chosen if place != TICK]

    def names(self) -> list[str]:
        """The selected columns of the data."""
        return [
            column.name
            for place in self._view.block()[1]
            if (column := self._model.column_at(place))
        ]

    def whole_rows(self) -> bool:
        return len(self._block()[1]) >= self._model.columnCount() - 1

    def _editable(self) -> tuple[Ids, list[str]]:
        rows, places = self._block()
        chosen = [column for place in places if (column := self._model.column_at(place))]
        return rows, [column.name for column in chosen if not column.formula or len(chosen) == 1]

    def copy(self) -> None:
        rows, places = self._block()
        if not len(rows):
            return
        model, session = self._model, self._session
        if self.whole_rows():  # In the order that pasting takes them.
            places = sorted(
                places, key=lambda p: (not model.column_at(p), self._view.header.visualIndex(p))
            )
        wanted = [
            column.name if (column := model.column_at(p)) else model.title(p) == "fit"
            for p in places
        ]
        work = partial(
            _copied, model.table, model.outcomes(), rows, wanted, preferences.decimal_mark()
        )
        session.jobs.run("copy", "Copying", work, lambda forms: put_cells(*forms))

    def cut(self) -> None:
        self.copy()
        self.clear("Cut")

    def clear(self, label: str = "Clear Cells") -> None:
        rows, names = self._editable()
        if len(rows) and names:
            self._session.apply(entering.heeding_errors(edits.clear_cells(label, rows, names)))

    def paste(self, text: str) -> None:
        """At the top left of the selection. One cell fills it all; a wide block adds columns."""
        places, chosen = self._view.block()
        try:
            block = split_block(text)
        except InputError as error:
            self._session.warn(error)
            return
        if not len(places) or not block:
            return
        model, shown = self._model, self._view.data_places()
        names = [model.table.names[place - 1] for place in shown]
        if len(block) == 1 == len(block[0]) and len(places) * len(self.names()) > 1:
            rows, targets = self._editable()
            cells = dict.fromkeys(targets, block[0] * len(rows))
        else:
            first = next(
                (shown.index(place) for place in chosen if model.column_at(place)), len(names)
            )
            width = max(map(len, block))
            targets = [*names[first : first + width]]
            targets += [
                columns.free_name(model.table, f"column {k + 1}")
                for k in range(first + len(targets), first + width)
            ]
            rows = model.ids_from(int(places[0]), len(block))
            cells = {
                name: [line[k] if k < len(line) else "" for line in block]
                for k, name in enumerate(targets)
            }
        self._session.apply_slowly(entering.enter("Paste", rows, cells))

    def fill(self, series: bool) -> None:
        rows, names = self._editable()
        if len(rows) > 1 and names:
            self._session.apply(entering.heeding_errors(columns.fill(rows, names, series)))
        else:
            self._session.hinted.emit(
                "Select the cells to fill, starting from the one to continue."
            )

    def add_row(self) -> None:
        if self._session.apply(edits.add_row()):
            last = self._model.order.places(np.array([self._model.table.size - 1]))[0]
            self._view.setCurrentIndex(self._model.index(int(last), 1))
            self._view.setFocus()

    def current_code(self) -> float | None:
        """The number in the current cell."""
        index = self._view.currentIndex()
        column = self._model.column_at(index.column())
        value = (
            self._model.cell(index.row(), index.column()).value
            if column and not column.formula
            else ""
        )
        return value if isinstance(value, float) and np.isfinite(value) else None

    def treat_as_missing(self, everywhere: bool) -> None:
        code, column = (
            self.current_code(),
            self._model.column_at(self._view.currentIndex().column()),
        )
        if code is None or column is None:
            self._session.hinted.emit("Select a cell that holds the code first.")
            return
        names = (
            [c.name for c in self._model.table.columns if c.kind == "number"]
            if everywhere
            else [column.name]
        )
        self._session.apply(columns.treat_as_missing(names, (code,)))
        self._session.hinted.emit(
            f"{column.show(code)} now reads as empty in {counted(len(names), 'column')}."
        )

    def restore_missing(self) -> None:
        self._session.apply(columns.treat_as_missing(list(self._model.table.names), None))

    def insert_column(self, computed: bool) -> None:
        names = self.names()
        place = (
            self._model.table.names.index(names[-1]) + 1
            if names and not self.whole_rows()
            else None
        )
        dialog = ColumnDialog(self._view, self._session, None, computed, place)
        dialog.accepted.connect(partial(self._enter_column, set(self._model.table.names)))
        dialog.open()

    def _enter_column(self, earlier: set[str]) -> None:
        for place, name in enumerate(self._model.table.names, 1):
            if name not in earlier:
                self._view.setCurrentIndex(first := self._model.index(0, place))
                self._view.scrollTo(first)
                self._view.setFocus()

    def change_column(self) -> None:
        if name := self._one_column():
            ColumnDialog(
                self._view, self._session, name, bool(self._model.table[name].formula)
            ).open()

    def delete_columns(self) -> None:
        if self._one_column():
            self._session.apply(columns.delete_columns(self.names()))

    def sort(self, descending: bool) -> None:
        if name := self._one_column():
            self._session.look(sort="")  # So that asking again sorts again.
            self._session.look(sort=name, descending=descending)

    def _one_column(self) -> str:
        if not (names := self.names()):
            self._session.hinted.emit("Select a column of the table first.")
        return names[0] if names else ""
