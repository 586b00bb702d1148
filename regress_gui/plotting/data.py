"""A table with its fit, read as the points of a plot."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from regress_gui.analyses.estimates import predictions
from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import FIT, column
from regress_gui.formula.names import sources
from regress_gui.formula.pretty import pretty
from regress_gui.plotting.scene import Frame, Pair, Points, Scene
from regress_gui.project.view import View
from regress_gui.series.axes import Axes, Axis
from regress_gui.series.usage import Criteria, Status, Usage
from regress_gui.table.rows import Floats, Ids, Rows, flagged, in_runs, row_set, without
from regress_gui.table.table import Table

SHADINGS = {"leverage": "by leverage", "cooks_distance": "by Cook's distance"}


@dataclass(frozen=True, eq=False)
class PlotData:
    """A table with a fit of it, as far as that got."""

    table: Table
    fitted_axes: Axes
    attempt: Attempt
    view: View

    @classmethod
    def of(cls, result: Result, view: View) -> PlotData:
        return cls(result.table, result.problem.axes, Attempt.of(result), view)

    @property
    def result(self) -> Result | None:
        return self.attempt.result

    @cached_property
    def _way_back(self) -> tuple[str, Callable[[Floats], Floats]] | None:
        result = self.result if self.view.measured else None
        return predictions.to_measured(result, result.problem.axes.y) if result else None

    @cached_property
    def axes(self) -> Axes:
        """Those of the plot, on which a transformed y may be shown as it was measured."""
        if not self._way_back:
            return self.fitted_axes
        name = self._way_back[0]
        return replace(self.fitted_axes, y=Axis(column(name), name, self.table[name].label, name))

    def shown(self, fitted: Floats) -> Floats:
        """Values of the fitted y, in the units of the plot."""
        return self._way_back[1](fitted) if self._way_back else fitted

    def traced(self, function: Callable[[Floats], Floats], *ends: float) -> Callable[[Frame], Pair]:
        """A function of x in the units of the fit, as a line between two ends or right across."""
        return lambda frame: (x := frame.samples(*ends), self.shown(function(x)))

    @property
    def against_fitted(self) -> bool:
        """With several predictors there is no curve, and y is shown against the fit."""
        return bool(self.result and self.result.predictors)

    def abscissas(self, rows: Rows, table: Table | None = None) -> Floats:
        values = Values(table or self.table, rows)
        if self.result and self.against_fitted:
            return self.shown(self.result.curve.at(values))
        return values.of(self.axes.x.expression)

    def observed(self, rows: Rows, table: Table | None = None) -> Pair:
        y = Values(table or self.table, rows).of(self.axes.y.expression)
        return self.abscissas(rows, table), y

    def residuals(self, rows: Rows) -> Pair:
        assert self.result
        x, y = self.observed(rows)
        with np.errstate(all="ignore"):
            return x, y - self.shown(self.result.curve.at(Values(self.table, rows)))

    def errors(self, rows: Rows) -> Pair:
        """Half the lengths of the error bars."""
        assert self.result
        values, weighting = Values(self.table, rows), self.result.problem.weighting
        if weighting.follows_fit:
            values = values.given({FIT: self.result.curve.at(values)})
        wide, tall = (
            values.of(s) if s else np.full(values.count, np.nan)
            for s in (weighting.sigma_x, weighting.bars)
        )
        if self._way_back:
            y = values.of(self.fitted_axes.y.expression)
            tall = np.abs(self.shown(y + tall / 1024) - self.shown(y - tall / 1024)) * 512
        return wide, tall

    def moved(self) -> Ids:
        problem = self.attempt.problem
        names = sources(self.table, self.axes.x.expression, self.axes.y.expression)
        read = (n for n in (problem.sources if problem else ()) if self.table[n].kind != "text")
        moved = self.table.moved({*names, *read})
        return without(without(moved, self.table.deleted), self.table.added)

    def points(
        self, read: Callable[[Rows], Pair], follows_fit: bool, bars: bool = False
    ) -> tuple[Points, ...]:
        """The rows of the table, each drawn as what it is: left out, used, changed or held back."""
        table, problem = self.table, self.attempt.problem

        def chunks(style: str) -> Iterable[Rows]:
            changed = row_set(self.moved(), table.added)
            usage = problem.usage if problem else Usage.of(table, Criteria(()))
            if style == "changed":
                return in_runs(changed[usage.used[changed]])
            if style != "point" and usage.n == table.row_count:
                return ()
            if style == "point" and not len(changed):
                return usage.chunks()
            if style == "point":
                flags = usage.used.copy()
                flags[changed] = False
            elif style == "test":
                flags = usage.status == Status.HELD_BACK.value
            else:
                flags = ~usage.used & (usage.status < Status.HELD_BACK.value)
            return flagged(flags)

        labels = {"left out": "left out", "point": "data", "changed": "moved or added"}
        if problem and problem.fit.series.test:
            labels["test"] = "test"
        errors = (
            self.errors if bars and self.result and self.result.problem.weighting.bars else None
        )
        shade = self.shading and self.shading[0]
        return tuple(
            Points(
                style,
                partial(chunks, style),
                read,
                label,
                follows_fit or bool(shade),
                bars=None if style == "left out" else errors,
                shade=shade if style == "point" else None,
            )
            for style, label in labels.items()
        )

    @cached_property
    def shading(self) -> tuple[Callable[[Rows], Floats], float] | None:
        """Each row's colour from 0 to 1, and the value that 1 stands for."""
        result, name = self.result, self.view.shade
        if not result or name not in SHADINGS or result.unit_factor is None:
            return None
        from regress_gui.analyses.diagnostics.influence import Influence

        def values(rows: Rows) -> Floats:
            return np.nan_to_num(getattr(Influence.at(result, rows), name))  # type: ignore[no-any-return]

        most = float(values(result.problem.usage.sample).max()) or 1.0
        return lambda rows: values(rows) / most, most

    @staticmethod
    def title(axis: Axis) -> str:
        return axis.label if axis.column else pretty(axis.label).replace("`", "")

    def blank(self, y_label: str) -> Scene:
        """The x axis that the fit and its residuals share."""
        if self.against_fitted:
            return Scene(f"fitted {self.title(self.axes.y)}", y_label, log_x=self.view.log_x)
        clock = self.table.clock if self.axes.x.is_time else None
        return Scene(
            self.title(self.axes.x), y_label, log_x=self.view.log_x and not clock, clock=clock
        )

    def extent(self) -> tuple[float, float]:
        """The range of x over the rows used."""
        assert self.result
        x = self.abscissas(self.result.problem.usage.sample)
        return float(np.fmin.reduce(x)), float(np.fmax.reduce(x))
