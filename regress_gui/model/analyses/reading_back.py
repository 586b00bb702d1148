"""From y back to x: unknown samples and the x-intercept."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.data.clock import time_text
from regress_gui.data.column import Column
from regress_gui.data.errors import InputError
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.expression import apply
from regress_gui.data.rows import Floats, Ids
from regress_gui.model import typed
from regress_gui.model.analyses import estimates
from regress_gui.model.analyses.sheet import Sheet
from regress_gui.model.result import Result
from regress_gui.model.usage import Status

_GRID = 2_001
MOST_SAMPLES = 100_000


def extent(result: Result) -> tuple[float, float]:
    if result.predictors:
        raise InputError("Reading x back needs a model with x as its only predictor.")
    x = Values(result.table, result.problem.usage.sample).of(result.problem.axes.x.expression)
    return float(np.nanmin(x)), float(np.nanmax(x))


def roots(result: Result, y: Floats) -> tuple[Ids, Floats]:
    """Every x at which the curve has one of these values, as pairs of (which y, x).

    All are found within the data's range and as far again on either side; beyond that, only the
    nearest, and only for a y that has no other.
    """
    low, high = extent(result)
    span = (high - low) or abs(high) or 1.0
    far = span * np.geomspace(1, 1e9, 100)
    pieces = [low - far, np.linspace(low - span, high + span, 3 * _GRID), high + far]
    if low >= 0 < high:
        pieces.append(np.geomspace((low or high) * 1e-9, high, _GRID))
    grid = np.unique(np.concatenate(pieces))
    heights = result.along_x(grid)
    # A curve that dies away underflows to zero, and does not reach it.
    heights[
        np.isinf(heights)
        | ((heights == 0) & ((np.roll(heights, 1) == 0) | (np.roll(heights, -1) == 0)))
    ] = np.nan
    # Each step of the grid brackets those of the sorted y that lie between its ends.
    order = np.argsort(y)
    first, last = (
        y[order].searchsorted(f(heights[:-1], heights[1:])) for f in (np.minimum, np.maximum)
    )
    counts = last - first
    if counts.sum() > 20 * MOST_SAMPLES:
        raise InputError("The curve takes these values too often to list.")
    steps = np.repeat(np.arange(len(counts)), counts)
    which = order[np.arange(len(steps)) - np.repeat(np.cumsum(counts) - counts - first, counts)]
    left, right, rising = grid[steps], grid[steps + 1], heights[steps + 1] > heights[steps]
    for _ in range(56):
        middle = left / 2 + right / 2
        below = (result.along_x(middle) < y[which]) == rising
        left, right = np.where(below, middle, left), np.where(below, right, middle)
    with np.errstate(all="ignore"):  # A pole or a jump brackets values too.
        real = np.abs(result.along_x(right) - y[which]) <= 1e-3 * np.abs(
            heights[steps + 1] - heights[steps]
        ) + 1e-13 * np.abs(y[which])
    which, x = which[real], right[real]
    distance = np.maximum(np.maximum(low - x, x - high), 0)
    nearest = np.full(len(y), np.inf)
    np.minimum.at(nearest, which, distance)
    keep = (distance <= span) | (distance == nearest[which])
    order = np.lexsort((x[keep], distance[keep], which[keep]))
    return which[keep][order], x[keep][order]


def _spread(result: Result, x: Floats, replicates: Floats | float) -> Floats:
    """The standard error of an x read back from the mean of some measurements."""
    values, weight = result.on_x(x), result.specification.sample_weight
    if weight < 0:
        raise InputError("A sample's weight cannot be negative.")
    scale = 1.0 if result.sigma_known else result.rmse
    noise = (
        np.full(len(x), scale / np.sqrt(weight))
        if weight > 0
        else estimates.scatter(result, values)
    )
    slope = result.curve.slope(apply("x", result.problem.axes.x.expression)).at(values)
    with np.errstate(all="ignore"):
        return np.hypot(
            np.nan_to_num(noise) / np.sqrt(replicates), estimates.error_of(result, values)
        ) / np.abs(slope)


@dataclass(frozen=True, eq=False)
class Samples:
    names: list[str]
    y: Floats
    replicates: Floats


def _typed_samples(result: Result) -> Samples:
    """Typed in the units of the measured column, where y is a formula of one."""
    specification, axes, table = result.specification, result.problem.axes, result.table
    if specification.replicates < 1:
        raise InputError("The number of replicates must be at least 1.")
    cells = [cell for (cell,) in typed.entries(specification.read_back)]
    y = np.array([typed.number(cell) for cell in cells])
    if way := estimates.to_measured(result, axes.y):
        given = table.around([Column(way[0], y)], len(y))
        y = Values(given, slice(0, len(y))).of(axes.y.expression)
    return Samples(cells, y, np.full(len(y), float(specification.replicates)))


def unknown_rows(result: Result) -> Ids:
    """The table's rows that have a y and no x."""
    axes, status = result.problem.axes, result.problem.usage.status
    rows = np.flatnonzero((status == Status.EMPTY.value) | (status == Status.NOT_A_NUMBER.value))
    values = Values(result.table, rows)
    return rows[np.isfinite(values.of(axes.y.expression)) & np.isnan(values.of(axes.x.expression))]


def _table_samples(result: Result) -> Samples:
    """Each keeps its name, from text in place of x or from the text column that tells most
    apart. Where every name recurs they are replicates and are averaged, unless all share one."""
    table, rows = result.table, unknown_rows(result)
    if len(rows) > MOST_SAMPLES:
        raise InputError(
            f"{len(rows):,} rows have a y and no x; at most {MOST_SAMPLES:,} are read back."
        )
    y = Values(table, rows).of(result.problem.axes.y.expression)
    texts = [c.texts(rows) for c in table.columns if c.has_text(rows).any()]
    labels = (
        max(texts, key=lambda text: text.drop_nulls().n_unique()).to_list()
        if texts
        else [None] * len(rows)
    )
    generic = len(set(labels)) == 1 < len(labels)
    names = [
        f"{label or ''} row {row + 1}".strip() if generic or not label else label
        for label, row in zip(labels, rows, strict=True)
    ]
    places = {name: index for index, name in enumerate(dict.fromkeys(names))}
    groups = np.array([places[name] for name in names], np.int64)
    counts = np.bincount(groups).astype(float)
    return Samples(list(places), np.bincount(groups, y) / counts, counts)


def _located(result: Result, title: str, samples: Samples, *notes: str) -> Sheet:
    which, x = roots(result, samples.y)
    lost = np.setdiff1d(np.arange(len(samples.y)), which)
    order = np.argsort(which := np.append(which, lost), kind="stable")
    which, x = which[order], np.append(x, lost * np.nan)[order]
    error = _spread(result, x, samples.replicates[which])
    several, beyond = np.bincount(which)[which] > 1, estimates.outside(result, result.on_x(x))
    columns = {
        "sample": [samples.names[index] for index in which],
        "y": samples.y[which],
        "replicates": samples.replicates[which],
        "x": x,
        "standard_error": error,
        "low": x - result.coverage * error,
        "high": x + result.coverage * error,
    }
    axis, clock = result.problem.axes.x, result.table.clock
    if way := estimates.to_measured(result, axis):
        ends = np.sort(
            [way[1](x - result.coverage * error), way[1](x + result.coverage * error)], axis=0
        )
        columns |= {f"as {way[0]}": way[1](x), f"{way[0]} low": ends[0], f"{way[0]} high": ends[1]}
    elif axis.is_time and clock:
        columns["time"] = [
            "" if np.isnan(v) else time_text(clock.origin, round(v * clock.seconds)) for v in x
        ]
    columns["note"] = [
        "never reached"
        if np.isnan(value)
        else ", ".join(filter(None, (flag, "one of several" * bool(many))))
        for value, flag, many in zip(x, beyond, several, strict=True)
    ]
    return Sheet(
        title, columns, (f"The intervals of {result.x} are {100 * result.level:g}%.", *notes)
    )


def read_back(result: Result) -> Sheet:
    """The typed values or, with none, the table's own unknowns."""
    samples = (
        _typed_samples(result) if result.specification.read_back.strip() else _table_samples(result)
    )
    hint = ["Type values of y, or add rows with a y and no x to the table."] * (not samples.names)
    if (samples.replicates > result.specification.replicates).any():
        hint.append("Rows with the same name are averaged.")
    return _located(result, "Read back", samples, *hint)


def x_intercept(result: Result) -> Sheet:
    """For standard addition, the sample's amount is minus this."""
    sheet = _located(result, "x-intercept", Samples(["y = 0"], np.zeros(1), np.full(1, np.inf)))
    columns = {
        key: values for key, values in sheet.items() if key not in ("sample", "y", "replicates")
    }
    return replace(
        sheet,
        columns=columns,
        notes=(*sheet.notes, "In standard addition, the sample holds minus this."),
    )
