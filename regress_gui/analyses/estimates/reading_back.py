"""From y back to x: unknown samples and the x-intercept."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.analyses.estimates import predictions
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.intervals import bands
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import apply
from regress_gui.models import entries
from regress_gui.series.usage import Status
from regress_gui.table.clock import time_text
from regress_gui.table.column import Column
from regress_gui.table.rows import Floats, Ids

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


def _noise(result: Result, x: Floats, replicates: Floats) -> Floats:
    """1/√w of the mean of a sample's measurements."""
    if (weight := result.specification.sample_weight) < 0:
        raise InputError("A sample's weight cannot be negative.")
    noise = weight**-0.5 if weight > 0 else bands.relative_scatter(result, result.on_x(x))
    return np.nan_to_num(noise) / np.sqrt(replicates)


def _spread(result: Result, x: Floats, replicates: Floats) -> Floats:
    """The first-order standard error of an x read back."""
    values = result.on_x(x)
    slope = result.curve.slope(apply("x", result.problem.axes.x.expression)).at(values)
    with np.errstate(all="ignore"):
        noise = np.nan_to_num(result.unit_scatter) * _noise(result, x, replicates)
        return np.asarray(np.hypot(noise, bands.error_of(result, values)) / np.abs(slope))


@np.errstate(all="ignore")
def _miss(result: Result, x: Floats, y: Floats, replicates: Floats) -> Floats:
    """How far y is from the curve, in half widths of the prediction band on that side."""
    middle, half = result.along_x(x), result.uncertainty.unit * _noise(result, x, replicates)
    low, high = bands.widened(middle, bands.Band.of(result).confidence(result, x), half)
    return np.abs(y - middle) / np.where(y < middle, middle - low, high - middle)


def _nearest(result: Result, y: Floats, replicates: Floats) -> Floats:
    """For values that the curve never reaches: an x within the data at which the band holds
    each, if there is one."""
    low, high = extent(result)
    best, least = np.full(len(y), np.nan), np.ones(len(y))
    for place in np.linspace(low, high, 41) if len(y) else ():
        misses = _miss(result, np.full(len(y), place), y, replicates)
        best, least = np.where(misses < least, place, best), np.fmin(misses, least)
    return best


@np.errstate(all="ignore")
def _crossing(result: Result, start: Floats, step: Floats, y: Floats, replicates: Floats) -> Floats:
    """Going from an x inside the prediction band, where it first lets go of y, or where the curve
    ends. Infinite if it holds y all the way."""
    low, high = extent(result)
    inner, outer, going = start.copy(), np.copysign(np.inf, step), np.flatnonzero(~np.isnan(start))
    reach = 0.5
    while len(going):
        trial = start[going] + reach * step[going]
        held = _miss(result, trial, y[going], replicates[going]) <= 1
        inner[going[held]], outer[going[~held]] = trial[held], trial[~held]
        going = going[held & (np.abs(trial - start[going]) < 1e6 * (high - low))]
        reach *= 1.3 if reach < 1e3 else 4
    closed = np.flatnonzero(np.isfinite(outer))
    inner, rest = inner[closed], (y[closed], replicates[closed])
    for _ in range(46):
        middle = inner / 2 + outer[closed] / 2
        held = _miss(result, middle, *rest) <= 1
        inner, outer[closed] = np.where(held, middle, inner), np.where(held, outer[closed], middle)
    outer[np.abs(outer) < 1e-11 * np.abs(step)] = 0
    return np.where(np.isnan(start), np.nan, outer)


def _interval(
    result: Result, x: Floats, y: Floats, replicates: Floats, error: Floats
) -> bands.Ends:
    half = result.uncertainty.law.quantile(result.level) * error
    if result.uncertainty.textbook or result.unit_factor is None or not result.unit_scatter > 0:
        return x - half, x + half
    lost, start, (low, high) = np.isnan(x), x.copy(), extent(result)
    start[lost] = _nearest(result, y[lost], replicates[lost])
    longest = ((high - low) or 1.0) / 50
    step = np.where(half > 0, np.minimum(half, longest), longest)
    return _crossing(result, start, -step, y, replicates), _crossing(
        result, start, step, y, replicates
    )


def _range_notes(result: Result, x: Floats, y: Floats) -> list[str]:
    """Which samples lie outside the standards, and on which side. A blank is no standard."""
    known = Values(result.table, result.problem.usage.sample).of(result.problem.axes.x.expression)
    least, highest = extent(result)
    positive = result.problem.usage.gather(result.problem.axes.x.expression) if not least else known
    lowest = least or float(positive[positive > 0].min(initial=highest))
    slack, ends = 1e-9 * (highest - least), np.array([lowest, highest])
    # A value that is never reached lies beyond the end of the curve that is nearer to it.
    nearer_low = np.abs(y[:, None] - result.along_x(ends)).argmin(axis=1) == 0
    distinct = np.ptp(result.along_x(ends)) > 1e-3 * np.ptp(result.along_x(known))
    sides = ("below the lowest", "above the highest")
    if way := predictions.to_measured(result, result.problem.axes.x):
        ends = way[1](ends)
        sides = sides if ends[0] <= ends[1] else sides[::-1]
    under, over = (f"{side} standard, {end:.6g}" for side, end in zip(sides, ends, strict=True))
    if result.problem.axes.x.is_time:
        under, over = "before the first row", "after the last row"
    return [
        ""
        if np.isnan(height) or (np.isnan(value) and not distinct)
        else (under if low else over)
        if np.isnan(value)
        else under
        if value < lowest - slack
        else over * bool(value > highest + slack)
        for value, height, low in zip(x, y, nearer_low, strict=True)
    ]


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
    cells = [cell for (cell,) in entries.entries(specification.read_back)]
    y = np.array([entries.number(cell) for cell in cells])
    if way := predictions.to_measured(result, axes.y):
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


def _located(
    result: Result, title: str, samples: Samples, *notes: str, ranged: bool = True
) -> Sheet:
    which, x = roots(result, samples.y)
    lost = np.setdiff1d(np.arange(len(samples.y)), which)
    order = np.argsort(which := np.append(which, lost), kind="stable")
    which, x = which[order], np.append(x, lost * np.nan)[order]
    error = _spread(result, x, samples.replicates[which])
    low, high = _interval(result, x, samples.y[which], samples.replicates[which], error)
    several, beyond = np.bincount(which)[which] > 1, predictions.outside(result, result.on_x(x))
    columns = {
        "sample": [samples.names[index] for index in which],
        "y": samples.y[which],
        "replicates": samples.replicates[which],
        "x": x,
        "standard_error": error,
        "low": low,
        "high": high,
    }
    axis, clock = result.problem.axes.x, result.table.clock
    if way := predictions.to_measured(result, axis):
        inside = np.where(np.isnan(x), np.where(np.isinf(low), high, low), x)
        ends = predictions.measured_ends(result, axis, inside, (low, high))
        columns |= {f"as {way[0]}": way[1](x), f"{way[0]} low": ends[0], f"{way[0]} high": ends[1]}
    elif axis.is_time and clock:
        columns["time"] = [
            "" if np.isnan(v) else time_text(clock.origin, round(v * clock.seconds)) for v in x
        ]
    sides = _range_notes(result, x, samples.y[which]) if ranged else [""] * len(x)
    columns["note"] = [
        ", ".join(
            filter(
                None,
                ("never reached" if np.isnan(value) else flag, side, "one of several" * bool(many)),
            )
        )
        for value, flag, side, many in zip(x, beyond, sides, several, strict=True)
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
    zero = Samples(["y = 0"], np.zeros(1), np.full(1, np.inf))
    sheet = _located(result, "x-intercept", zero, ranged=False)
    columns = {
        key: values for key, values in sheet.items() if key not in ("sample", "y", "replicates")
    }
    return replace(
        sheet,
        columns=columns,
        notes=(*sheet.notes, "In standard addition, the sample holds minus this."),
    )
