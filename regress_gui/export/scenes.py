"""The scenes of a fit: its points with the curve, and its residuals."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.names import sources
from regress_gui.data.rows import Flags, Floats, Ids, Rows, flagged, row_set, without
from regress_gui.data.table import Table
from regress_gui.document.view import View
from regress_gui.export.scene import Area, Frame, Line, Pair, Points, Scene
from regress_gui.model.axes import Axes
from regress_gui.model.equation import Piece
from regress_gui.model.fitting import Attempt
from regress_gui.model.result import Result

_MOST_LINKS = 300
_MOST_TERMS_DRAWN = 60


@dataclass(frozen=True, eq=False)
class Subject:
    """A table with a fit of it, as far as that got."""

    table: Table
    axes: Axes
    attempt: Attempt
    view: View

    @property
    def result(self) -> Result | None:
        return self.attempt.result

    @property
    def against_fitted(self) -> bool:
        """With several predictors there is no curve, and y is shown against the fit."""
        return bool(self.result and self.result.predictors)

    def across(self, rows: Rows, table: Table | None = None) -> Floats:
        values = Values(table or self.table, rows)
        if self.result and self.against_fitted:
            return self.result.curve.at(values)
        return values.of(self.axes.x.expression)

    def observed(self, rows: Rows, table: Table | None = None) -> Pair:
        y = Values(table or self.table, rows).of(self.axes.y.expression)
        return self.across(rows, table), y

    def moved(self) -> Ids:
        problem = self.attempt.problem
        names = sources(self.table, self.axes.x.expression, self.axes.y.expression)
        moved = self.table.moved({*names, *(problem.sources if problem else ())})
        return without(without(moved, self.table.deleted), self.table.added)

    def points(self, read: Callable[[Rows], Pair], follows_fit: bool) -> tuple[Points, ...]:
        """The rows of the table, each drawn as what it is: left out, used, or changed."""
        table, problem = self.table, self.attempt.problem

        def chunks(style: str) -> Iterable[Rows]:
            present = table.present()
            used = problem.usage.used if problem else present.copy()
            if not problem:
                used[table.excluded] = False
            if style == "left out":
                return flagged(present & ~used)
            changed: Flags = np.zeros(table.size, bool)
            changed[row_set(self.moved(), table.added)] = True
            return flagged(used & (changed if style == "changed" else ~changed))

        labels = {"left out": "left out", "point": "data", "changed": "moved or added"}
        return tuple(
            Points(style, partial(chunks, style), read, label, follows_fit)
            for style, label in labels.items()
        )

    def blank(self, y_label: str) -> Scene:
        """The x axis that the fit and its residuals share."""
        if self.against_fitted:
            return Scene(f"fitted {self.axes.y.label}", y_label, log_x=self.view.log_x)
        clock = self.table.clock if self.axes.x.is_time else None
        return Scene(self.axes.x.label, y_label, log_x=self.view.log_x and not clock, clock=clock)

    def extent(self) -> tuple[float, float]:
        """The range of x over the rows used."""
        assert self.result
        x = self.across(self.result.problem.usage.sample)
        return float(np.fmin.reduce(x)), float(np.fmax.reduce(x))


def fit_scene(subject: Subject) -> Scene:
    points = subject.points(subject.observed, subject.against_fitted)
    ghosts, links = _ghosts(subject)
    lines = [links, *_curves(subject)]
    return replace(
        subject.blank(subject.axes.y.label),
        points=(ghosts, *points),
        lines=tuple(lines),
        areas=_veils(subject),
        log_y=subject.view.log_y,
        legend=subject.view.terms,
    )


def residual_scene(subject: Subject) -> Scene:
    scene = replace(subject.blank("residual"), about_zero=True)
    if not (result := subject.result):
        return scene
    points = subject.points(lambda rows: (subject.across(rows), result.residuals_at(rows)), True)
    return replace(scene, points=points, lines=(Line.level("guide", 0),))


def _ghosts(subject: Subject) -> tuple[Points, Line]:
    """Where the moved points were measured, and a line from there to each."""
    moved, measured = subject.moved(), subject.table.as_measured()

    def link(_: Frame) -> Pair:
        rows = moved[:_MOST_LINKS]
        ends = subject.observed(rows, measured), subject.observed(rows)
        x, y = (np.column_stack([a, b, a * np.nan]).ravel() for a, b in zip(*ends, strict=True))
        return x, y

    read = partial(subject.observed, table=measured)
    ghosts = Points("ghost", list, read, "as measured", follows_fit=True, are_rows=False)
    return ghosts.only(moved), Line("link", link)


def _curves(subject: Subject) -> list[Line]:
    if not (result := subject.result):
        return []
    if subject.against_fitted:
        return [
            Line("curve", lambda frame: (frame.samples(), frame.samples()), "observed = fitted")
        ]
    low, high = subject.extent()

    def trace(function: Callable[[Floats], Floats], *ends: float) -> Callable[[Frame], Pair]:
        return lambda frame: (x := frame.samples(*ends), function(x))

    def contribution(piece: Piece, x: Floats) -> Floats:
        return piece.coefficient * Values(subject.table, slice(0, len(x)), x).of(piece.expression)

    pieces = result.equation.pieces[:_MOST_TERMS_DRAWN] if subject.view.terms else ()
    return [
        *(
            Line(f"line {index}", trace(partial(contribution, piece), low, high), piece.short, True)
            for index, piece in enumerate(pieces)
        ),
        Line("beyond", trace(result.along_x, -np.inf, low)),
        Line("beyond", trace(result.along_x, high, np.inf)),
        Line("curve", trace(result.along_x, low, high), "fit"),
    ]


def _veils(subject: Subject) -> tuple[Area, ...]:
    """Shade over what lies outside the fit range."""
    problem = subject.attempt.problem
    if not problem or not problem.specification.x_range or subject.against_fitted:
        return ()
    low, high = min(problem.specification.x_range), max(problem.specification.x_range)

    def trace(frame: Frame) -> Pair:
        left, right = min(frame.x.at(0), low), max(frame.x.at(frame.x.pixels), high)
        bottom, top = frame.y.at(0), frame.y.at(frame.y.pixels)
        x = [left, low, low, left, np.nan, high, right, right, high]
        return np.array(x), np.array([bottom, bottom, top, top, np.nan, bottom, bottom, top, top])

    return (Area("veil", trace),)
