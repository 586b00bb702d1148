"""The table of coefficients. With several curves it has a row for each, under the parameters'
controls."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem

from regress_gui.analyses.glossary import coefficient_words
from regress_gui.fitting.curves.scopes import Scope
from regress_gui.formula.expression import number_text
from regress_gui.formula.pretty import pretty
from regress_gui.ui.panels.result.headings import Heading, ScopeHeading
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import tip
from regress_gui.ui.widgets.cells import RIGHT, Cell, CellDelegate, Grid, Index
from regress_gui.ui.widgets.faults import surviving

_MEASURED_ROWS = 12
_SWATCH = 14
"""Pixels before a curve's name."""
_ABOUT = "Whether each curve has its own value of this parameter, all share one, or it is held."


@surviving
class _Estimates(CellDelegate):
    """A value with its error beside it or, where room is short, under it."""

    _view: CoefficientTable

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, row = self._view, index.row()
        if not view.several:
            super().paint(painter, option, index)
            return
        cell, metrics = self._model.cell(row, index.column()), option.fontMetrics
        if row == view.front or option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.tone("selection"))
        ink, muted = view.inks
        rect = option.rect.adjusted(4, 1, -4, -1)
        if not index.column():
            self._paint_name(painter, option, rect, cell)
            return
        upper = lower = rect
        if view.two_lines:
            upper = rect.adjusted(0, 0, 0, -rect.height() // 2)
            lower = rect.adjusted(0, rect.height() // 2, 0, 0)
        elif cell.aside:
            upper = rect.adjusted(0, 0, -metrics.horizontalAdvance(" " + cell.aside), 0)
        for place, text, pen in (
            (upper, cell.shown, (view.isEnabled() and cell.ink) or ink),
            (lower, cell.aside, muted),
        ):
            painter.setPen(pen)
            fits = metrics.horizontalAdvance(text) <= place.width() + 4
            painter.drawText(place.adjusted(-4, 0, 0, 0), RIGHT, text if fits else "…")

    def _paint_name(
        self, painter: QPainter, option: QStyleOptionViewItem, rect: QRect, cell: Cell
    ) -> None:
        """A curve in trouble has a word on that, in red."""
        metrics, side = option.fontMetrics, Qt.AlignmentFlag.AlignVCenter
        if cell.ink:
            painter.fillRect(rect.left(), rect.center().y() - 3, 8, 8, cell.ink)
        rect = rect.adjusted(_SWATCH, 0, 0, 0)
        if cell.aside:
            painter.setPen(theme.tone("error"))
            if self._view.two_lines:
                painter.drawText(rect.adjusted(0, rect.height() // 2, 0, 0), side, cell.aside)
                rect = rect.adjusted(0, 0, 0, -rect.height() // 2)
            else:
                painter.drawText(rect, RIGHT, cell.aside)
                rect = rect.adjusted(0, 0, -metrics.horizontalAdvance(cell.aside + " "), 0)
        else:
            painter.setPen(self._view.inks[0])
        text = metrics.elidedText(cell.text, Qt.TextElideMode.ElideMiddle, rect.width())
        painter.drawText(rect, side, text)


@surviving
class CoefficientTable(Grid):
    scoped = Signal(int, object)
    """The place of a parameter, and the `Scope` that is chosen for it."""
    picked = Signal(int)
    """A curve is wanted in front."""

    def __init__(self, copy_all: Callable[[], object]) -> None:
        super().__init__("Coefficients")
        self.setObjectName("coefficientTable")
        self.setItemDelegate(_Estimates(self, self.grid))
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.dispensable = ("textbook", "t", "z")
        self.several, self.two_lines, self.front = False, False, -1
        self.inks = QColor(), QColor()
        """Of values and of their errors, looked up once for all the cells."""
        self._copy_all = copy_all
        self._catching_up = QTimer(self, singleShot=True, interval=80)
        self._catching_up.timeout.connect(self.viewport().update)
        header = self.horizontalHeader()
        self.corner = Heading(
            header, {"Standard errors": False, "Confidence intervals": True}, False
        )
        self.corner.hide()
        self.controls: list[ScopeHeading] = []
        header.sectionResized.connect(self._place_headings)
        self.clicked.connect(self._pick)

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = theme.role(theme.Role.Text), theme.tone("muted")
        self.inks = lit if self.isEnabled() else (theme.tone("rule"), theme.tone("rule"))
        super().paintEvent(event)

    def _pick(self, index: Index) -> None:
        if self.several:
            self.picked.emit(index.row())

    def keyPressEvent(self, event: Any) -> None:
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before:
            self._pick(self.currentIndex())

    def offer(self, scopes: Mapping[str, Scope] | None) -> None:
        """A control for each of these parameters. None is for a fit of one curve."""
        self.several, scopes = scopes is not None, scopes or {}
        header, words = self.horizontalHeader(), coefficient_words(list(scopes))
        while len(self.controls) < len(scopes):
            control = ScopeHeading(header, partial(self._value_of, len(self.controls)))
            control.chosen.connect(partial(self.scoped.emit, len(self.controls)))
            self.controls.append(control)
        for control in self.controls[len(scopes) :]:
            control.hide()
        for control, (name, scope) in zip(self.controls, scopes.items(), strict=False):
            title = words.get(name) or pretty(name)
            control.display(title, scope, scope if isinstance(scope, str) else "held")
            control.setToolTip(tip(f"{title}. {_ABOUT}"))
            control.show()
        self.corner.setVisible(self.several)
        header.setMinimumHeight(self.corner.sizeHint().height() if self.several else 0)
        self.updateGeometries()
        if not self.several:
            self._set_lines(1)

    def _value_of(self, parameter: int) -> str:
        if isinstance(held := self.controls[parameter].value, float):
            return number_text(held)
        if not 0 <= self.front < len(self.grid.rows):
            return ""
        return self.grid.cell(self.front, parameter + 1).shown.strip("–")

    def follow(self, rows: Sequence[Sequence[Cell]]) -> None:
        """A frame of a drag repaints the curve in front, and the others a moment later."""
        self.grid.rows = rows
        top = self.rowViewportPosition(self.front)
        self.viewport().update(0, top, self.viewport().width(), self.rowHeight(self.front))
        if not self._catching_up.isActive():
            self._catching_up.start()

    def bring_forward(self, curve: int) -> None:
        if curve != self.front and curve < len(self.grid.rows):
            self.front, across = curve, self.horizontalScrollBar().value()
            if self.currentIndex().row() != curve:
                self.clearSelection()
            self.scrollTo(self.grid.index(curve, 0))
            self.horizontalScrollBar().setValue(across)
            self.viewport().update()

    def copy(self) -> None:
        """Every curve, unless a block of cells is selected."""
        ranges = self.selectionModel().selection()
        cells = sum(ranges.at(k).width() * ranges.at(k).height() for k in range(ranges.count()))
        if self.several and cells in (0, 1, len(self.grid.rows) * len(self.grid.headings)):
            self._copy_all()
        else:
            super().copy()

    def _set_lines(self, lines: int) -> None:
        self.two_lines = lines == 2
        self.verticalHeader().setDefaultSectionSize(
            lines * self.fontMetrics().height() + (4 if self.two_lines else 6)
        )

    def _spread(self) -> None:
        if not (self.several and self.grid.headings):
            super()._spread()
            return
        header, advance = self.horizontalHeader(), self.fontMetrics().horizontalAdvance
        rows, room = self.grid.rows[:_MEASURED_ROWS], self.viewport().width()
        headings = [self.corner, *self.controls][: len(self.grid.headings)]
        least = [heading.sizeHint().width() for heading in headings]

        def widths(combine: Callable[[list[int]], int]) -> list[int]:
            found = [
                max(
                    (combine([advance(row[k].shown), advance(row[k].aside + " ")]) for row in rows),
                    default=0,
                )
                for k in range(len(least))
            ]
            found[0] = min(found[0] + _SWATCH, room // 2)
            return [max(one + 9, other) for one, other in zip(found, least, strict=True)]

        wanted = widths(sum)
        # A scroll bar that comes or goes with the height of the rows must not change that height.
        crowded = sum(wanted) > self.width() - self.verticalScrollBar().sizeHint().width() - 4
        wanted = widths(max) if crowded else wanted
        self._set_lines(2 if crowded else 1)
        if (spare := room - sum(wanted)) < 0:
            wanted[0] = max(wanted[0] + spare, least[0], min(wanted[0], advance("0" * 12)))
        for place, width in enumerate(wanted):
            header.setSectionHidden(place, False)
            header.resizeSection(place, width + max(0, spare) // len(wanted))
        self._place_headings()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_headings()

    def _place_headings(self) -> None:
        header, height = self.horizontalHeader(), self.corner.sizeHint().height()
        for place, heading in enumerate([self.corner, *self.controls][: header.count()]):
            left, width = header.sectionViewportPosition(place), header.sectionSize(place)
            heading.setGeometry(left, 0, width, height)
