"""The right of the window: the model, its result, and the questions put to it."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QWidget

from regress_gui.ui.tools.panel import ToolPanel
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.layouts import column, scrolled

_TOOL_SHARE = 0.45
_RESULT_LINES = 8
"""What the result keeps beside a tool: enough for its answer."""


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
            panel.setParent(self)

    def minimumSizeHint(self) -> QSize:
        width = max(self._model.minimumSizeHint().width(), self._least_width().width())
        return QSize(width, 24 * self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            model, tools, width = self._model, self._tools, self.width()
            lower = int(_TOOL_SHARE * self.height()) if tools.asked else _wanted(tools, width)
            upper = self.height() - lower
            most = (
                upper - _RESULT_LINES * self.fontMetrics().height() if tools.asked else upper // 2
            )
            top = min(_wanted(model, width), max(most, model.minimumSizeHint().height()))
            model.setGeometry(0, 0, width, top)
            self._result.setGeometry(0, top, width, upper - top)
            tools.setGeometry(0, upper, width, lower)
        return super().event(event)
