"""A message in place, with its remedies."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QWidget,
)

from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import Elided, Label, button, small_button
from regress_gui.ui.widgets.layouts import STRETCH, clear, column, row


@dataclass(frozen=True)
class Message:
    text: str
    kind: str = "note"
    """note, warning or error."""
    remedies: tuple[tuple[str, Callable[[], object]], ...] = ()


class Notice(QWidget):
    """A message in place, with a button for each remedy."""

    dismissed = Signal()

    def __init__(
        self, text: Label | Elided | None = None, closable: bool = False, stacked: bool = False
    ) -> None:
        super().__init__()
        self.label = text or Label(wrap=True)
        self.message: Message | None = None
        self._buttons = row()
        self._closable = closable
        if stacked:
            self.setLayout(column(self.label, last := row(self._buttons, STRETCH), margin=8))
        else:
            self.setLayout(last := row(self.label, self._buttons, margin=(8, 3, 4, 3)))
            last.setStretch(0, 1)
        if closable:
            last.addWidget(small_button("✕", "Dismiss", self._dismiss))
        self.hide()

    def _dismiss(self) -> None:
        self.tell(None)
        self.dismissed.emit()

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
