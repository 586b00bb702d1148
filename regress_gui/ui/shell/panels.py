"""The panels side by side: the data, the plots, and the model over its result."""

from __future__ import annotations

from PySide6.QtWidgets import QSplitter

from regress_gui.ui.panels.data.panel import DataPanel
from regress_gui.ui.panels.model.method import MethodBar
from regress_gui.ui.panels.model.panel import ModelPanel
from regress_gui.ui.panels.plot import PlotPanel
from regress_gui.ui.panels.result.panel import ResultPanel
from regress_gui.ui.session import Session
from regress_gui.ui.shell.exporting import Exporter
from regress_gui.ui.shell.side import Side
from regress_gui.ui.tools.panel import ToolPanel
from regress_gui.ui.widgets.layouts import boxed, column, row

_TABLE, _SIDE, _BORROWED = 336, 376, 40
"""Widths in pixels."""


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
        self.tools = ToolPanel(session)
        self.results = ResultPanel(session, exporter.copy_coefficients, self.tools.open)
        self.in_order = self.data, self.plots, self.model, self.method, self.results, self.tools
        model = column(self.model, row(self.method, margin=(4, 0, 8, 0)), margin=(0, 0, 0, 6))
        side = Side(boxed(model), self.results, self.tools)
        for place, panel in enumerate((self.data, self.plots, side)):
            self.addWidget(panel)
            self.setStretchFactor(place, int(panel is self.plots))
        self._widened = False
        session.viewed.connect(self._make_room)

    def _make_room(self) -> None:
        """A tool borrows some width from the table, and gives it back."""
        if self._widened != bool(self.tools.asked):
            self._widened = not self._widened
            if not self.data.isHidden():
                table, plots, side = self.sizes()
                step = _BORROWED if self._widened else -_BORROWED
                self.setSizes([table - step, plots, side + step])

    def share(self, width: int) -> None:
        """The plots get what the sides leave."""
        step = _BORROWED if self._widened else 0
        table, side = (0, 440) if self.data.isHidden() else (_TABLE - step, _SIDE + step)
        self.setSizes([table, width - table - side, side])

    def present(self, on: bool) -> None:
        """For a projector: larger type, points and lines, in the room that the table had."""
        self.data.setVisible(not on)
        for panel, factor in (
            (self.plots.plot, 1.6),
            (self.plots.equation, 1.4),
            (self.plots.residuals, 1.6),
            (self.results, 1.15),
        ):
            font = self.font()
            font.setPointSizeF(font.pointSizeF() * (factor if on else 1))
            panel.setFont(font)
        self.share(self.width())
        self._session.viewed.emit()
