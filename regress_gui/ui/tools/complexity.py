"""The Overfitting tool: how the errors change with the degree or the penalty."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt

from regress_gui.analyses.catalogue import analyse
from regress_gui.analyses.selection import resampling, validation
from regress_gui.analyses.sheet import Sheet
from regress_gui.fitting.result import Result
from regress_gui.plotting import charts, overlays
from regress_gui.plotting.data import PlotData
from regress_gui.ui.plot.gestures import Gesture
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.tool import Compute, Page, Tool

_SHARES = {"none": "", **{f"{share}%": f"{share}%" for share in (10, 20, 25, 30, 50)}}
_CURVES_DRAWN = 30


class Pick(Gesture):
    """A click or a drag on a chart chooses the model at that place."""

    def __init__(self, tool: Overfitting, start: QPointF) -> None:
        super().__init__(tool.chart, start)
        self._tool = tool

    def click(self, modifiers: Qt.KeyboardModifier) -> None:
        self.move(self.start, modifiers)

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self._tool.choose(self.frame.x.at(min(max(place.x(), 0), self.frame.x.pixels)), self.token)


class Overfitting(Tool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.test = self.add_choice(
            "test rows",
            "test",
            self._shares,
            on=["degree-sweep", "penalty-sweep"],
            hint="Held back from the fit, and marked on the plot",
        )
        self.add_count("seed", "seed", 0, hint="Draws other test rows, folds and resamples")
        self.chart.begin = lambda place, _: (
            Pick(self, place) if self.page.data is not None else None
        )
        self.chart.pointer_shape = lambda _: (
            Qt.CursorShape.SplitHCursor if self.page.data is not None else None
        )
        self.chart.nudge = self._step
        self._sweeps: dict[str, tuple[object, Sheet]] = {}

    def _shares(self) -> dict[str, object]:
        return {
            **_SHARES,
            **({"fresh points": "test"} if self.session.project.dataset.recipe else {}),
        }

    def pages(self) -> Mapping[str, Compute]:
        return {
            **{name: partial(self._by_count, name) for name in ("degree-sweep", "bias-variance")},
            **{name: partial(self._by_penalty, name) for name in ("penalty-sweep", "penalty-path")},
            "bootstrap": _bootstrap,
        }

    def _sweep(self, name: str, result: Result, *key: object) -> Sheet:
        """Moving the marker leaves the curves as they are."""
        key = (result.table, *key)
        if self._sweeps.get(name, (None,))[0] != key:
            self._sweeps[name] = key, analyse(name, result)
        return self._sweeps[name][1]

    def _by_count(self, name: str, _: PlotData, result: Result) -> Page:
        item = validation.swept_item(result)
        rest = validation.with_count(validation.settled(result), item, 0)
        sheet = self._sweep(name, result, rest, max(item.count, 15))
        return Page(
            scene=charts.sweep(sheet, item.count),
            notes=("Click the chart to choose that model.",),
            data=item,
        )

    def _by_penalty(self, name: str, _: PlotData, result: Result) -> Page:
        sheet = self._sweep(name, result, result.fit.fitted().with_method(penalty=""))
        note = f"Drag the marker to change λ. Effective terms: {result.parameters:.3g}."
        return Page(
            scene=charts.sweep(sheet, result.details["penalty"]),
            notes=(note,),
            data=result.details["penalty"],
        )

    def choose(self, value: float, gesture: object = None) -> None:
        if isinstance(self.page.data, float):
            self.session.specify("Change Penalty", gesture, penalty=f"{value:.3g}")
        elif (result := self.session.state.result) and self.page.data:
            item = validation.swept_item(result)
            count = int(np.clip(round(value), item.rule.least, item.rule.most))
            self.session.specify(
                "Change Degree",
                gesture,
                basis=validation.with_count(result.fit, item, count).model.basis,
            )

    def _step(self, right: int, _: int, __: bool) -> bool:
        if (data := self.page.data) is not None and right:
            self.choose(data * 1.3**right if isinstance(data, float) else data.count + right)
        return data is not None


def _bootstrap(plot_data: PlotData, result: Result) -> Page:
    overlay = overlays.faint_curves(plot_data, list(resampling.resamples(result, _CURVES_DRAWN)))
    return Page(analyse("bootstrap", result), overlay=overlay)
