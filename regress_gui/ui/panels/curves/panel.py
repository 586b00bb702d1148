"""The list of curves, which appears when there is a second curve or a second fit."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QButtonGroup,
    QListView,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from regress_gui.ui.panels.curves import menu as curve_menu
from regress_gui.ui.panels.curves.model import WARNING, CurveModel
from regress_gui.ui.session import Session
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import Label, action, having, pop_up, small_button
from regress_gui.ui.widgets.cells import ROOT, Data, Index
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.focus import finish_typing
from regress_gui.ui.widgets.layouts import STRETCH, column, row

_LAYOUTS = {
    "together": ("Together", "Draw the curves on one plot"),
    "alone": ("Alone", "Draw only the curve in front"),
    "tiles": ("Tiles", "Show a small picture of each curve"),
}
_MOST_LINES = 4
_MOST_UNEVEN = 8
"""More curves than this stand in columns."""
_LONGEST = 230
"""Pixels of a name."""
_TICK, _SAMPLE = 20, 32
"""Pixels before a name."""


class CurvesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.list = session, CurveList(session)
        self.buttons = {
            layout: small_button(*words, partial(session.look, layout=layout))
            for layout, words in _LAYOUTS.items()
        }
        group = QButtonGroup(self)
        for button in self.buttons.values():
            group.addButton(having(button, checkable=True))
        heading = row(Label("Curves", bold=True), STRETCH, *self.buttons.values(), spacing=0)
        self.setLayout(column(heading, self.list, spacing=2))
        self.hide()
        session.opened.connect(self.list.curves.forget)
        for signal in (session.changed, session.viewed, session.gathered):
            signal.connect(self._show)

    def _show(self) -> None:
        session = self._session
        if session.state.dragged is not None:
            return
        if several := session.has_curves or len(session.project.fits) > 1:
            self.list.refresh()
        self.setVisible(several)
        self.buttons[session.layout].setChecked(True)
        self.buttons["tiles"].setVisible(session.has_curves)


def _text(index: Index) -> str:
    return (
        f"{WARNING} {index.data()}" if index.data(Data.AccessibleDescriptionRole) else index.data()
    )


@surviving
class _Entries(QStyledItemDelegate):
    def __init__(self, view: CurveList) -> None:
        super().__init__(view)
        self._view = view

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = _text(index)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._view.size_of(index.row())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if index.row() == self._view.curves.front:
            painter.fillRect(option.rect, theme.tone("selection"))
        super().paint(painter, option, index)
        if theme.is_dark():  # The style's own outline of a tick box vanishes on a dark ground.
            self.initStyleOption(option := QStyleOptionViewItem(option), index)
            part = QStyle.SubElement.SE_ItemViewItemCheckIndicator
            box = option.widget.style().subElementRect(part, option, option.widget)
            painter.setPen(theme.tone("muted"))
            painter.drawRect(box.adjusted(0, 0, -1, -1))


@surviving
class CurveList(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.curves = session, CurveModel(session)
        self._sizes: list[QSize] = []
        """One for each row, or one for all."""
        self._front = -1
        self.setModel(self.curves)
        having(self, flow=self.Flow.LeftToRight, wrapping=True, resizeMode=self.ResizeMode.Adjust)
        having(self, selectionMode=self.SelectionMode.NoSelection, iconSize=QSize(20, 14))
        having(self, objectName="curveList", accessibleName="Curves", itemDelegate=_Entries(self))
        having(self, editTriggers=self.EditTrigger.NoEditTriggers)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)

    def size_of(self, row: int) -> QSize:
        return self._sizes[min(row, len(self._sizes) - 1)] if self._sizes else QSize()

    def refresh(self) -> None:
        self.curves.refresh()
        if (sizes := self._measured()) != self._sizes:
            self._sizes = sizes
            self.setUniformItemSizes(len(sizes) == 1)
            self.scheduleDelayedItemsLayout()
        self._fit_height()
        self.viewport().update()
        if self._front != self.curves.front:
            self._front = self.curves.front
            self.setCurrentIndex(self.curves.index(self._front))

    def _measured(self) -> list[QSize]:
        """With room for bold type, so that no row shifts."""
        font, count = self.font(), self.curves.rowCount()
        font.setBold(True)
        metrics = QFontMetrics(font)
        spread = range(count - 1, -1, -max(1, count // 100))
        texts = (_text(self.curves.index(row)) for row in reversed(spread))
        widths = [min(metrics.horizontalAdvance(text), _LONGEST) for text in texts]
        widths = [max(widths)] if count > _MOST_UNEVEN else widths
        return [QSize(_TICK + _SAMPLE + width + 3, metrics.height() + 5) for width in widths]

    def _fit_height(self) -> None:
        room, lines, used = self.width() - 2 * self.frameWidth() - 2, 1, 0
        for place in range(min(self.curves.rowCount(), 200)):
            width = self.size_of(place).width()
            lines, used = (
                (lines + 1, width) if used and used + width > room else (lines, used + width)
            )
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
        )
        height = min(lines, _MOST_LINES) * self.size_of(0).height()
        self.setFixedHeight(max(0, height) + 2 * self.frameWidth() + 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _bring_forward(self, index: Index) -> None:
        if index.isValid():
            part, curve = self.curves.at(index.row())
            finish_typing(self)
            self._session.show_fit(part.fit, part.keys[curve])

    def _on_name(self, event: QMouseEvent) -> Index:
        index = self.indexAt(place := event.position().toPoint())
        return index if place.x() > self.visualRect(index).left() + _TICK else ROOT

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = self._on_name(event)
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.state() != self.State.EditingState:
            self._bring_forward(index)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self._on_name(event)).isValid():
            self._bring_forward(index)
            self._rename()
        else:
            self.mousePressEvent(event)

    def _rename(self) -> None:
        self.edit(self.curves.index(self.curves.front))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space ticks a curve, Enter brings it to the front, and F2 renames it. The arrows do not
        leave the current fit without Enter, since that is a step to undo."""
        before, editing = self.currentIndex(), self.state() == self.State.EditingState
        super().keyPressEvent(event)
        if editing or not (index := self.currentIndex()).isValid():
            return
        own = self.curves.at(index.row())[0].fit.id == self._session.project.fit.id
        keys = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2
        stepped = own and index != before and self.curves.is_shown(index.row())
        if event.key() in keys or (stepped and event.key() != Qt.Key.Key_Space):
            self._bring_forward(index)
        if event.key() == Qt.Key.Key_F2:
            self._rename()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self._bring_forward(self.indexAt(event.pos()) if by_mouse else self.currentIndex())
        action(menu := QMenu(self), "&Rename", self._rename)
        curve_menu.fill(menu, self._session)
        pop_up(menu, event.globalPos())
