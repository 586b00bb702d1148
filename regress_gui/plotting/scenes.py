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
from regress_gui.plotting.data import SHADINGS, PlotData
from regress_gui.plotting.scene import Area, Frame, Line, Pair, Points, Scene
from regress_gui.table.rows import Floats

_MOST_LINKS = 300
_MOST_TERMS_DRAWN = 60
_MOST_SQUARES = 300


def fit_scene(plot_data: PlotData) -> Scene:
    points = plot_data.points(plot_data.observed, plot_data.against_fitted, bars=True)
    ghosts, links = _ghosts(plot_data)
    result, view, shading = plot_data.result, plot_data.view, plot_data.shading
    areas = [*_veils(plot_data), *_bands(plot_data)]
    if result and view.squares and not plot_data.against_fitted:
        areas.append(squares(plot_data, result.along_x, "square"))
    return replace(
        plot_data.blank(plot_data.title(plot_data.axes.y)),
        points=(ghosts, *points),
        lines=(links, *_truth(plot_data), *_curves(plot_data)),
        areas=tuple(areas),
        log_y=view.log_y,
        legend=view.terms
        or bool(result and view.measured and predictions.is_median(result))
        or bool(result and (result.fit.series.test or question(result.fit, "truth"))),
        key=(SHADINGS[view.shade].removeprefix("by "), 0, shading[1]) if shading else None,
    )


def residual_scene(plot_data: PlotData) -> Scene:
    blank = plot_data.blank("residual")
    if not plot_data.result:
        return replace(blank, about_zero=True)
    return with_residuals(blank, plot_data.points(plot_data.residuals, True, bars=True))


def with_residuals(blank: Scene, points: tuple[Points, ...]) -> Scene:
    """Rows that were left out do not set the scale. A curve can miss them by any amount, which
    would flatten the residuals of the others and hide a wrong model."""
    return replace(
        blank,
        points=tuple(replace(one, sets_y=one.style != "left out") for one in points),
        lines=(Line.level("guide", 0),),
        about_zero=True,
    )


def _ghosts(plot_data: PlotData) -> tuple[Points, Line]:
    """Where the moved points were measured, and a line from there to each."""
    moved, measured = plot_data.moved(), plot_data.table.as_measured()

    def link(_: Frame) -> Pair:
        rows = moved[:_MOST_LINKS]
        ends = plot_data.observed(rows, measured), plot_data.observed(rows)
        x, y = (np.column_stack([a, b, a * np.nan]).ravel() for a, b in zip(*ends, strict=True))
        return x, y

    read = partial(plot_data.observed, table=measured)
    ghosts = Points("ghost", list, read, "as measured", follows_fit=True, are_rows=False)
    return ghosts.only(moved), Line("link", link)


def _curves(plot_data: PlotData) -> list[Line]:
    if not (result := plot_data.result):
        return []
    if plot_data.against_fitted:
        diagonal = Line(
            "curve", lambda frame: (frame.samples(), frame.samples()), "observed = fitted"
        )
        return [] if plot_data.axes.y.classes else [diagonal]
    low, high = plot_data.extent()

    def contribution(piece: Piece, frame: Frame) -> Pair:
        x = frame.samples(low, high)
        return x, piece.coefficient * result.on_x(x).of(piece.expression)

    additive = (
        plot_data.view.terms
        and plot_data.axes is plot_data.fitted_axes
        and not result.equation.logistic
    )
    median = plot_data.axes is not plot_data.fitted_axes and predictions.is_median(result)
    pieces = result.equation.pieces[:_MOST_TERMS_DRAWN] if additive else ()
    return [
        *(
            Line(f"line {k}", partial(contribution, piece), pretty(piece.short), True)
            for k, piece in enumerate(pieces)
        ),
        Line("beyond", plot_data.traced(result.along_x, -np.inf, low)),
        Line("beyond", plot_data.traced(result.along_x, high, np.inf)),
        Line("curve", plot_data.traced(result.along_x, low, high), "median" if median else "fit"),
    ]


def _truth(plot_data: PlotData) -> list[Line]:
    result = plot_data.result
    if not result or not question(result.fit, "truth"):
        return []
    try:
        truth = result.problem.names.formula(question(result.fit, "truth"))
    except InputError:  # A column that it named is gone.
        return []
    if result.predictors or truth.columns(into_x=False) or plot_data.fitted_axes.y.column is None:
        return []
    return [Line("truth", plot_data.traced(lambda x: result.on_x(x).of(truth)), "true function")]


def _bands(plot_data: PlotData) -> list[Area]:
    result, view = plot_data.result, plot_data.view
    if not result or plot_data.against_fitted or result.unit_factor is None:
        return []

    def trace(interval: Callable[[Band, Result, Floats], Pair], frame: Frame) -> Pair:
        x = frame.samples()
        ends = interval(band_of(plot_data.attempt.before or result), result, x)
        if plot_data.axes is not plot_data.fitted_axes:
            ends = predictions.measured_ends(
                result, plot_data.fitted_axes.y, result.along_x(x), ends
            )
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


def squares(plot_data: PlotData, function: Callable[[Floats], Floats], style: str) -> Area:
    """On each residual, a figure that is square on the page."""
    assert plot_data.result
    rows = plot_data.result.problem.usage.sample
    x, y = plot_data.observed(rows[:: -(-len(rows) // _MOST_SQUARES)])
    fitted = plot_data.shown(function(x))

    def trace(frame: Frame) -> Pair:
        with np.errstate(all="ignore"):
            beside = frame.x.value(
                frame.x.place(x) + np.clip(frame.y.place(fitted) - frame.y.place(y), -1e4, 1e4)
            )
        known = np.isfinite(beside)
        corners = (x, x, beside, beside, x * np.nan), (y, fitted, fitted, y, x * np.nan)
        xs, ys = (np.column_stack(parts)[known].ravel() for parts in corners)
        return xs, ys

    return Area(style, trace)


def _veils(plot_data: PlotData) -> tuple[Area, ...]:
    """Shade over what lies outside the fit range."""
    problem = plot_data.attempt.problem
    if not problem or not problem.fit.series.x_range or plot_data.against_fitted:
        return ()
    low, high = min(problem.fit.series.x_range), max(problem.fit.series.x_range)

    def trace(frame: Frame) -> Pair:
        left, right = min(frame.x.at(0), low), max(frame.x.at(frame.x.pixels), high)
        bottom, top = frame.y.at(0), frame.y.at(frame.y.pixels)
        x = [left, low, low, left, np.nan, high, right, right, high]
        return np.array(x), np.array([bottom, bottom, top, top, np.nan, bottom, bottom, top, top])

    return (Area("veil", trace),)
