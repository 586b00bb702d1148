"""A drop-down of which several entries can be ticked."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
)

from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import having, tip
from regress_gui.ui.widgets.cells import Index
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.fields import Choice

_MARGIN = 28
"""Pixels at the left of an entry, in which a click is on its tick."""


def paint_tick(
    painter: QPainter, option: QStyleOptionViewItem, cell: QRect, mark: QStyle.StateFlag
) -> None:
    """A tick box in the middle of `cell`."""
    box = QStyleOptionButton()
    box.palette, box.rect = option.palette, QRect(0, 0, 13, 13)
    box.rect.moveCenter(cell.center())
    box.state = QStyle.StateFlag.State_Enabled | mark
    option.widget.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorCheckBox, box, painter)
    if theme.is_dark():  # The style's own outline vanishes on a dark ground.
        painter.setPen(theme.tone("rule"))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(box.rect.adjusted(0, 0, -1, -1))


@surviving
class _Entries(QStyledItemDelegate):
    def __init__(self, choice: TickChoice) -> None:
        super().__init__(choice)
        self._choice = choice

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(_MARGIN, option.fontMetrics.height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        flags, rect = QStyle.StateFlag, option.rect
        if option.state & flags.State_Selected:
            painter.fillRect(rect, theme.tone("selection"))
        if (on := self._choice.tick_at(index.row())) is not None:
            margin = QRect(rect.left(), rect.top(), _MARGIN, rect.height())
            paint_tick(painter, option, margin, flags.State_On if on else flags.State_Off)
        rect = rect.adjusted(_MARGIN, 0, -4, 0)
        text = option.fontMetrics.elidedText(
            index.data(), Qt.TextElideMode.ElideMiddle, rect.width()
        )
        painter.setPen(theme.role(theme.Role.Text))
        painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, text)


@surviving
class TickChoice(Choice):
    """A click on an entry chooses it. A click on its tick, or Space, leaves the list open."""

    toggled = Signal(object)

    def __init__(self) -> None:
        super().__init__(wide=True)
        self._ticks: Mapping[object, bool] = {}
        self.summary = ""
        self.setView(having(QListView(), uniformItemSizes=True))
        self.setItemDelegate(_Entries(self))
        self.view().setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self._pressed = False
        """Whether a click began in the list: the one that opens it may end there too."""
        self.view().installEventFilter(self)
        self.view().viewport().installEventFilter(self)

    def mark(self, ticks: Mapping[object, bool], summary: str) -> None:
        """By the values that have a tick box. A `summary` stands in place of any one entry."""
        self._ticks, self.summary = ticks, summary
        if summary:
            self.show_entry(-1)
        self.setAccessibleDescription(summary)
        self.setToolTip(tip(summary))
        self.view().viewport().update()
        self.update()

    def tick_at(self, place: int) -> bool | None:
        return self._ticks.get(self.value_at(place))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        place = -1
        if event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self._pressed = True
        elif isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonRelease:
            pressed, self._pressed = self._pressed, False
            adding = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if pressed and (adding or event.position().x() < _MARGIN):
                place = self.view().indexAt(event.position().toPoint()).row()
        elif isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            if event.type() != QEvent.Type.KeyPress:
                return True  # Qt would choose the entry, and close the list.
            place = self.view().currentIndex().row()
        if self.tick_at(place) is None:
            return False
        scrolled = self.view().verticalScrollBar().value()
        self.toggled.emit(self.value_at(place))
        self.view().setCurrentIndex(self.model().index(place, 0))
        self.view().verticalScrollBar().setValue(scrolled)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        if self.summary and self.currentIndex() < 0:
            option.currentText = self.fontMetrics().elidedText(
                self.summary, Qt.TextElideMode.ElideRight, self.width() - 28
            )
        style = self.style()
        with QPainter(self) as painter:
            style.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option, painter, self)
            style.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)
