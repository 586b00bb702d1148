"""The Diagnostics tool: findings with their remedies, and the residuals looked at in every way."""

from __future__ import annotations

from collections.abc import Mapping

from regress_gui.analyses.catalogue import ANALYSES
from regress_gui.analyses.diagnostics.findings import MOST_CURVES, find, why_none
from regress_gui.fitting.result import Result
from regress_gui.plotting import charts
from regress_gui.plotting.data import SHADINGS, PlotData
from regress_gui.ui.remedies import offer
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.tool import Compute, Page, Tool, analysis
from regress_gui.ui.widgets.fields import Choice
from regress_gui.ui.widgets.notice import Message


class Diagnostics(Tool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.kind, self.against = Choice(charts.RESIDUALS), Choice()
        self.shade = Choice({"all alike": "", **{words: name for name, words in SHADINGS.items()}})
        self.kind.setAccessibleName("Kind of residual")
        self.against.setMaximumWidth(9 * self.fontMetrics().height())
        self.add("", self.kind, on=["residuals"])
        self.add("against", self.against, self._offer_columns, on=["residuals"])
        self.add(
            "colour the points",
            self.shade,
            lambda: self.shade.display(session.view.shade),
            on=["influence"],
        )
        for name, entry in ANALYSES.items():
            for option in entry.options if entry.page else ():
                self.add_option(option, on=[name])
        self.kind.chosen.connect(self.refresh)
        self.against.chosen.connect(self.refresh)
        self.shade.chosen.connect(lambda name: session.look(shade=name))

    def is_of_all(self, page: str) -> bool:
        """Among many curves, findings are looked for in one at a time."""
        curves = self.session.state.curves
        return page == "findings" and bool(curves and len(curves.good) <= MOST_CURVES)

    def _offer_columns(self) -> None:
        table = listing.table if (listing := self.session.listing) else self.session.state.table
        numeric = {c.name: (c.name,) for c in table.columns if c.kind != "text"}
        self.against.offer(
            {"the x axis": "x", "the fit": "fit", "the row's number": "row", **numeric}
        )

    def pages(self) -> Mapping[str, Compute]:
        kind, against = str(self.kind.value), self.against.value or "x"
        return {
            "findings": self._findings,
            "residuals": lambda plot_data, _: Page(
                scene=charts.residuals(plot_data, kind, against)
            ),
            "quantiles": lambda _, result: Page(
                scene=charts.quantiles(result), notes=("Normal residuals lie along the line.",)
            ),
            "histogram": lambda _, result: Page(scene=charts.histogram(result)),
            "autocorrelation": lambda _, result: Page(
                scene=charts.autocorrelations(result),
                notes=("Independent residuals stay between the lines 19 times in 20.",),
            ),
            **{name: analysis(name) for name, entry in ANALYSES.items() if entry.page},
        }

    def _findings(self, _: PlotData, result: Result) -> Page:
        messages = [
            Message(found.text, "warning", offer(self.session, found.remedy))
            for found in find(result)
        ]
        return Page(messages=tuple(messages) or (Message(why_none(result)),))
