"""The Algebra tool: what least squares does, for a class to see."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSlider

from regress_gui.analyses.catalogue import analyse
from regress_gui.analyses.teaching.algebra import Quadratic
from regress_gui.fitting.result import Result
from regress_gui.formula.pretty import pretty
from regress_gui.plotting import charts, overlays
from regress_gui.plotting.data import PlotData
from regress_gui.table.rows import Floats
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.controls import quietly
from regress_gui.ui.tools.frame.tool import Compute, Page, Tool, analysis
from regress_gui.ui.widgets.basic import Label, button, having
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.layouts import STRETCH, clear, column, scrolled

TRYING = "trial"
_MOST_SLIDERS, _NOTCHES = 20, 500


class Algebra(Tool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.add_switch(
            "Squared residuals",
            "squares",
            on=[TRYING],
            hint="Least squares makes the total area of the squares least",
        )
        self.add("", button("Back to the best", self._reset), on=[TRYING])
        self.sliders: list[QSlider] = []
        self._values: list[Label] = []
        self._terms: list[str] = []
        self._rows = QGridLayout()
        self._panel = scrolled(column(self._rows, STRETCH))
        self.body.addWidget(self._panel)
        self._quadratic: tuple[Result, Quadratic] | None = None
        self._squares = session.view.squares
        session.viewed.connect(self._viewed)

    def _viewed(self) -> None:
        if self._squares != self.session.view.squares:
            self._squares = self.session.view.squares
            self.refresh()

    def pages(self) -> Mapping[str, Compute]:
        offsets = np.array([slider.value() / _NOTCHES for slider in self.sliders])
        return {
            "design": analysis("design"),
            "normal-equations": analysis("normal-equations"),
            "singular-values": _singular_values,
            TRYING: partial(self._trying, offsets, self._terms),
        }

    def _trying(
        self, offsets: Floats, terms: list[str], plot_data: PlotData, result: Result
    ) -> Page:
        """A slider's whole travel moves the curve by about the spread of y."""
        if not self._quadratic or self._quadratic[0] is not result:
            self._quadratic = result, Quadratic.of(result)
        quadratic, beta = self._quadratic[1], result.coefficients.copy()
        if terms == result.terms[:_MOST_SLIDERS]:
            sizes = np.linalg.norm(quadratic.design, axis=0)[: len(offsets)]
            beta[: len(offsets)] += (
                offsets * 2 * (result.spread_norm or 1) / np.where(sizes > 0, sizes, 1)
            )
        q = quadratic.q(beta) if offsets.any() else result.q
        ratio = f", {q / result.q:.4g} times" if result.q else "; compare"
        note = f"Your curve has Q = {brief(q)}{ratio} the fit's {brief(result.q)}."
        return Page(
            widget=self._panel,
            notes=(note,),
            overlay=overlays.trial(plot_data, result, beta, "your curve"),
            data=beta,
        )

    def shown(self, page: Page) -> None:
        if page.widget is None or not (result := self.session.state.result):
            return
        if self._terms != result.terms[:_MOST_SLIDERS]:
            self._build(result.terms[:_MOST_SLIDERS])
        for label, value in zip(self._values, page.data.tolist(), strict=False):
            label.setText(brief(value))

    def _build(self, terms: list[str]) -> None:
        clear(self._rows)
        self._terms, self._values = terms, [Label() for _ in terms]
        self.sliders = [
            having(
                QSlider(Qt.Orientation.Horizontal),
                minimum=-_NOTCHES,
                maximum=_NOTCHES,
                singleStep=5,
            )
            for _ in terms
        ]
        for place, (term, slider, value) in enumerate(
            zip(terms, self.sliders, self._values, strict=True)
        ):
            slider.setAccessibleName(f"Coefficient of {term}")
            slider.valueChanged.connect(self.refresh)
            value.setFixedWidth(6 * self.fontMetrics().height())
            for grid_column, widget in enumerate(
                (Label(f"β of {pretty(term):.20}"), slider, value)
            ):
                self._rows.addWidget(widget, place, grid_column)

    def _reset(self) -> None:
        for slider in self.sliders:
            quietly(slider, slider.setValue, 0)
        self.refresh()


def _singular_values(_: PlotData, result: Result) -> Page:
    sheet = analyse("singular-values", result)
    return Page(scene=charts.singular_values(sheet, result.details.get("rank")), notes=sheet.notes)
