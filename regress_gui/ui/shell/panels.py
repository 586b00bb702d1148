"""The panels side by side: the data, the plots, and the model over its result."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QSplitter, QWidget

from regress_gui.ui.panels.data.panel import DataPanel
from regress_gui.ui.panels.model.method import MethodBar
from regress_gui.ui.panels.model.panel import ModelPanel
from regress_gui.ui.panels.plot import PlotPanel
from regress_gui.ui.panels.result.panel import ResultPanel
from regress_gui.ui.session import Session
from regress_gui.ui.shell.exporting import Exporter
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.layouts import boxed, column, row


@surviving
class _Side(QWidget):
    """The model takes the height that it needs, but leaves the result at least half."""

    def __init__(self, model: QWidget, result: QWidget) -> None:
        super().__init__()
        self._model, self._result = model, result
        for panel in (model, result):
            panel.setParent(self)

    def minimumSizeHint(self) -> QSize:
        model, result = self._model.minimumSizeHint(), self._result.minimumSizeHint()
        return QSize(max(model.width(), result.width()), model.height() + result.height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            model, width, height = self._model, self.width(), self.height()
            wanted = model.heightForWidth(width)
            wanted = model.sizeHint().height() if wanted < 0 else wanted
            top = min(wanted, max(height // 2, model.minimumSizeHint().height()))
            model.setGeometry(0, 0, width, top)
            self._result.setGeometry(0, top, width, height - top)
        return super().event(event)


class Panels(QSplitter):
    def __init__(self, session: Session, exporter: Exporter) -> None:
        super().__init__(childrenCollapsible=False)
        self._session = session
        # The plots hear of a change first, since they fetch the other fits that the list shows.
        self.plots = PlotPanel(session, exporter.copy_equation)
        self.data = DataPanel(session)
        self.model = ModelPanel(session)
        self.method = MethodBar(session)
        self.model.heading.addWidget(self.method.choice)
        self.results = ResultPanel(session, exporter.copy_coefficients, self.plots.tools.open)
        self.in_order = self.data, self.plots, self.model, self.method, self.results
        model = column(self.model, row(self.method, margin=(4, 0, 8, 0)), margin=(0, 0, 0, 6))
        side = _Side(boxed(model), self.results)
        for place, panel in enumerate((self.data, self.plots, side)):
            self.addWidget(panel)
            self.setStretchFactor(place, int(panel is self.plots))

    def share(self, width: int) -> None:
        """The plots get what the sides leave."""
        table, side = (0, 440) if self.data.isHidden() else (336, 376)
        self.setSizes([table, width - table - side, side])

    def present(self, on: bool) -> None:
        """For a projector: larger type, points and lines, in the room that the table had."""
        self.data.setVisible(not on)
        for panel, factor in (
            (self.plots.plot, 1.6),
            (self.plots.equation, 1.4),
            (self.plots.tabs, 1.2),
            (self.results, 1.15),
        ):
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * (factor if on else 1))
            panel.setFont(font)
        self.share(self.width())
        self._session.viewed.emit()
