"""The Result panel: coefficients, statistics, and what stands in the way of a fit."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.analyses.diagnostics.findings import Finding
from regress_gui.analyses.glossary import headline, words
from regress_gui.errors import counted
from regress_gui.fitting.advice import notes_on
from regress_gui.fitting.result import Result
from regress_gui.formula.pretty import pretty
from regress_gui.project import edits
from regress_gui.series.usage import FitError
from regress_gui.ui.panels.result.coefficients import COLUMNS, Assessment, coefficient_cells
from regress_gui.ui.remedies import offer
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Elided, Label, having, small_button, tip
from regress_gui.ui.widgets.cells import Grid, brief, shortened
from regress_gui.ui.widgets.layouts import STRETCH, clear, column, row
from regress_gui.ui.widgets.notice import Message, Notice

_SMALL_TABLE = 5_000


class ResultPanel(QWidget):
    def __init__(
        self, session: Session, copy: Callable[[], object], open_tool: Callable[[str], object]
    ) -> None:
        super().__init__()
        self._session, self._open_tool = session, open_tool
        self.table = Grid("Coefficients")
        self.table.setObjectName("coefficientTable")
        self.table.dispensable = ("textbook", "t", "z")
        self.problem = Notice(stacked=True)
        self.finding = Notice(stacked=True)
        self.notes = Label(tone="muted", wrap=True)
        self._assessed: Assessment | None = None
        self.values: dict[str, Elided] = {}
        self._grid = having(QGridLayout(), horizontalSpacing=6, verticalSpacing=2)
        self._grid.setColumnStretch(1, 1)
        self._grid.setColumnStretch(4, 1)
        self._grid.setColumnMinimumWidth(2, 2)
        self._list(["q", "rmse", "r_squared", "adjusted_r_squared", "n", "dof"])
        copier = small_button("Copy", "Copy the coefficients at full precision", copy)
        heading = row(Label("Result", bold=True), STRETCH, copier)
        self.setLayout(
            layout := column(
                heading,
                self.problem,
                self.table,
                self._grid,
                self.finding,
                self.notes,
                margin=(4, 0, 8, 4),
                spacing=4,
            )
        )
        layout.setStretchFactor(self.table, 1)
        session.changed.connect(self._show)

    def _list(self, keys: list[str]) -> None:
        clear(self._grid)
        self.values = {key: Elided(right=True) for key in keys}
        for index, (key, value) in enumerate(self.values.items()):
            label, definition = words(key)
            value.setAccessibleName(label)
            for offset, widget in enumerate((Label(label, "muted"), value)):
                widget.setToolTip(tip(definition))
                self._grid.addWidget(widget, index // 2, 3 * (index % 2) + offset)

    def _show(self) -> None:
        state = self._session.state
        for widget in (self.table, *self.values.values()):
            widget.setEnabled(not state.stale)
        if state.stale:
            self._session.jobs.drop(self)
            return
        result = state.result
        self.problem.tell(self._problem())
        if result is None:
            self._session.jobs.drop(self)
            self._assessed = None
            self.table.fill(COLUMNS[:2], [])
            self.finding.tell(None)
        elif state.dragged is None:
            self._assess(result)
        else:
            self._tabulate(result)
        statistics = headline(result) if result else dict.fromkeys(self.values, math.nan)
        if list(statistics) != list(self.values):
            self._list(list(statistics))
        for key, value in self.values.items():
            text = _statistic(key, statistics[key])
            value.setText(
                shortened(text, statistics[key], self.fontMetrics(), max(value.width(), 50))
            )
        if state.dragged is None:
            notes = " ".join(notes_on(result)) if result else ""
            self.notes.say(textwrap.shorten(notes, 220, placeholder=" …"))
            self.notes.setToolTip(tip(notes))

    def _assess(self, result: Result) -> None:
        """Intervals and findings can take longer than the fit, which is not kept waiting."""

        def done(assessment: Assessment) -> None:
            self._assessed = assessment
            if self._session.state.result is result:
                self._tabulate(result)
                self._tell(assessment.findings)
                self._session.assessed.emit()

        jobs = self._session.jobs
        patience = 0.1 if result.table.size <= _SMALL_TABLE else 0
        if not jobs.run(self, "", partial(Assessment.of, result), done, patience=patience):
            self._assessed = None
            self._tabulate(result)
            self.finding.tell(None)

    def _tabulate(self, result: Result) -> None:
        self.table.fill(*coefficient_cells(result, self._assessed))

    def _tell(self, findings: Sequence[Finding]) -> None:
        """The first, with the way to the others."""
        if not findings:
            self.finding.tell(None)
            return
        message = Message(findings[0].text, "warning", offer(self._session, findings[0].remedy))
        if len(findings) > 1:
            more = (
                counted(len(findings) - 1, "more finding") + "…",
                partial(self._open_tool, "Diagnostics"),
            )
            message = replace(message, remedies=(*message.remedies, more))
        self.finding.tell(message)

    def _problem(self) -> Message | None:
        session, state = self._session, self._session.state
        if (error := state.attempt.error) is None:
            doubts = state.result.doubts if state.result else ()
            return Message(" ".join(doubts), "warning") if doubts else None
        if not state.table.row_count:
            return Message("Type or paste numbers into the table, or open a file.")
        remedies: list[tuple[str, Callable[[], object]]] = []
        if isinstance(error, FitError) and len(error.rows):
            label = "Exclude this row" if len(error.rows) == 1 else "Exclude these rows"
            remedies.append((label, partial(session.apply, edits.exclude(error.rows))))
        if isinstance(error, FitError) and error.terms:
            omit = (*state.fit.model.omit, *error.terms)
            label = f"Tick off {pretty(error.terms[0]):.24}"
            remedies.append((label, partial(session.specify, "Tick Off Term", omit=omit)))
        return Message(str(error), "error", (*remedies, *offer(session, error.remedy)))


def _statistic(attribute: str, value: float) -> str:
    # 0.99999997 is not 1.
    nearly_one = attribute.endswith("r_squared") and 0.99999 < value < 1
    return f"1−{brief(1 - value, 1)}" if nearly_one else brief(value)
