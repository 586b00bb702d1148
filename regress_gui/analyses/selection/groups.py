"""A fit of each group, and whether one curve would do for all."""

from __future__ import annotations

import math

import numpy as np

from regress_gui.analyses.diagnostics.variance import f_test, f_test_caveat
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.intervals.losses import deviance_rises
from regress_gui.fitting.nonlinear.separable import pooled
from regress_gui.fitting.result import Result, once
from regress_gui.fitting.solving import solve
from regress_gui.formula.evaluation import Values
from regress_gui.series.groups import grouping, groups_of
from regress_gui.table.rows import Flags

MOST_GROUPS = 200


@once
def group_rows(result: Result) -> dict[str, Flags]:
    """The used rows of each group."""
    problem, values = result.problem, Values(result.table, slice(0, result.table.size))
    tests = groups_of(grouping(problem.names, result.fit.series.group), problem.usage, MOST_GROUPS)
    return {label: (values.of(test) > 0) & problem.usage.used for label, test in tests.items()}


@once
def group_fits(result: Result) -> dict[str, Result | InputError]:
    """Every group has the whole table's knots and ranges, so that their coefficients compare."""
    fits: dict[str, Result | InputError] = {}
    problem = pooled(result.problem)
    for label, rows in group_rows(result).items():
        try:
            fits[label] = solve(problem.on(rows))
        except InputError as error:
            fits[label] = error
    return fits


def groups(result: Result) -> Sheet:
    fits = group_fits(result)
    good = [fit for fit in fits.values() if isinstance(fit, Result)]
    terms, rows = good[0].terms if good else [], []
    for label, fit in fits.items():
        if isinstance(fit, Result):
            pairs = np.column_stack([fit.coefficients, fit.standard_errors]).ravel().tolist()
            rows.append((label, fit.n, *pairs, fit.q, " ".join(fit.doubts)))
        else:
            rows.append((label, *[math.nan] * (2 * len(terms) + 2), str(fit)))
    keys = [
        "group",
        "rows",
        *(f"{kind} of {term}" for term in terms for kind in ("β", "error")),
        "Q",
        "note",
    ]
    test = _one_curve(result, good) if len(good) == len(fits) else {}
    return Sheet.of("Groups", keys, rows, _verdict(test["p"]) if test else "")


def _one_curve(result: Result, fits: list[Result]) -> dict[str, float]:
    """The F-test of one curve for all rows, against these fits that share the rows out."""
    if not result.fit.method.kind.least_squares or sum(fit.n for fit in fits) != result.n:
        return {}
    one = solve(pooled(result.problem)) if result.fit.model.by_group else result
    rest, dof = sum(fit.q for fit in fits), sum(fit.dof for fit in fits)
    # Weights that follow each fit are not the same in both, so their Q do not compare.
    gain = (
        sum(_rise(fit, one) for fit in fits)
        if result.problem.weighting.follows_fit
        else one.q - rest
    )
    ratio, chance = f_test(gain, one.dof - dof, rest, dof)
    if math.isnan(chance):
        return {}
    return {"Q of one curve": one.q, "Q of separate curves": rest, "f": ratio, "p": chance}


def _rise(result: Result, other: Result) -> float:
    """In the quasi-deviance on its rows, from its curve to the other's."""
    values = Values(result.table, np.flatnonzero(result.problem.usage.used))
    ends = result.curve.at(values), other.curve.at(values)
    y = values.of(result.problem.axes.y.expression)
    return float(deviance_rises(result.problem.weighting, values, y, *ends).sum())


def _verdict(chance: float) -> str:
    words = (
        "The groups differ: one curve would not do"
        if chance < 0.05
        else "One curve would do for all groups"
    )
    return f"{words} (F-test, p = {chance:.2g})."


def group_test(result: Result) -> Sheet:
    """One curve for all, against this fit if its parameters differ by group, and otherwise
    against a curve for each group."""
    fits = [result] if result.fit.model.by_group else group_fits(result).values()
    if not (test := _one_curve(result, [fit for fit in fits if isinstance(fit, Result)])):
        raise InputError(
            "The test needs least squares, and two or more groups that "
            "hold every row and can each be fitted."
        )
    return Sheet.record(
        "One curve for all groups?", test, _verdict(test["p"]), f_test_caveat(result)
    )
