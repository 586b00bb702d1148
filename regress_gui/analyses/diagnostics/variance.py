"""Analysis of variance, lack of fit, and variance inflation."""

from __future__ import annotations

import math

import numpy as np

from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.curve import Combination, columns_of
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.law import noise_of
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import column
from regress_gui.table.rows import Floats, Ids


def require_least_squares(result: Result, what: str) -> None:
    if not result.fit.method.kind.least_squares:
        raise InputError(f"{what} applies to least squares only.")


def f_test(gain: float, spent: float, rest: float, dof: float) -> tuple[float, float]:
    """F and p for a fall in Q of `gain` by `spent` more terms, which leaves `rest` on `dof`."""
    from scipy.special import fdtrc

    if spent <= 0 or dof <= 0 or not rest:
        return math.nan, math.nan
    ratio = (max(gain, 0) / spent) / (rest / dof)
    return ratio, float(fdtrc(spent, dof, ratio))


def f_test_caveat(result: Result) -> str:
    some = map(result.member, result.good[:12].tolist()) if isinstance(result, Curves) else [result]
    if not any(map(noise_of, some)):
        return ""
    return "F-tests take the rows as independent, which these are not, so p is too small."


def has_constant(result: Result) -> bool:
    """Whether the fit is free to move up and down as a whole."""
    jacobian = result.curve.jacobian(Values(result.table, result.problem.usage.sample))
    jacobian = jacobian / np.maximum(np.abs(jacobian).max(axis=0), 1e-300)
    ones = np.ones(len(jacobian))
    return bool(
        jacobian.size and np.abs(jacobian @ np.linalg.lstsq(jacobian, ones)[0] - 1).max() < 1e-8
    )


def replicate_groups(result: Result, rows: Ids) -> Ids:
    """Rows that agree in every predictor share a number."""
    table, groups = result.table, np.zeros(len(rows), np.int64)
    for name in result.inputs:
        texts = table[name].kind == "text"
        keys = (
            table[name].texts(rows).rank("dense").to_numpy()
            if texts
            else Values(table, rows).of(column(name))
        )
        if len(np.unique(keys)) == len(rows):
            return np.arange(len(rows))
        groups = np.unique(
            groups * len(rows) + np.unique(keys, return_inverse=True)[1], return_inverse=True
        )[1]
    return groups


def anova(result: Result) -> Sheet:
    require_least_squares(result, "Analysis of variance")
    rows = np.flatnonzero(result.problem.usage.used)
    values, nan = Values(result.table, rows), math.nan
    y, weights = values.of(result.problem.axes.y.expression), result.weights(values)
    centred = has_constant(result)
    total, spent = (
        result.spread_norm**2 if centred else float(weights @ y**2),
        result.parameters - centred,
    )

    def line(
        source: str, squares: float, dof: float, against: tuple[float, float] | None = None
    ) -> tuple[object, ...]:
        return (
            source,
            squares,
            dof,
            squares / dof if dof else nan,
            *(f_test(squares, dof, *against) if against else (nan, nan)),
        )

    lines = [
        line("regression", total - result.q, spent, (result.q, result.dof)),
        line("residual", result.q, result.dof),
    ]
    groups = replicate_groups(result, rows)
    if (repeats := len(rows) - int(groups.max()) - 1) and repeats < result.dof:
        means = np.bincount(groups, weights * y) / np.bincount(groups, weights)
        pure = float(weights @ (y - means[groups]) ** 2)
        lines += [
            line("lack of fit", result.q - pure, result.dof - repeats, (pure, repeats)),
            line("pure error", pure, repeats),
        ]
    lines.append(line("total" if centred else "total, uncentred", total, result.n - centred))
    return Sheet.of(
        "Analysis of variance",
        ["source", "sum of squares", "dof", "mean square", "f", "p"],
        lines,
        f_test_caveat(result),
    )


def inflation_factors(result: Result) -> Floats:
    """Each coefficient's variance, over what it would be if the other terms were unrelated to
    its own."""
    require_least_squares(result, "Variance inflation")
    if not isinstance(result.curve, Combination) or result.unit_factor is None:
        raise InputError(
            "Variance inflation applies to a sum of basis functions. See the correlations."
        )
    functions = result.problem.basis.functions
    usage, centred = result.problem.usage, has_constant(result)
    typical = columns_of(Values(result.table, usage.sample[:1]), functions) * centred
    sums = np.zeros((3, len(functions)))
    for rows in usage.chunks(result.chunk):
        values = Values(result.table, rows)
        design, weights = columns_of(values, functions), result.weights(values)
        design -= typical
        sums += np.broadcast_arrays(
            weights.sum(), weights @ design, weights @ np.square(design, out=design)
        )
    spreads = sums[2] - centred * sums[1] ** 2 / sums[0]
    with np.errstate(all="ignore"):
        return np.where(
            spreads > 0, spreads * lengths(result.to_user @ result.unit_factor) ** 2, np.nan
        )


def inflation(result: Result) -> Sheet:
    note = "Powers of one variable always inflate each other; that does not harm the curve."
    return Sheet(
        "Variance inflation", {"term": result.terms, "vif": inflation_factors(result)}, (note,)
    )
