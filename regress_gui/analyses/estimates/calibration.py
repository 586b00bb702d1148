"""A calibration's figures of merit: the standards read back, and the limits of detection."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress_gui.analyses.estimates import predictions
from regress_gui.analyses.estimates.reading_back import MOST_SAMPLES, extent, roots
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.intervals import bands
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import apply, column
from regress_gui.series.usage import Status
from regress_gui.table.rows import Floats


def standards(result: Result, tolerance: float) -> Sheet:
    """Each standard read back, by the root nearest to it. Excluded ones are listed too."""
    axes, table, status = result.problem.axes, result.table, result.problem.usage.status
    rows = np.flatnonzero((status == Status.USED.value) | (status == Status.EXCLUDED.value))
    if len(rows) > MOST_SAMPLES:
        raise InputError(f"A calibration is read back for at most {MOST_SAMPLES:,} standards.")
    rows = rows[
        np.isfinite(Values(table, rows).of(apply("+", axes.x.expression, axes.y.expression)))
    ]
    values = Values(table, rows)
    true, y = values.of(axes.x.expression), values.of(axes.y.expression)
    which, x = roots(result, y)
    order = np.argsort(-np.abs(x - true[which]))
    found = np.full(len(rows), np.nan)
    found[which[order]] = x[order]
    if way := predictions.to_measured(result, axes.x):
        true, found = values.of(column(way[0])), way[1](found)
    with np.errstate(all="ignore"):
        percent = np.where(true == 0, np.nan, 100 * (found - true) / np.abs(true))
    used = status[rows] == 0
    within = np.abs(percent) <= tolerance
    verdicts = [
        ": ".join(filter(None, ("excluded", table.explained.get(row))))
        if not is_used
        else "blank"
        if not value
        else "pass"
        if ok
        else "FAIL"
        for row, is_used, value, ok in zip(rows.tolist(), used, true, within, strict=True)
    ]
    columns = {
        "row": result.table.row_numbers(rows),
        "x": true,
        "y": y,
        "read back": found,
        "error_percent": percent,
        "verdict": verdicts,
    }
    passed, judged = verdicts.count("pass"), verdicts.count("pass") + verdicts.count("FAIL")
    return Sheet(
        "Standards",
        columns,
        (f"{passed} of {judged} standards are within ±{tolerance:g}%.",),
        alarms=[verdict == "FAIL" for verdict in verdicts],
    )


def _fixed_point(function: Callable[[float], float]) -> float:
    """The least x ≥ 0 with x = function(x); NaN if the scatter grows too fast for one."""
    x, last = 0.0, np.nan
    for _ in range(500):
        last, x = x, function(x)
        if not abs(x - last) > 1e-12 * x:
            break
    return x if abs(x - last) <= 1e-6 * x < np.inf else np.nan


def detection_limits(result: Result, alpha: float, replicates: int) -> Sheet:
    """By the calibration-curve method, from the fit's error and slope at x = 0."""
    zero = np.zeros(1)
    if not 0 < alpha < 0.5:
        raise InputError("The risk alpha must be between 0 and 0.5.")
    if result.problem.axes.x.column is None or result.problem.axes.y.column is None:
        raise InputError(
            "Detection limits need x and y as they were measured, not formulas of them."
        )
    lowest = np.array([extent(result)[0]])

    def scatter(x: Floats) -> float:
        return result.unit_scatter * float(bands.relative_scatter(result, result.on_x(x))[0])

    blank, at_lowest, notes = scatter(zero), scatter(lowest), []
    if not blank > 1e-3 * at_lowest or (
        result.fit.series.weights and not bands.weights_interpolated(result)
    ):
        blank = at_lowest
        notes.append("The scatter of a blank is taken to be that of the lowest standard.")
    variable = apply("x", result.problem.axes.x.expression)
    slope = abs(float(result.curve.slope(variable).at(result.on_x(zero))[0]))
    if not 0 < slope < np.inf:
        raise InputError("Detection limits need a curve with a slope at x = 0.")

    def spread(x: float, error_at: float) -> float:
        """Of an x read back, with the noise at x and the fit's error at another place."""
        noise = max(blank, scatter(np.array([x]))) if x else blank
        error = bands.error_of(result, result.on_x(np.array([error_at])))[0]
        return float(np.hypot(noise / np.sqrt(max(replicates, 1)), error)) / slope

    law = Law.textbook(result)
    one_sided, two_sided = (law.quantile(1 - k * alpha) for k in (2, 1))
    critical = one_sided * spread(0, 0)
    found = {
        "critical_value": critical,
        "detection_limit": _fixed_point(lambda x: critical + one_sided * spread(x, 0)),
        "quantification_limit": _fixed_point(lambda x: 3 * two_sided * spread(x, x)),
        "detection_limit_3_3_sigma": 3.3 * blank / slope,
        "quantification_limit_10_sigma": 10 * blank / slope,
    }
    method = f"ISO 11843 / DIN 32645, calibration-curve method, α = β = {alpha:g}, k = 3."
    return Sheet.record("Detection limits", found, method, *notes)


def with_failed_standards(samples: Sheet, judged: Sheet) -> Sheet:
    """Samples that were read back, with a note on each whose curve has a standard that failed."""
    curves = judged.get("group", [""] * len(judged.alarms))
    failed = {curve for curve, alarm in zip(curves, judged.alarms, strict=True) if alarm}
    owners = samples.get("group", [""] * len(samples.get("note", ())))
    notes = [
        ", ".join(filter(None, (note, "a standard failed"))) if curve in failed else note
        for curve, note in zip(owners, samples.get("note", ()), strict=True)
    ]
    return replace(samples, columns={**samples, "note": notes})
