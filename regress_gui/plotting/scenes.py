"""The scenes of a fit: its points with the curve, and its residuals."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from regress_gui.analyses.catalogue import question
from regress_gui.analyses.estimates import predictions
from regress_gui.errors import InputError
from regress_gui.fitting.equation import Piece
from regress_gui.fitting.intervals.bands import Band, band_of
from regress_gui.fitting.result import Result
from regress_gui.formula.pretty import pretty
from regress_gui.plotting.scene import Area, Frame, Line, Pair, Points, Scene
from regress_gui.plotting.subject import SHADINGS, Subject
from regress_gui.table.rows import Floats

_MOST_LINKS = 300
_MOST_TERMS_DRAWN = 60
_MOST_SQUARES = 300


def fit_scene(subject: Subject) -> Scene:
    points = subject.points(subject.observed, subject.against_fitted, bars=True)
    ghosts, links = _ghosts(subject)
    result, view, shading = subject.result, subject.view, subject.shading
    areas = [*_veils(subject), *_bands(subject)]
    if result and view.squares and not subject.against_fitted:
        areas.append(squares(subject, result.along_x, "square"))
    return replace(
        subject.blank(subject.title(subject.axes.y)),
        points=(ghosts, *points),
        lines=(links, *_truth(subject), *_curves(subject)),
        areas=tuple(areas),
        log_y=view.log_y,
        legend=view.terms
        or bool(result and view.measured and predictions.is_median(result))
        or bool(result and (result.fit.series.test or question(result.fit, "truth"))),
        key=(SHADINGS[view.shade].removeprefix("by "), 0, shading[1]) if shading else None,
    )


def residual_scene(subject: Subject) -> Scene:
    blank = subject.blank("residual")
    if not subject.result:
        return replace(blank, about_zero=True)
    return with_residuals(blank, subject.points(subject.residuals, True, bars=True))


def with_residuals(blank: Scene, points: tuple[Points, ...]) -> Scene:
    """Rows that were left out do not set the scale. A curve can miss them by any amount, which
    would flatten the residuals of the others and hide a wrong model."""
    return replace(
        blank,
        points=tuple(replace(one, sets_y=one.style != "left out") for one in points),
        lines=(Line.level("guide", 0),),
        about_zero=True,
    )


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
        diagonal = Line(
            "curve", lambda frame: (frame.samples(), frame.samples()), "observed = fitted"
        )
        return [] if subject.axes.y.classes else [diagonal]
    low, high = subject.extent()

    def contribution(piece: Piece, frame: Frame) -> Pair:
        x = frame.samples(low, high)
        return x, piece.coefficient * result.on_x(x).of(piece.expression)

    additive = (
        subject.view.terms and subject.axes is subject.fitted_axes and not result.equation.logistic
    )
    median = subject.axes is not subject.fitted_axes and predictions.is_median(result)
    pieces = result.equation.pieces[:_MOST_TERMS_DRAWN] if additive else ()
    return [
        *(
            Line(f"line {k}", partial(contribution, piece), pretty(piece.short), True)
            for k, piece in enumerate(pieces)
        ),
        Line("beyond", subject.traced(result.along_x, -np.inf, low)),
        Line("beyond", subject.traced(result.along_x, high, np.inf)),
        Line("curve", subject.traced(result.along_x, low, high), "median" if median else "fit"),
    ]


def _truth(subject: Subject) -> list[Line]:
    result = subject.result
    if not result or not question(result.fit, "truth"):
        return []
    try:
        truth = result.problem.names.formula(question(result.fit, "truth"))
    except InputError:  # A column that it named is gone.
        return []
    if result.predictors or truth.columns(into_x=False) or subject.fitted_axes.y.column is None:
        return []
    return [Line("truth", subject.traced(lambda x: result.on_x(x).of(truth)), "true function")]


def _bands(subject: Subject) -> list[Area]:
    result, view = subject.result, subject.view
    if not result or subject.against_fitted or result.unit_factor is None:
        return []

    def trace(interval: Callable[[Band, Result, Floats], Pair], frame: Frame) -> Pair:
        x = frame.samples()
        ends = interval(band_of(subject.attempt.before or result), result, x)
        if subject.axes is not subject.fitted_axes:
            ends = predictions.measured_ends(result, subject.fitted_axes.y, result.along_x(x), ends)
        low, high = ends
        known = ~np.isnan(low) & (high > (0 if frame.y.log else -np.inf))
        y = np.append(low[known], high[known][::-1])
        edges = frame.y.at(-3 * frame.y.pixels), frame.y.at(4 * frame.y.pixels)
        return np.append(x[known], x[known][::-1]), y.clip(min(edges), max(edges))

    kinds = (("prediction", Band.prediction), ("confidence", Band.confidence))
    return [
        Area(name, partial(trace, interval), f"{100 * result.level:g}% {name} band")
        for name, interval in kinds
        if getattr(view, name)
    ]


def squares(subject: Subject, function: Callable[[Floats], Floats], style: str) -> Area:
    """On each residual, a figure that is square on the page."""
    assert subject.result
    rows = subject.result.problem.usage.sample
    x, y = subject.observed(rows[:: -(-len(rows) // _MOST_SQUARES)])
    fitted = subject.shown(function(x))

    def trace(frame: Frame) -> Pair:
        with np.errstate(all="ignore"):
            beside = frame.x.value(
                frame.x.place(x) + np.clip(frame.y.place(fitted) - frame.y.place(y), -1e4, 1e4)
            )
        known = np.isfinite(beside)
        corners = (x, x, beside, beside, x * np.nan), (y, fitted, fitted, y, x * np.nan)
        across, up = (np.column_stack(parts)[known].ravel() for parts in corners)
        return across, up

    return Area(style, trace)


def _veils(subject: Subject) -> tuple[Area, ...]:
    """Shade over what lies outside the fit range."""
    problem = subject.attempt.problem
    if not problem or not problem.fit.series.x_range or subject.against_fitted:
        return ()
    low, high = min(problem.fit.series.x_range), max(problem.fit.series.x_range)

    def trace(frame: Frame) -> Pair:
        left, right = min(frame.x.at(0), low), max(frame.x.at(frame.x.pixels), high)
        bottom, top = frame.y.at(0), frame.y.at(frame.y.pixels)
        x = [left, low, low, left, np.nan, high, right, right, high]
        return np.array(x), np.array([bottom, bottom, top, top, np.nan, bottom, bottom, top, top])

    return (Area("veil", trace),)
