"""Small widgets that the panels are made of. None of them reads users' text as markup."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLayoutItem,
    QMenu,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from regress_gui.export.pretty import pretty as pretty
from regress_gui.ui import theme
from regress_gui.ui.faults import surviving
from regress_gui.ui.session import Message

Owner = TypeVar("Owner", bound=QObject)
STRETCH = None
"""In `row` and `column`, room that takes up what is left."""


def having(widget: Owner, **properties: object) -> Owner:
    """The widget or layout, with some of its Qt properties set."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def tip(text: str) -> str:
    """A tooltip is always markup to Qt."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(
        self, text: str = "", tone: str = "", wrap: bool = False, bold: bool = False
    ) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
        self._tone = tone
        if bold:
            font = self.font()
            font.setBold(True)
            self.setFont(font)
        if wrap:
            self.setMinimumWidth(40)
        self._tint()

    def say(self, text: str) -> None:
        """Show this, or nothing at all."""
        self.setText(text)
        self.setVisible(bool(text))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._tint()
        super().changeEvent(event)

    def _tint(self) -> None:
        if self._tone and self.palette().windowText().color() != theme.tone(self._tone):
            palette = QPalette()
            palette.setColor(theme.Role.WindowText, theme.tone(self._tone))
            self.setPalette(palette)


@surviving
class Elided(QWidget):
    """Text on a fixed number of lines, cut short if need be. Changing it moves nothing else."""

    def __init__(self, lines: int = 1, tone: str = "", right: bool = False) -> None:
        super().__init__()
        self.lines, self._tone, self._text = lines, tone, ""
        self._side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleDescription(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(50, self.lines * self.fontMetrics().lineSpacing())

    def wrapped(self, most: int) -> list[str]:
        """Broken at plain spaces."""
        metrics, words = self.fontMetrics(), self._text.split(" ")
        lines: list[str] = []
        while (
            len(lines) < most - 1 and metrics.horizontalAdvance(" ".join(words[:60])) > self.width()
        ):
            count = 1
            while (
                count < len(words)
                and metrics.horizontalAdvance(" ".join(words[: count + 1])) <= self.width()
            ):
                count += 1
            lines.append(" ".join(words[:count]))
            words = words[count:]
        lines += [" ".join(words[:60])] if words else []
        return [
            metrics.elidedText(line, Qt.TextElideMode.ElideRight, self.width()) for line in lines
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._tone:
                painter.setPen(theme.tone(self._tone))
            text = "\n".join(self.wrapped(self.lines))
            painter.drawText(self.rect(), self._side | Qt.AlignmentFlag.AlignVCenter, text)


class Notice(QWidget):
    """A message in place, with a button for each remedy."""

    def __init__(
        self, text: Label | Elided | None = None, closable: bool = False, stacked: bool = False
    ) -> None:
        super().__init__()
        self.label = text or Label(wrap=True)
        self.message: Message | None = None
        self._buttons = row()
        self._closable = closable
        if stacked:
            layout = column(self.label, row(self._buttons, STRETCH), margin=8)
        else:
            layout = row(self.label, self._buttons, margin=(8, 3, 4, 3))
            layout.setStretch(0, 1)
        self.setLayout(layout)
        if closable:
            layout.addWidget(small_button("✕", "Dismiss", lambda: self.tell(None)))
        self.hide()

    def tell(self, message: Message | None) -> None:
        before, self.message = self.message, message
        self.setVisible(message is not None)
        if message is None:
            return
        self.label.setText(message.text)
        labels = [label for label, _ in message.remedies]
        if before is None or labels != [label for label, _ in before.remedies]:
            clear(self._buttons)
            for index, label in enumerate(labels):
                self._buttons.addWidget(button(label, lambda k=index: self._remedy(k)))  # type: ignore[misc]
        if before is None or before.kind != message.kind:
            self.update()

    def _remedy(self, index: int) -> None:
        if message := self.message:
            if self._closable:
                self.tell(None)
            message.remedies[index][1]()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.message:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.tone(f"{self.message.kind} ground"))


def button(text: str, act: Callable[[], object], hint: str = "") -> QPushButton:
    widget = QPushButton(literal(text), autoDefault=False)
    widget.setToolTip(tip(hint))
    widget.clicked.connect(lambda: act())
    return widget


def small_button(text: str, hint: str, act: Callable[[], object]) -> QToolButton:
    widget = QToolButton(autoRaise=True)
    widget.setText(literal(text))
    widget.setToolTip(tip(hint))
    widget.setAccessibleName(hint)
    widget.clicked.connect(lambda: act())
    return widget


def action(
    parent: QWidget,
    text: str,
    act: Callable[[], object],
    *keys: str | QKeySequence.StandardKey,
    hint: str = "",
) -> QAction:
    """Added to `parent` if that is a menu."""
    made = QAction(text, parent)
    made.triggered.connect(lambda: act())
    sequences = [
        s
        for k in keys
        for s in ([QKeySequence(k)] if isinstance(k, str) else QKeySequence.keyBindings(k))
    ]
    made.setShortcuts(list({sequence.toString(): sequence for sequence in sequences}.values()))
    if hint:
        made.setToolTip(tip(hint + (f" ({made.shortcut().toString()})" if keys else "")))
    if isinstance(parent, QMenu):
        parent.addAction(made)
    return made


def pop_up(menu: QMenu, place: QPoint) -> None:
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(place)


Part = QWidget | QLayout | str | None
Margin = int | tuple[int, int, int, int]


def row(*parts: Part, margin: Margin = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, spacing)


def column(*parts: Part, margin: Margin = 0, spacing: int = 6) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, spacing)


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], margin: Margin, spacing: int
) -> QBoxLayout:
    """A string is the label of the widget that follows it."""
    layout.setContentsMargins(*((margin,) * 4 if isinstance(margin, int) else margin))
    layout.setSpacing(spacing)
    for part, following in zip(parts, (*parts[1:], None), strict=False):
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif isinstance(part, str):
            layout.addWidget(Label(part))
            if isinstance(following, QWidget) and not following.accessibleName():
                following.setAccessibleName(part)
        elif part is not None:
            layout.addWidget(part)
    return layout


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Flow(QLayout):
    """Widgets side by side, wrapped like words."""

    def __init__(self, *widgets: QWidget, gap: int = 8) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self._gap = gap
        self.setContentsMargins(0, 0, 0, 0)
        for widget in widgets:
            self.addWidget(widget)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((place.bottom() + 1 for _, place in self._places(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(60, 0)

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, place in self._places(rect.width()):
            item.setGeometry(place.translated(rect.topLeft()))

    def _places(self, width: int) -> list[tuple[QLayoutItem, QRect]]:
        shown = [item for item in self._items if not item.isEmpty()]
        height = max((item.sizeHint().height() for item in shown), default=0)
        places, left, top = [], 0, 0
        for item in shown:
            wide = min(item.sizeHint().width(), width)
            if left and left + wide > width:
                left, top = 0, top + height + 2
            places.append((item, QRect(left, top, wide, height)))
            left += wide + self._gap
        return places
