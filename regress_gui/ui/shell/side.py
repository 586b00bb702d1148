"""The right of the window: the model, its result, and the questions put to it."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from regress_gui.ui.tools.catalogue import PAGES
from regress_gui.ui.tools.panel import ToolPanel
from regress_gui.ui.widgets.basic import having
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.layouts import column, scrolled

_TOOL_SHARES = {False: 0.45, True: 0.6}
"""Of the height: for most pages, and for those that are tall."""
_GRIP = 5
_RESULT_LINES = 10
"""What the result keeps beside a tool: enough for its answer, or for two curves'."""
_LEAST_SHARE = 0.35
"""Down to which a tool gives way to that."""


def _wanted(panel: QWidget, width: int) -> int:
    return panel.heightForWidth(width) if panel.hasHeightForWidth() else panel.sizeHint().height()


@surviving
class Side(QWidget):
    """An open tool takes the lower part, so that the plot keeps its room. Above it the model takes
    the height that it needs, but leaves some to the result, which scrolls."""

    def __init__(self, model: QWidget, result: QWidget, tools: ToolPanel) -> None:
        super().__init__()
        self._model, self._result, self._tools = model, scrolled(column(result)), tools
        self._least_width = result.minimumSizeHint
        for panel in (model, self._result, tools):
            having(panel, parent=self, cursor=Qt.CursorShape.ArrowCursor)
        self._share: float | None = None
        """The tool's, once the user has dragged its upper edge."""
        self._gripped = False
        tools.turned.connect(self._lay_out)

    def minimumSizeHint(self) -> QSize:
        width = max(self._model.minimumSizeHint().width(), self._least_width().width())
        return QSize(width, 24 * self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._lay_out()
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._gripped = 0 <= self._tools.y() - event.position().y() <= _GRIP

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._gripped and self._tools.asked:
            self._share = min(max(1 - event.position().y() / self.height(), 0.3), 0.75)
            self._lay_out()

    def _lay_out(self) -> None:
        model, tools, width, height = self._model, self._tools, self.width(), self.height()
        if tools.asked:
            rest = height - _RESULT_LINES * self.fontMetrics().height()
            spare = max((rest - model.minimumSizeHint().height()) / max(height, 1), _LEAST_SHARE)
            usual = min(_TOOL_SHARES[PAGES[tools.asked[-1]].tall], spare)
            lower = int((self._share or usual) * height)
            most = rest - lower
        else:
            lower = _wanted(tools, width)
            most = (height - lower) // 2
        top = min(_wanted(model, width), max(most, model.minimumSizeHint().height()))
        model.setGeometry(0, 0, width, top)
        self._result.setGeometry(0, top, width, max(height - lower - top - _GRIP, 0))
        tools.setGeometry(0, height - lower, width, lower)
        self.setCursor(Qt.CursorShape.SplitVCursor if tools.asked else Qt.CursorShape.ArrowCursor)
