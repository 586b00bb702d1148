"""The project's table as Qt sees it. Only the rows on screen are ever computed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from regress_gui.fitting.listing import Listing
from regress_gui.formula.evaluation import Values
from regress_gui.plotting.styles import style
from regress_gui.project import edits
from regress_gui.project.edits import entering
from regress_gui.project.project import Edit
from regress_gui.series.usage import Status
from regress_gui.table.column import Column
from regress_gui.table.rows import NO_ROWS, Floats, Ids, among, locate, row_set
from regress_gui.table.table import Table, without_unit
from regress_gui.ui.panels.data.points import CellPoints
from regress_gui.ui.state import State
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import tip
from regress_gui.ui.widgets.cells import ROOT, Cell, CellModel, Data, Index, brief
from regress_gui.ui.widgets.faults import surviving

TICK = 0
"""The place of the column of ticks. The data follows, and then the fit and the residual."""
_PAGE = 32
_SPARE_ROWS = 30
_BLANK = Cell("")
_OUTCOMES = {"fit": "The fitted value.", "residual": "y less the fitted value."}
Flag = Qt.ItemFlag
_PLAIN = Flag.ItemIsEnabled | Flag.ItemIsSelectable


def ranked(table: Table, name: str, descending: bool) -> Ids:
    """Every row id in the order of a column, with empty cells last."""
    import polars as pl

    every = slice(0, table.size)
    if table[name].kind == "text":
        keys = table[name].texts(every)
    else:
        keys = pl.Series(np.ascontiguousarray(Values(table, every).column(name)), nan_to_null=True)
    frame = pl.DataFrame({"key": keys, "row": np.arange(table.size)})
    return frame.sort("key", descending=descending, nulls_last=True, maintain_order=True)[
        "row"
    ].to_numpy()


@dataclass(frozen=True, eq=False)
class Order:
    """Which row stands at each place in the view."""

    count: int
    rows: Ids | None = None
    """None while each stands at the place of its id."""

    @classmethod
    def of(cls, table: Table, ranking: Ids = NO_ROWS) -> Order:
        """By an earlier `ranking` of the rows. Those made since come last."""
        if not len(ranking) and not len(table.deleted):
            return cls(table.size)
        rows = np.concatenate([ranking[ranking < table.size], np.arange(len(ranking), table.size)])
        rows = rows[table.present()[rows]] if len(table.deleted) else rows
        return cls(len(rows), rows)

    def at(self, start: int, stop: int) -> Ids:
        stop = min(stop, self.count)
        return np.arange(start, stop) if self.rows is None else self.rows[start:stop]

    def places(self, rows: Ids) -> Ids:
        """Sorted."""
        return rows if self.rows is None or not len(rows) else row_set(self._places[rows])

    @cached_property
    def _places(self) -> Ids:
        assert self.rows is not None
        places = np.zeros(self.rows.max(initial=0) + 1, np.int64)
        places[self.rows] = np.arange(self.count)
        return places


@surviving
class DataModel(CellModel):
    def __init__(self, state: State, apply: Callable[[Edit], bool] | None = None) -> None:
        """Without `apply` it is a read-only preview."""
        super().__init__()
        self.state, self.order = state, Order.of(state.table)
        self.selection: Ids = NO_ROWS
        self.points = CellPoints(state.listing)
        """While a fit is awaited, still those that the selection counts."""
        self.y_column = ""
        """In a wide table: that of the fit and the residual which are shown."""
        self._apply, self._settled = apply, state
        self._pages: dict[tuple[int, int | str], Any] = {}
        self._shape = self._shape_of(state.table, self.order)

    @property
    def table(self) -> Table:
        return self.state.table

    def _shape_of(self, table: Table, order: Order) -> tuple[int, int]:
        """A table that is typed in has empty rows to type into."""
        typed = self._apply and not any(len(column.loaded) for column in table.columns)
        return order.count + (_SPARE_ROWS if typed else 0), 1 + len(table.columns) + (
            2 if self._apply else 0
        )

    def show(self, state: State, order: Order, listing: Listing | None = None) -> None:
        rows, columns = shape = self._shape_of(state.table, order)
        before = self._shape[0]
        if columns != self._shape[1]:
            self.beginResetModel()
            finish = self.endResetModel
        elif rows > before:
            self.beginInsertRows(ROOT, before, rows - 1)
            finish = self.endInsertRows
        elif rows < before:
            self.beginRemoveRows(ROOT, rows, before - 1)
            finish = self.endRemoveRows
        else:
            finish = bool  # type: ignore[assignment]
        if listing is not self.points.listing:
            self.points = CellPoints(listing)
        if not state.pending:
            self.y_column = self.points.column_of(state.front, self.y_column)
        self.state, self.order, self._shape, self._pages = state, order, shape, {}
        self._settled = state
        finish()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, columns - 1)
        self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))

    def differs_only_in_fit(self, state: State) -> bool:
        """As when λ is moved: the cells, and which of them are in use, are those last shown."""
        shown, fit = self._settled, state.fit
        return (
            bool(shown.whole and (state.whole or state.pending))
            and shown.table is self.table is state.table
            and shown.fit.method != fit.method
            and shown.fit.method.kind is fit.method.kind
            and (shown.fit.series, shown.fit.model) == (fit.series, fit.model)
            and not self.points.layers
        )

    def follow(self, state: State) -> None:
        """The view repaints the cells that it changes."""
        self.state, self._pages = state, {}

    def highlight(self, points: Ids) -> None:
        self.selection, self._pages = points, {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._shape[0]

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._shape[1]

    def column_at(self, place: int) -> Column | None:
        return self.table.columns[place - 1] if 0 < place <= len(self.table.columns) else None

    def title(self, place: int) -> str:
        if column := self.column_at(place):
            return column.label
        return "use" if place == TICK else list(_OUTCOMES)[place - 1 - len(self.table.columns)]

    def heading(self, place: int) -> tuple[str, str]:
        """The name, and the unit that goes under it."""
        if not (column := self.column_at(place)):
            return "✓" if place == TICK else self.title(place), ""
        if column.unit:
            return column.name, column.unit
        name = without_unit(column.name)
        return name, column.name.removeprefix(name).strip()[1:-1]

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Data.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            ids = self.order.at(section, section + 1) if role == Data.DisplayRole else NO_ROWS
            return str(ids[0] + 1) if len(ids) else None
        if section >= self._shape[1] or role not in (Data.DisplayRole, Data.ToolTipRole):
            return None
        title = self.title(section)
        if role == Data.DisplayRole:
            return title
        if column := self.column_at(section):
            if column.over:
                title += f", a replicate of {column.over}"
            return tip(f"{title} = {column.formula}" if column.formula else title)
        if title in _OUTCOMES and len(self.points.layers) > 1:
            return tip(f"{_OUTCOMES[title]} Of {self.y_column}; click in another y column for its.")
        return tip(_OUTCOMES.get(title, "Untick a row to leave it out of the fit."))

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags[index.column()] if index.isValid() else Flag.NoItemFlags

    @property
    def _flags(self) -> list[Qt.ItemFlag]:
        if (flags := self._pages.get((-1, -1))) is None:
            edit = Flag.ItemIsEditable if self._apply else Flag.NoItemFlags
            data = [_PLAIN if column.formula else _PLAIN | edit for column in self.table.columns]
            flags = self._pages[-1, -1] = [_PLAIN | Flag.ItemIsUserCheckable, *data, _PLAIN, _PLAIN]
        return flags

    def ticked(self, place: int) -> bool | None:
        rows = self.order.at(place, place + 1)
        return not among(self.table.excluded, rows)[0] if len(rows) else None

    def data(self, index: Index, role: int = Data.DisplayRole) -> Any:
        if role == Data.CheckStateRole and index.column() == TICK:
            return {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: None}[
                self.ticked(index.row())
            ]
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Data.EditRole) -> bool:
        if not self._apply:
            return False
        rows, column = self.ids_from(index.row(), 1), self.column_at(index.column())
        if role == Data.CheckStateRole and index.row() < self.order.count:
            ticked = Qt.CheckState(value) == Qt.CheckState.Checked
            return self._apply(edits.include(rows) if ticked else edits.exclude(rows))
        if role == Data.EditRole and column and str(value) != self.data(index):
            return self._apply(entering.enter("Edit Cell", rows, {column.name: [str(value)]}))
        return False

    def ids_from(self, place: int, count: int) -> Ids:
        """The rows at these places; past the end, the ids that new rows would get."""
        beyond = np.arange(max(place, self.order.count), place + count) - self.order.count
        return np.concatenate([self.order.at(place, place + count), self.table.size + beyond])

    def highlighted(self, row: int, column: int) -> bool:
        page, line = divmod(row, _PAGE)
        name = (
            own.name if (own := self.column_at(column)) and own.name in self.points.layers else ""
        )
        if (flags := self._pages.get((page, name))) is None:
            points = self.points.of(self.order.at(page * _PAGE, (page + 1) * _PAGE), name)
            if not len(self.selection):
                points = points[:1]
            chosen = among(self.selection, points.ravel()).reshape(points.shape)
            flags = self._pages[page, name] = list(chosen.sum(axis=0))
        return line < len(flags) and bool(flags[line])

    def cell(self, row: int, column: int) -> Cell:
        page, line = divmod(row, _PAGE)
        if (cells := self._pages.get((page, column))) is None:
            if len(self._pages) > 500:
                self._pages.clear()
            rows = self.order.at(page * _PAGE, (page + 1) * _PAGE)
            cells = self._pages[page, column] = self._cells(rows, column) if len(rows) else []
        return cells[line] if line < len(cells) else _BLANK

    def outcomes(self) -> Callable[[bool, Ids], Floats] | None:
        """It gives the fit, or else the residual, of some rows."""
        state = self.state
        if state.whole is None:
            return None
        return partial(self.points.outcomes, state.whole, self.y_column, state.front)

    def _status(self, rows: Ids, name: str) -> list[int]:
        """A row or a cell is in use if any of its points is."""
        known = self._settled if self.state.pending else self.state
        if not (problem := known.attempt.problem):
            return [0] * len(rows)
        status = problem.usage.status[self.points.of(rows, name)].min(axis=0)
        return status.tolist()  # type: ignore[no-any-return]

    def _cells(self, rows: Ids, place: int) -> list[Cell]:
        muted = theme.tone("muted")
        if place == TICK:
            reasons = (self.table.reasons.get(row) for row in rows.tolist())
            return [
                Cell("", hint=f"Left out: {reason or Status(s).words}" if s else "")
                for s, reason in zip(self._status(rows, ""), reasons, strict=True)
            ]
        if column := self.column_at(place):
            inks = [muted if status else None for status in self._status(rows, column.name)]
            return self._data_cells(rows, column, inks)
        if not (outcomes := self.outcomes()):
            return [Cell("…" if self.state.pending else "")] * len(rows)
        is_fit = self.title(place) == "fit"
        values = outcomes(is_fit, rows).tolist()
        return [Cell(v, brief(v, 6 if is_fit else 3) if v == v else "", muted) for v in values]

    def _data_cells(self, rows: Ids, column: Column, inks: list[Any]) -> list[Cell]:
        values = (
            Values(self.table, rows).column(column.name) if column.formula else column.values(rows)
        )
        shown = [column.show(v) if column.kind == "time" else v for v in values.tolist()]
        cells = [Cell(value, ink=ink) for value, ink in zip(shown, inks, strict=True)]
        if (worded := column.has_text(rows)).any():
            texts, stray = column.texts(rows), column.kind != "text"
            for line in np.flatnonzero(worded).tolist():
                hint = (
                    f"“{texts[line]}” is not a {column.kind}, so the row is left out."
                    if stray
                    else ""
                )
                cells[line] = Cell(
                    texts[line], ink=theme.tone("error") if stray else inks[line], hint=hint
                )
        changed = theme.colour(style("changed"))
        for line in locate(self.table.added, rows)[0]:
            cells[line] = cells[line]._replace(ink=changed, hint="Added, not measured")
        if len(lines := locate(column.moved.rows, rows)[0]):
            for line, measured in zip(lines, column.measured(rows[lines]), strict=True):
                hint = f"Measured: {column.show(measured) or 'no value'}"
                cells[line] = cells[line]._replace(ink=changed, hint=hint)
        for line in locate(column.excluded, rows)[0]:
            hint = f"Left out: {column.reasons.get(int(rows[line])) or Status.EXCLUDED.words}"
            cells[line] = cells[line]._replace(ink=theme.tone("muted"), hint=hint, struck=True)
        return cells
