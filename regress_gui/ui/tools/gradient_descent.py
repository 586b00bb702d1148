"""The Gradient Descent tool."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent

from regress_gui.analyses.catalogue import question
from regress_gui.analyses.teaching.gradient_descent import Descent
from regress_gui.fitting.result import Result
from regress_gui.formula.pretty import pretty
from regress_gui.plotting import charts, overlays
from regress_gui.plotting.data import PlotData
from regress_gui.table.rows import Floats
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.tool import Compute, Page, Tool
from regress_gui.ui.widgets.basic import button
from regress_gui.ui.widgets.fields import Choice

CONTOURS = "contours"
_BATCHES = {"batch": 0, "stochastic": 1, "mini-batch of 4": 4, "mini-batch of 32": 32}
_MOST_STEPS = 5_000


class GradientDescent(Tool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.steps = 0
        self.play = button("Play", self._toggle)
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self._tick)
        self.add_choice("", "batch", lambda: _BATCHES).setAccessibleName("Rows in each step")
        self.rate = self.add_number("rate", "learning_rate", 0, 1e6)
        self.add("", self.play)
        self.add("", button("Step", partial(self._advance, 1)))
        self.add("", button("Restart", lambda: self._advance(-self.steps)))
        self.pair = Choice(), Choice()
        for label, choice in zip(("across", "up"), self.pair, strict=True):
            choice.chosen.connect(self.refresh)
            self.add(label, choice, self._offer_terms, on=[CONTOURS])
        self._walked: tuple[object, Descent, Floats] | None = None

    def _offer_terms(self) -> None:
        if result := self.session.state.result:
            for choice in self.pair:
                choice.offer({pretty(term): index for index, term in enumerate(result.terms)})
            if self.pair[0].value == self.pair[1].value and len(result.terms) > 1:
                self.pair[1].display(int(not self.pair[0].value))

    def pages(self) -> Mapping[str, Compute]:
        pair = tuple(choice.currentIndex() for choice in self.pair)
        return {
            "descent": partial(self._page, self.steps, None),
            CONTOURS: partial(self._page, self.steps, pair),
        }

    def _page(
        self, steps: int, pair: tuple[int, ...] | None, plot_data: PlotData, result: Result
    ) -> Page:
        """A change of the data or the rate walks the same number of steps again from the start."""
        fit = result.fit
        key, rate, batch = (
            (result.table, fit),
            question(fit, "learning_rate"),
            question(fit, "batch"),
        )
        if (walked := self._walked) and walked[0] == key:
            _, descent, path = walked
        else:
            path = (descent := Descent.of(result)).walk(0, rate, batch)
        if (taken := len(path) - 1) < steps and not descent.diverged(path[-1]):
            path = np.vstack([path, descent.walk(steps - taken, rate, batch, path[-1], taken)[1:]])
        self._walked, path = (key, descent, path), path[: steps + 1]
        return Page(
            scene=charts.contours(descent, path, pair) if pair else charts.progress(descent, path),
            notes=(descent.verdict(path, rate, batch),),
            overlay=overlays.trial(plot_data, result, descent.to_user @ path[-1], "descent"),
            data=descent.diverged(path[-1]),
        )

    def _toggle(self) -> None:
        self._run(not self._timer.isActive())

    def _run(self, playing: bool) -> None:
        self._timer.start() if playing else self._timer.stop()
        self.play.setText("Pause" if playing else "Play")

    def _tick(self) -> None:
        if self.page.data is not False or self.steps >= _MOST_STEPS:
            self._run(False)
        elif self not in self.session.jobs.running:
            self._advance(1 + self.steps // 50)

    def _advance(self, steps: int) -> None:
        self.steps = min(self.steps + steps, _MOST_STEPS)
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._run(False)
        super().hideEvent(event)
