"""The list of fits, which appears when there is a second: which is edited, and which are drawn."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from regress_gui.plotting import sharing
from regress_gui.plotting.styles import style
from regress_gui.project.edits import fits
from regress_gui.ui.session import Session
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import abridged, having, tip
from regress_gui.ui.widgets.cells import Index
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.focus import finish_typing

_MOST_LINES = 4
_LONGEST = 230
"""Pixels of a name."""


@surviving
class _Outlined(QStyledItemDelegate):
    """The style's own outline of a tick box vanishes on a dark ground."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if theme.is_dark():
            self.initStyleOption(option := QStyleOptionViewItem(option), index)
            part = QStyle.SubElement.SE_ItemViewItemCheckIndicator
            box = option.widget.style().subElementRect(part, option, option.widget)
            painter.setPen(theme.tone("muted"))
            painter.drawRect(box.adjusted(0, 0, -1, -1))


@surviving
class FitList(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._edited: int | None = None
        self._ticked = False
        """Whether the click that is ending was on a tick."""
        having(self, flow=self.Flow.LeftToRight, wrapping=True, resizeMode=self.ResizeMode.Adjust)
        having(self, selectionMode=self.SelectionMode.NoSelection, spacing=2)
        having(self, objectName="curveList", accessibleName="Fits")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_Outlined(self))
        self.setIconSize(QSize(12, 4))
        session.changed.connect(self._show)
        session.viewed.connect(self._show)
        self.itemPressed.connect(lambda: setattr(self, "_ticked", False))
        self.itemChanged.connect(self._tick)
        self.itemClicked.connect(self._edit)
        self.itemActivated.connect(self._edit)

    def _tick(self, item: QListWidgetItem) -> None:
        self._ticked = True
        fit = self._session.project.fits[self.row(item)]
        self._session.share_plot([fit], item.checkState() == Qt.CheckState.Checked)

    def _edit(self, item: QListWidgetItem) -> None:
        if self._ticked:
            return
        name = self._session.project.fits[self.row(item)].name
        finish_typing(self)
        self._session.switch(fits.switch(name))

    def _show(self) -> None:
        session, project = self._session, self._session.project
        if session.state.dragged is not None or len(project.fits) == 1:
            return
        drawn = {fit.id for fit in session.companions}
        titles = [sharing.title(project, fit) for fit in project.fits]
        texts = abridged(titles, self.fontMetrics(), _LONGEST)
        with QSignalBlocker(self):
            while self.count() > len(project.fits):
                self.takeItem(self.count() - 1)
            for place, fit in enumerate(project.fits):
                item, edited = self.item(place) or QListWidgetItem(self), place == project.current
                item.setText(texts[place])
                hint = "is being edited." if edited else "— click to edit it; tick to draw it here."
                item.setToolTip(tip(f"{titles[place]} {hint}"))
                item.setIcon(_swatch(theme.colour(style(f"curve {place}"))))
                font = self.font()
                font.setBold(edited)
                item.setFont(font)
                flags = Qt.ItemFlag.ItemIsEnabled
                item.setFlags(flags if edited else flags | Qt.ItemFlag.ItemIsUserCheckable)
                ticked = edited or fit.id in drawn
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self._fit_height()
        if self._edited != project.fit.id:
            self._edited = project.fit.id
            self.scrollToItem(self.item(project.current))

    def _fit_height(self) -> None:
        if last := self.item(self.count() - 1):
            self.doItemsLayout()
            box = self.visualItemRect(last)
            line = box.height() + self.spacing()
            lines = round((box.bottom() + self.verticalOffset()) / line)
            policy = Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(
                policy.ScrollBarAsNeeded if lines > _MOST_LINES else policy.ScrollBarAlwaysOff
            )
            self.setFixedHeight(
                line * min(lines, _MOST_LINES) + self.spacing() + 2 * self.frameWidth() + 2
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space ticks a fit, and Enter edits it."""
        self._ticked = False
        super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.count():
            self._show()


def _swatch(colour: QColor) -> QIcon:
    swatch = QPixmap(12, 4)
    swatch.fill(colour)
    return QIcon(swatch)
