"""The one way from a table and a specification to a result."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.fitting.linear import solver
from regress_gui.fitting.methods import penalized
from regress_gui.fitting.methods.huber import huber
from regress_gui.fitting.methods.least_squares import least_squares
from regress_gui.fitting.methods.logistic import logistic
from regress_gui.fitting.methods.method import Method, Step
from regress_gui.fitting.methods.minimax import minimax
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.fitting.sandwich import with_errors
from regress_gui.formula.evaluation import Values
from regress_gui.models.basis import Basis
from regress_gui.series.axes import Axes
from regress_gui.series.specification import Specification
from regress_gui.table.table import Table

_RESTRICTING = ("hold", "through", "start", "bounds", "separate")


def _shrinking(title: str, description: str, setting: str) -> Method:
    return Method(title, description, penalized.penalized, penalized.from_factor, True, (setting,))


METHODS = {
    "least-squares": Method(
        "Least squares",
        "Makes the sum of squared residuals least.",
        least_squares,
        solver.from_factor,
        settings=(*_RESTRICTING, "sigma_x", "equation"),
    ),
    "huber": Method(
        "Huber, for outliers",
        "Gives far points less weight.",
        huber,
        settings=(*_RESTRICTING, "equation"),
    ),
    "minimax": Method(
        "Minimax", "Makes the worst residual least.", minimax, settings=(*_RESTRICTING, "equation")
    ),
    "ridge": _shrinking("Ridge", "Shrinks every coefficient by a penalty λ.", "penalty"),
    "lasso": _shrinking("Lasso", "Shrinks some coefficients to exactly zero.", "penalty"),
    "svd": _shrinking(
        "Truncated SVD", "Drops the weakest directions; gives the minimum-norm solution.", "rank"
    ),
    "logistic": Method(
        "Logistic", "The probability of one of two classes.", logistic, settings=("penalty",)
    ),
}
PARTICULAR = {setting for method in METHODS.values() for setting in method.settings}
"""The options that only some methods take."""


def method_of(specification: Specification) -> Method:
    if (method := METHODS.get(specification.method)) is None:
        known = listed(list(METHODS), 20)
        raise InputError(f"There is no method {specification.method}. The methods are {known}.")
    for setting in sorted(specification.settings().keys() & PARTICULAR - set(method.settings)):
        takers = [name for name, other in METHODS.items() if setting in other.settings]
        raise InputError(
            f"{setting} does not apply to {specification.method}, only to {listed(takers)}."
        )
    return method


def step_for(problem: Problem, refine: bool) -> Step:
    if problem.shaped:
        from regress_gui.fitting.nonlinear import step as nonlinear

        return partial(nonlinear.step, problem, refine=refine)

    def step(working: Working | None, near: Result | None) -> Result:
        return solver.solve(problem, working, refine and working is None)

    return step


def solve(problem: Problem, near: Result | None = None, refine: bool = True) -> Result:
    """`near` is the result of a similar problem, from which a search may go on."""
    method = method_of(problem.specification)
    problem.basis  # noqa: B018 - its error, such as that there are no rows, comes first.
    problem.require_errors()
    if problem.shaped and "equation" not in method.settings:
        takers = [name for name, other in METHODS.items() if "equation" in other.settings]
        raise InputError(f"Functions with a free shape apply only to {listed(takers)}.")
    if problem.specification.method != "least-squares" or problem.specification.robust_errors:
        _require_squarable(problem)
    with one_blas_thread():
        result = with_errors(method.solve(problem, step_for(problem, refine), near))
    if problem.shaped:
        from regress_gui.fitting.nonlinear.step import concluded

        return concluded(result)
    return result


def _require_squarable(problem: Problem) -> None:
    """Plain least squares works on norms. The other methods square the residuals."""
    y = Values(problem.table, problem.usage.sample).of(problem.axes.y.expression)
    size = float(np.abs(y[np.isfinite(y)]).max(initial=0))
    if size and not 1e-130 < size < 1e150:
        words = "large" if size > 1 else "small"
        raise InputError(
            f"The values of {problem.axes.y.name} are too {words} for this method. "
            "Change their units."
        )


def fit_table(table: Table, specification: Specification) -> Result:
    return solve(Problem.of(table, specification))


@dataclass(frozen=True, eq=False)
class Attempt:
    """As far as a fit got. The window can show points and terms even where there is no result."""

    axes: Axes | None = None
    problem: Problem | None = None
    basis: Basis | None = None
    result: Result | None = None
    error: InputError | None = None
    before: Result | None = None
    """During a drag: the result at its start, whose intervals lend their shape to each frame."""


def attempt(
    table: Table, specification: Specification, last: Result | None = None, dragging: bool = False
) -> Attempt:
    """Every committed edit of the data is a fresh fit. The `last` result spares work only where
    the table is the very same, or on the frames of a drag."""
    axes = problem = basis = None
    try:
        axes = Axes.of(table, specification)
        if (
            last
            and last.problem.table is table
            and _same_rows_and_terms(last.specification, specification)
        ):
            problem = last.problem.respecified(specification)
            if last.specification.fitted() == specification.fitted():
                return Attempt(problem.axes, problem, problem.basis, replace(last, problem=problem))
        else:
            problem, last = Problem.of(table, specification, axes), last if dragging else None
        basis = problem.basis
        return Attempt(problem.axes, problem, basis, solve(problem, last, refine=not dragging))
    except InputError as error:
        return Attempt(axes, problem, basis, error=error.with_traceback(None))


def _same_rows_and_terms(first: Specification, second: Specification) -> bool:
    return 0 < second.level < 1 and replace(first.fitted(), penalty="", rank=0) == replace(
        second.fitted(), penalty="", rank=0
    )
