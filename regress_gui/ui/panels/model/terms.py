"""The terms of a basis, each with its F-test where there are several predictors."""

from __future__ import annotations

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from regress_gui.analyses.catalogue import analyse
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.result import Result
from regress_gui.models.families.levels import level_of
from regress_gui.models.predictors import Predictors
from regress_gui.ui.panels.model.cards import Card, Change
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import having, tip
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.layouts import Flow

_MOST_CARDS = 100
_MOST_TESTED = 40
"""Each test is up to two fits."""


class Terms(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cards: list[Card] = []
        self._list = Flow(gap=10)
        self.setLayout(self._list)
        self._predictors: Predictors | None = None
        self._tested: Result | None = None

    def display(self, predictors: Predictors) -> None:
        """Cards are kept, so that the one in use keeps the focus."""
        self._predictors, state = predictors, self._session.state
        count = min(len(predictors.items), _MOST_CARDS)
        while len(self.cards) > count:
            card = self.cards.pop()
            card.blockSignals(True)  # A count that is being typed reports as it loses the focus.
            having(card, visible=False).deleteLater()
        while len(self.cards) < count:
            self.cards.append(card := Card(len(self.cards)))
            card.changed.connect(self._change)
            self._list.addWidget(card)
        self.setVisible(bool(count))
        terms = state.attempt.basis.listed if state.attempt.basis else ()
        for place, (card, item) in enumerate(zip(self.cards, predictors.items, strict=False)):
            with QSignalBlocker(card):
                card.display(predictors, predictors.model.suffixes.get(place, ""))
            if item.family and item.family.takes_text and not state.pending:
                card.display_levels([level_of(t.expression) for t in terms if t.item == place])
        wanted = predictors.several and count <= _MOST_TESTED and not state.curves
        self._test(state.whole if wanted else None)

    def _change(self, label: str, change: Change, gesture: object) -> None:
        if self._predictors:
            self._session.remodel(label, change(self._predictors), gesture)

    def _test(self, result: Result | None) -> None:
        if result is not self._tested:
            self._tested, jobs = result, self._session.jobs
            jobs.drop(self)
            self._clear()
            if result:
                work = partial(analyse, "term-tests", result)
                jobs.run(self, "", work, partial(self._show_tests, result), self._clear, 0.05)

    def _clear(self, why: InputError | None = None) -> None:
        for card in self.cards:
            having(card.test, text="", toolTip=tip(str(why or "")))

    def _show_tests(self, result: Result, sheet: Sheet) -> None:
        tests = {term: rest for term, _, *rest in sheet.rows()[:-1]}
        for card, checked in zip(self.cards, result.problem.items, strict=False):
            dof, f, p = tests.pop(checked.item.text, (0, math.nan, math.nan))
            if not math.isnan(p):
                chance = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
                name = f"F({dof:.0f}, {result.dof:.0f})"
                outcome = f" = {brief(f, 3)}, {chance}"
                width = card.test.fontMetrics().horizontalAdvance(name + outcome)
                card.test.setText((name if width <= card.test.width() else "F") + outcome)
                whole = f"{name} = {brief(f, 4)}, p = {brief(p, 2)}."
                card.test.setToolTip(tip(" ".join([whole, *sheet.notes])))
