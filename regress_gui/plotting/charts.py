"""The tools' own charts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from regress_gui.analyses.catalogue import analyse
from regress_gui.analyses.diagnostics.influence import Influence, influence_of
from regress_gui.analyses.glossary import words
from regress_gui.analyses.sheet import Sheet
from regress_gui.analyses.teaching.gradient_descent import Descent
from regress_gui.errors import InputError
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ROW, column
from regress_gui.formula.pretty import pretty
from regress_gui.plotting.data import PlotData
from regress_gui.plotting.scene import Area, Frame, Line, Pair, Points, Scene
from regress_gui.plotting.scenes import with_residuals
from regress_gui.table.rows import Floats, Rows

RESIDUALS = {
    "raw": "raw",
    "relative, %": "relative",
    "studentized": "studentized",
    "leave-one-out": "leave_one_out",
}
_MOST_QUANTILES = 2_500


def residuals(plot_data: PlotData, kind: str, against: Any) -> Scene:
    """`against` is "x", "fit", "row", or a column's name in a tuple."""
    result = plot_data.result
    assert result
    label = next(label for label, name in RESIDUALS.items() if name == kind) + " residual"
    if isinstance(against, tuple) and against[0] not in plot_data.table:
        against = "x"

    def read(rows: Rows) -> Pair:
        ys = getattr(Influence.at(result, rows), kind)
        if against in ("x", "fit"):
            return plot_data.abscissas(rows) if against == "x" else result.fitted_at(rows), ys
        return Values(plot_data.table, rows).of(ROW if against == "row" else column(against[0])), ys

    blank = (
        plot_data.blank(label)
        if against == "x"
        else Scene(against if isinstance(against, str) else against[0], label)
    )
    return with_residuals(blank, plot_data.points(read, True))


def _scaled(result: Result) -> Floats:
    rows = influence_of(result)
    scaled = (
        rows.studentized
        if result.unit_factor is not None and result.dof > 1
        else rows.weighted / result.rmse
    )
    if len(scaled := scaled[np.isfinite(scaled)]) < 2:
        raise InputError("There are too few residuals that are not zero.")
    return scaled


def quantiles(result: Result) -> Scene:
    from scipy.special import ndtr, ndtri

    values = np.sort(_scaled(result))
    places = np.arange(len(values))
    if len(values) > _MOST_QUANTILES:  # Evenly along the line, which keeps the tails.
        places = np.unique((ndtr(np.linspace(-6, 6, _MOST_QUANTILES)) * len(values)).astype(int))
    expected = ndtri((places + 0.625) / (len(values) + 0.25))
    diagonal = Line("curve", lambda frame: (frame.samples(), frame.samples()))
    return Scene(
        "normal quantile",
        "studentized residual",
        (Points.of("point", expected, values[places]),),
        (diagonal,),
    )


def _bars(left: Floats, right: Floats, heights: Floats) -> Area:
    gaps, zeros = left * np.nan, np.zeros(len(left))
    x, y = (
        np.column_stack([left, left, right, right, gaps]),
        np.column_stack([zeros, heights, heights, zeros, gaps]),
    )
    return Area("bar", lambda _: (x.ravel(), y.ravel()), framed=True)


def histogram(result: Result) -> Scene:
    values = _scaled(result)
    counts, edges = np.histogram(values, int(np.clip(np.sqrt(len(values)) + 2, 5, 60)))
    step, x = edges[1] - edges[0], np.linspace(min(edges[0], -3), max(edges[-1], 3), 200)
    bell = Line.of("curve", x, len(values) * step * np.exp(-x * x / 2) / np.sqrt(2 * np.pi))
    bars = _bars(edges[:-1] + step / 25, edges[1:] - step / 25, counts.astype(float))
    return Scene("studentized residual", "rows", lines=(bell,), areas=(bars,))


def autocorrelations(result: Result) -> Scene:
    sheet, limit = analyse("autocorrelation", result), 1.96 / np.sqrt(result.n)
    lags = np.array(sheet["lag"], float)
    lines = [Line.of("link", (0.5, lags[-1] + 0.5), (level, level)) for level in (limit, -limit)]
    bars = _bars(lags - 0.3, lags + 0.3, np.array(sheet["autocorrelation"]))
    return Scene(
        "lag, in order of x", "autocorrelation", lines=tuple(lines), areas=(bars,), about_zero=True
    )


def sweep(sheet: Sheet, chosen: float) -> Scene:
    """Each column against the first, with a marker at the model in use."""
    first, *keys = (key for key in sheet if key not in ("cv_error_spread", "effective_parameters"))
    x, paths = np.array(sheet[first], float), "cv_error" not in sheet
    series = {key: y for key in keys[:60] if np.isfinite(y := np.array(sheet[key], float)).any()}
    if not series:
        raise InputError("There is nothing to draw for this model.")
    names = {key: key.removeprefix("b of ") if paths else words(key)[0] for key in series}
    lines = [
        Line("line " + str(k), partial(_fixed, x, y), pretty(names[key]))
        for k, (key, y) in enumerate(series.items())
    ]
    # Errors run to infinity where a fit interpolates, and would flatten the part that matters.
    values = np.concatenate(list(series.values()))
    if paths:
        reach = 3 * np.abs(np.array(list(series.values()))[:, -len(x) // 3 :]).max()
        ends = max(values.min(), -reach), min(values.max(), reach)
    else:
        first_values = np.nanmax([y[-1 if first == "penalty" else 0] for y in series.values()])
        ends = (
            max(np.nanmin(values[values > 0], initial=first_values), first_values / 300),
            min(np.nanmax(values), first_values * 10),
        )
    corners = Line.of("unseen", (x[0], x[-1]), ends)
    return Scene(
        "penalty λ" if first == "penalty" else first,
        "scaled β" if paths else "error",
        lines=(corners, *lines, Line.upright("curve", chosen)),
        log_x=first == "penalty",
        log_y=not paths,
        legend=True,
    )


def _fixed(x: Floats, y: Floats, _: Frame) -> Pair:
    return x, y


def singular_values(sheet: Sheet, kept: float | None) -> Scene:
    index = sheet["index"].astype(float)
    points = tuple(
        Points.of(f"dots {k}", index, sheet[key] / sheet[key][0], key)
        for k, key in enumerate(("as written", "as solved"))
    )
    cut = (Line.upright("curve", kept + 0.5, "kept up to here"),) if kept else ()
    return Scene("index", "σ / largest", points, cut, log_y=True, legend=True)


def progress(descent: Descent, path: Floats) -> Scene:
    q, least = descent.q(path), descent.least
    steps = np.arange(len(q), dtype=float)
    lines = Line.of("link", (0, max(20, len(q))), (least, least)), Line.of("trial", steps, q)
    return Scene("step", "Q", (Points.of("dots 0", steps[-1:], q[-1:]),), lines, log_y=least > 0)


def contours(descent: Descent, path: Floats, pair: Sequence[int]) -> Scene:
    """Of Q over two standardized coefficients, with the others at their best: ellipses."""
    terms = descent.result.terms
    if len(terms) < 2:
        raise InputError("Contours need at least two coefficients.")
    pair = list(pair) if pair[0] != pair[1] and 0 <= min(pair) <= max(pair) < len(terms) else [0, 1]
    best, (values, axes) = descent.best[pair], np.linalg.eigh(descent.hessian[np.ix_(pair, pair)])
    values, angles = np.maximum(values, 1e-12 * values[-1]), np.linspace(0, 2 * np.pi, 120)
    reach = float(np.linalg.norm(np.sqrt(values) * (axes.T @ best))) or 1.0
    circle = axes @ (np.array([np.cos(angles), np.sin(angles)]) / np.sqrt(values)[:, None])
    rings = [
        Line("guide", partial(_fixed, *(best[:, None] + share * reach * circle)))
        for share in np.arange(1, 12) / 6
    ]
    x, y = path[:, pair].T
    span = np.maximum(np.abs(best), np.abs(best).max() / 2)
    corners = Line.of("unseen", *np.array([best - span, best + span]).T)
    points = Points.of("dots 0", x[-1:], y[-1:]), Points.of("left out", best[:1], best[1:])
    labels = (f"scaled β of {terms[index]}" for index in pair)
    return Scene(
        next(labels), next(labels), points, (corners, *rings, Line("trial", partial(_fixed, x, y)))
    )
