"""The linear algebra of a fit, for those who are learning it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.curve import Combination, Probability, columns_of
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.linear.solver import Reduced
from regress_gui.fitting.methods.penalized import numerical_rank
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.system import System, Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.table.rows import Floats
from regress_gui.table.table import unique_names

_MOST_ROWS_SHOWN = 1_000


def _linear(result: Result) -> Problem:
    """The problem on the result's own table, which during a drag is the newer."""
    if not isinstance(result.curve, Combination):
        raise InputError("This applies to a fit that is a sum of basis functions.")
    problem = result.problem
    return replace(
        problem, usage=replace(problem.usage, table=result.table), whole=problem.whole or problem
    )


def _working(result: Result) -> Working | None:
    if not result.problem.weighting.follows_fit:
        return None
    root_weights = result.root_weights(Values(result.table, slice(0, result.table.size)))
    assert root_weights is not None
    return Working(root_weights)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """Q as a function of β, from the factor of [1 | X | y] with X as the user wrote it."""

    system: System
    factor: Floats

    @classmethod
    def of(cls, result: Result) -> Quadratic:
        with one_blas_thread():
            system = System.of(_linear(result), _working(result), plain=True)
            return cls(system, system.factor(result.problem.usage.used))

    @property
    def design(self) -> Floats:
        return self.factor[:, 1:-1]

    def q(self, beta: Floats) -> float:
        with np.errstate(all="ignore"):
            return float(
                np.square(self.system.restored(self.factor)[:, -1] - self.design @ beta).sum()
            )


def design_matrix(result: Result) -> Sheet:
    problem = _linear(result)
    rows = np.flatnonzero(problem.usage.used)[:_MOST_ROWS_SHOWN]
    values = Values(result.table, rows)
    design = columns_of(values, problem.basis.functions)
    keys = unique_names(["row", *result.terms, "y", "Xβ", "y − Xβ"])
    columns = [
        result.table.row_numbers(rows),
        *design.T,
        values.of(problem.axes.y.expression),
        result.fitted_at(rows),
        result.residuals_at(rows),
    ]
    notes = (f"The first {len(rows):,} of {result.n:,} rows.",) if len(rows) < result.n else ()
    named = dict(zip(keys, columns, strict=True))
    return Sheet("Design matrix X", named, notes, verbatim=frozenset(keys))


def normal_equations(result: Result) -> Sheet:
    problem = _linear(result)
    functions = problem.basis.functions
    sums = np.zeros((2, len(functions)))
    for rows in problem.usage.chunks(result.chunk):
        values = Values(result.table, rows)
        design, weights = columns_of(values, functions), result.weights(values)
        weighted = result.residuals_at(rows) * weights
        sizes = np.abs(values.of(problem.axes.y.expression)) * weights
        sums += weighted @ design, sizes @ np.abs(design)
    with np.errstate(all="ignore"):
        columns = {
            "term": result.terms,
            "Xᵀ(y − Xβ)": sums[0],
            "relative to |X|ᵀ|y|": sums[0] / sums[1],
        }
    zero = np.nan_to_num(np.abs(sums[0] / np.maximum(sums[1], 1e-300))).max() < 1e-8
    note = (
        "Zero to rounding: the residuals are perpendicular to every column of X, so Q is least."
        if zero
        else "Not zero, because this fit is penalized, constrained or not least squares."
    )
    return Sheet("Normal equations", columns, (note,))


def singular_values(result: Result) -> Sheet:
    written = np.linalg.svd(Quadratic.of(result).design, compute_uv=False)
    problem = _linear(result)
    solved = written  # Terms that repeat each other are only ever solved as they are written.
    if not problem.basis.dependent:
        free = problem.with_fit(
            problem.fit.with_model(replace(problem.fit.model, own_settings=(), through=""))
        )
        with one_blas_thread():
            system = System.of(free, _working(result))
            solved = Reduced.of(system, system.factor(problem.usage.used)).singular_values
    notes = []
    for words, values in (("As written", written), ("As solved", solved)):
        rank = numerical_rank(values, result.n)
        condition = (
            f"{values[0] / values[-1]:.3g}" if values[-1] > 1e-17 * values[0] else "beyond 1e17"
        )
        notes.append(f"{words}: rank {rank} of {len(values)}, condition number {condition}.")
    return Sheet(
        "Singular values",
        {"index": np.arange(len(written)) + 1, "as written": written, "as solved": solved},
        tuple(notes),
    )


def classification(result: Result) -> Sheet:
    """The confusion matrix, with a row classed as the second value where its probability is
    above ½."""
    if not isinstance(result.curve, Probability):
        raise InputError("Choose logistic as the method.")
    axis, counts = result.problem.axes.y, np.zeros(4, np.int64)
    for rows in result.problem.usage.chunks(result.chunk):
        values = Values(result.table, rows)
        observed, predicted = values.of(axis.expression) > 0.5, result.curve.at(values) > 0.5
        counts += np.bincount(np.ravel_multi_index((observed, predicted), (2, 2)), minlength=4)
    first, second = (c if isinstance(c, str) else f"{c:g}" for c in axis.classes or (0, 1))
    lines = [(first, *counts[:2]), (second, *counts[2:])]
    right = (
        f"{(counts[0] + counts[3]) / result.n:.1%} of the rows are classed rightly, "
        "at a probability of ½."
    )
    return Sheet.of(
        "Confusion matrix",
        ["observed", f"classed as {first}", f"classed as {second}"],
        lines,
        right,
    )


def odds_ratios(result: Result) -> Sheet:
    if not isinstance(result.curve, Probability):
        raise InputError("Choose logistic as the method.")
    with np.errstate(all="ignore"):
        ratios, (low, high) = (
            np.exp(result.coefficients),
            np.exp(uncertainty_of(result).intervals.T),
        )
    note = "The odds are multiplied by this for each unit of the term."
    return Sheet(
        "Odds ratios",
        {"term": result.terms, "odds ratio": ratios, "low": low, "high": high},
        (note,),
    )
