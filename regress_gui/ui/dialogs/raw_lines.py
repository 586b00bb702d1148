"""A file's lines as they are, marked with where its names, data and column breaks lie."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import (
    QColor,
    QFontDatabase,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import (
    QPlainTextEdit,
    QTextEdit,
)

from regress_gui.readers.sources import ReadOptions
from regress_gui.ui.widgets import theme

_GUTTER = 7
"""Characters taken by a line's number."""


class RawLines(QPlainTextEdit):
    """A double click sets or clears a column break."""

    def __init__(self, toggle: Callable[[int], object]) -> None:
        super().__init__(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setAccessibleName("Raw lines")
        self._toggle = toggle
        self._breaks: tuple[int, ...] = ()

    def display(self, lines: list[str], options: ReadOptions) -> None:
        text = "\n".join(
            f"{k:>{_GUTTER - 2}}  {line[:2000].replace(chr(9), ' → ')}"
            for k, line in enumerate(lines, 1)
        )
        if text != self.toPlainText():
            self.setPlainText(text)
            self.verticalScrollBar().setValue((options.first_line or 0) - 8)
        data = range(
            options.first_line or len(lines) + 1,
            min(options.last_line or len(lines), len(lines)) + 1,
        )
        marks = [self._mark(line, theme.tone("note ground")) for line in data]
        if options.header_line and options.header_line <= len(lines):
            marks.append(self._mark(options.header_line, theme.tone("warning ground")))
        self.setExtraSelections(marks)
        self._breaks = options.breaks
        self.viewport().update()

    def _mark(self, line: int, colour: QColor) -> QTextEdit.ExtraSelection:
        mark: Any = QTextEdit.ExtraSelection()
        mark.cursor = QTextCursor(self.document().findBlockByNumber(line - 1))
        mark.format.setBackground(colour)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        return mark  # type: ignore[no-any-return]

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (
            place := self.cursorForPosition(event.position().toPoint()).positionInBlock() - _GUTTER
        ) > 0:
            self._toggle(place)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        cursor = QTextCursor(self.firstVisibleBlock())
        left, line = self.cursorRect(cursor).left(), cursor.block().layout().lineAt(0)
        step = line.naturalTextWidth() / max(1, line.textLength()) if line.isValid() else 0
        with QPainter(self.viewport()) as painter:
            painter.setPen(theme.role(theme.Role.Highlight))
            for place in self._breaks:
                at = round(left + (place + _GUTTER) * step)
                painter.drawLine(at, 0, at, self.height())
