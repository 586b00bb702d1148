"""Several fits on one plot, each over its own rows and in its own colour."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import TypeVar

from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.plotting.data import PlotData
from regress_gui.plotting.scene import Area, Frame, Line, Pair, Points, Scene
from regress_gui.plotting.styles import AMBER, GREEN, GREY, INK, PURPLE, RED, SERIES
from regress_gui.project.project import Project
from regress_gui.table.rows import Floats, Rows, flagged
from regress_gui.table.table import unique_names

_COLOURS = GREEN, RED, PURPLE, AMBER, INK, GREY
"""The blues are kept for the current fit."""
_SUFFIX = re.compile(r"\.[a-zA-Z]{3,7}\b")
Shape = TypeVar("Shape", Line, Area)
_OWN_STYLES = "curve", "beyond", "confidence", "prediction"


def stems(names: Sequence[str]) -> list[str]:
    """The data sets' names without the suffixes of their files, if those tell none apart."""
    short = [_SUFFIX.sub("", name) or name for name in names]
    return short if len(set(short)) == len(short) else list(names)


def stem(project: Project, dataset: int) -> str:
    ids = [one.id for one in project.datasets]
    return stems([one.name for one in project.datasets])[ids.index(dataset)]


def title(project: Project, fit: Fit) -> str:
    """What it is called wherever it is shown, and no other fit is."""
    titles = unique_names(_title(project, one) for one in project.fits)
    return titles[[one.id for one in project.fits].index(fit.id)]


def _title(project: Project, fit: Fit) -> str:
    """A numbered fit that is alone in its data set goes by that."""
    if len(project.datasets) == 1 or not fit.name.removeprefix("Fit ").isdigit():
        return fit.name
    dataset = stem(project, fit.series.dataset)
    alone = sum(one.series.dataset == fit.series.dataset for one in project.fits) == 1
    return dataset if alone else f"{fit.name}, {dataset}"


def colour_of(place: int) -> int:
    """The index of the styles of the fit at this place in its project."""
    turn, step = divmod(place, len(_COLOURS))
    return turn * len(SERIES) + SERIES.index(_COLOURS[step])


def obstacle(plot_data: PlotData, result: Result) -> str:
    """Why this fit cannot be drawn on this plot; empty if it can."""
    if plot_data.against_fitted or plot_data.axes.x.is_time == result.problem.axes.x.is_time:
        return ""
    return "Times and plain numbers cannot share an x axis."


class Sharing:
    """The marks of the other fits, by their ids. They are made once, and serve for every frame
    of a drag."""

    def __init__(
        self, plot_data: PlotData, project: Project, results: Mapping[int, object]
    ) -> None:
        others = {
            place: PlotData.of(result, plot_data.view)
            for place, fit in enumerate(project.fits)
            if isinstance(result := results.get(fit.id), Result) and not obstacle(plot_data, result)
        }
        everyone = plot_data, *others.values()
        self._x_labels = _distinct(*(one.title(one.axes.x) for one in everyone))
        self._y_labels = _distinct(*(one.title(one.axes.y) for one in everyone))
        if plot_data.against_fitted:
            self._x_labels = [f"fitted {label}" for label in self._y_labels]
        self._label = self._labelled(project, project.fit, plot_data)
        self._points: list[Points] = []
        self._lines: list[Line] = []
        for place, other in others.items():
            label = self._labelled(project, project.fits[place], other)
            self._add(plot_data, other, colour_of(place), label)

    def _labelled(self, project: Project, fit: Fit, plot_data: PlotData) -> str:
        label = title(project, fit)
        if (
            plot_data.result
            and plot_data.result.altered
            and fit.series.dataset != project.dataset.id
        ):
            label = f"altered {label}"  # Only the current data set's changes are told elsewhere.
        return f"{label}: {plot_data.axes.y.name}" if len(self._y_labels) > 1 else label

    def _add(self, plot_data: PlotData, other: PlotData, colour: int, label: str) -> None:
        result, problem = other.result, plot_data.attempt.problem
        assert result
        used, dots = result.problem.usage.used, f"dots {colour}"
        scale, shift = _to_clock_of(plot_data, other)

        def fitted(rows: Rows) -> Floats:
            return other.shown(result.curve.at(Values(other.table, rows)))

        def abscissas(rows: Rows) -> Floats:
            if plot_data.against_fitted:
                return fitted(rows)
            return Values(other.table, rows).of(other.axes.x.expression) * scale + shift

        def observed(rows: Rows) -> Pair:
            return abscissas(rows), Values(other.table, rows).of(other.axes.y.expression)

        points = Points(dots, partial(flagged, used), observed, are_rows=False)
        if plot_data.against_fitted:
            self._points.append(replace(points, label=label))
            return
        if problem and other.table is plot_data.table and _axes(other) == _axes(plot_data):
            # The points that both fits use are there already.
            rest = partial(flagged, used & ~problem.usage.used)
            self._points.append(Points(dots, rest, plot_data.observed))
        else:
            bars = other.errors if result.problem.weighting.bars else None
            self._points.append(replace(points, bars=bars))
        if other.against_fitted:  # It has no curve, but a fitted value for each row.
            rings = replace(points, style=f"rings {colour}", label=label)
            self._points.append(replace(rings, read=lambda rows: (abscissas(rows), fitted(rows))))
            return
        low, high = (end * scale + shift for end in other.extent())

        @lru_cache(maxsize=1)
        def trace(frame: Frame) -> Pair:
            x = frame.samples(low, high)
            return x, other.shown(result.along_x((x - shift) / scale))

        self._lines.append(Line(f"line {colour}", trace, label))

    def on(self, scene: Scene) -> Scene:
        """The current fit stays on top, and its curve takes the colour of its points."""
        if not self._points:
            return scene
        cut = next(k for k, points in enumerate(scene.points) if points.style == "point")
        own = replace(scene.points[cut], label="")
        return replace(
            scene,
            x_label=", ".join(self._x_labels),
            y_label=", ".join(self._y_labels),
            own_labels=(scene.x_label, scene.y_label),
            points=(*scene.points[:cut], *self._points, own, *scene.points[cut + 1 :]),
            lines=(*self._lines, *map(self._as_own, scene.lines)),
            areas=tuple(map(self._as_own, scene.areas)),
            legend=True,
        )

    def _as_own(self, shape: Shape) -> Shape:
        if shape.style not in _OWN_STYLES:
            return shape
        label = self._label if shape.style == "curve" else shape.label
        return replace(shape, style=f"own {shape.style}", label=label)


def _axes(plot_data: PlotData) -> object:
    return plot_data.axes.x.expression, plot_data.axes.y.expression


def _distinct(*labels: str) -> list[str]:
    return list(dict.fromkeys(labels))


def _to_clock_of(plot_data: PlotData, other: PlotData) -> tuple[float, float]:
    """The scale and shift that take the other's x to the plot's. Each table counts time in
    its own unit, from its own first day."""
    mine, theirs = plot_data.table.clock, other.table.clock
    if not (mine and theirs and other.axes.x.is_time):
        return 1.0, 0.0
    return theirs.seconds / mine.seconds, (theirs.origin - mine.origin) / mine.seconds
