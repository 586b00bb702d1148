"""The Result panel: coefficients, statistics, and what stands in the way of a fit."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.document import edits
from regress_gui.export.pretty import pretty
from regress_gui.export.record import coefficients
from regress_gui.export.rounding import rounded_together
from regress_gui.model.analyses.glossary import headline, words
from regress_gui.model.result import Result
from regress_gui.model.usage import FitError
from regress_gui.ui.cells import Cell, Grid, brief, shortened
from regress_gui.ui.layouts import STRETCH, clear, column, row
from regress_gui.ui.notice import Notice
from regress_gui.ui.session import Message, Session
from regress_gui.ui.widgets import Elided, Label, having, small_button, tip


class ResultPanel(QWidget):
    def __init__(self, session: Session, copy: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self.table = Grid("Coefficients")
        self.table.setObjectName("coefficientTable")
        self.problem = Notice(stacked=True)
        self.notes = Label(tone="muted", wrap=True)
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
            return
        result = state.result
        self.problem.tell(self._problem())
        self.table.fill(*(_table(result) if result else (_headings(0.95)[:2], [])))
        statistics = headline(result) if result else dict.fromkeys(self.values, math.nan)
        if list(statistics) != list(self.values):
            self._list(list(statistics))
        for key, value in self.values.items():
            text = _statistic(key, statistics[key])
            value.setText(
                shortened(text, statistics[key], self.fontMetrics(), max(value.width(), 50))
            )
        if state.dragged is None:
            notes = " ".join(result.notes[len(result.doubts) :]) if result else ""
            self.notes.say(textwrap.shorten(notes, 220, placeholder=" …"))
            self.notes.setToolTip(tip(notes))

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
            omit = (*state.specification.omit, *error.terms)
            label = f"Tick off {pretty(error.terms[0]):.24}"
            remedies.append((label, partial(session.specify, "Tick Off Term", omit=omit)))
        if "too few for degree" in str(error) or " need at least " in str(error):
            shortest = partial(session.apply, edits.choose_method("svd"))
            remedies.append(("Minimum-norm solution", shortest))
        if "choose the logistic method" in str(error):
            remedies.append(
                ("Logistic fit", partial(session.apply, edits.choose_method("logistic")))
            )
        if "classes are separated" in str(error):
            remedies.append(
                ("Add a ridge penalty", partial(session.specify, "Add Penalty", penalty="1"))
            )
        return Message(str(error), "error", tuple(remedies))


def _statistic(attribute: str, value: float) -> str:
    # 0.99999997 is not 1.
    nearly_one = attribute.endswith("r_squared") and 0.99999 < value < 1
    return f"1−{brief(1 - value, 1)}" if nearly_one else brief(value)


def _short(error: float, text: str) -> str:
    """9.4e-5 takes less room than 0.000094."""
    return f"{error:.1e}".replace("e-0", "e-") if text.startswith("0.000") else text


def _headings(level: float) -> list[tuple[str, str]]:
    percent = f"{100 * level:g}%"
    return [
        ("term", "The basis function that the coefficient multiplies."),
        ("β", "The fitted coefficient. Copying gives every digit."),
        (
            "error",
            "Standard error: how much β would vary from one set of measurements to the next.",
        ),
        (f"{percent} CI", f"The {percent} confidence interval is β plus or minus this."),
        ("t", "β divided by its standard error."),
        ("p", "The chance of a t this far from zero if the true coefficient were zero."),
    ]


def _table(result: Result) -> tuple[list[tuple[str, str]], list[list[Cell]]]:
    """Only the columns that hold for this kind of fit."""
    headings, rows = _headings(result.level), _rows(result)
    if result.unit_factor is None:
        return headings[:2], [cells[:2] for cells in rows]
    if (scaled := result.scaled_errors) is not None:
        headings[2] = ("from σ", "The standard error that follows from σ as it was stated.")
        headings[4] = (
            "scaled",
            "The standard error from the scatter about the curve: the first times √(reduced χ²).",
        )
        for cells, error in zip(rows, scaled.tolist(), strict=True):
            cells[4] = Cell(error, rounded_together(0, error)[1])
        order = [0, 1, 2, 4, 3, 5]
        return [headings[k] for k in order], [[cells[k] for k in order] for cells in rows]
    if result.scale_known:
        headings[4] = ("z", headings[4][1])
    return headings, rows


def _rows(result: Result) -> list[list[Cell]]:
    straight = result.terms in (["1", "x"], ["x", "1"], ["x"])
    asides = {"1": "intercept", "x": "slope"} if straight else {"1": "constant"}
    rows = []
    for term, beta, error, t, p, low, high in coefficients(result):
        shown, shown_error = rounded_together(beta, error)
        half = high - beta
        rows.append(
            [
                Cell(term, pretty(term), aside=asides.get(term, "")),
                Cell(beta, shown),
                Cell(error, _short(error, shown_error)),
                Cell(
                    half,
                    f"±{_short(half, rounded_together(beta, half)[1])}" if half == half else "–",
                    hint=f"{brief(low, 8)} to {brief(high, 8)}",
                ),
                Cell(t, brief(round(t, 2) + 0.0, 3)),
                Cell(p, "<1e-99" if p < 1e-99 else brief(p, 2 if p >= 1e-3 else 1)),
            ]
        )
    return rows
