"""The one way from a table and a fit to a result."""

from __future__ import annotations

from dataclasses import dataclass, replace

from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import solve
from regress_gui.models.basis import Basis
from regress_gui.series.axes import Axes
from regress_gui.table.table import Table


def fit_table(table: Table, fit: Fit) -> Result:
    return solve(Problem.of(table, fit))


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


def attempt(table: Table, fit: Fit, last: Result | None = None, dragging: bool = False) -> Attempt:
    """Every committed edit of the data is a fresh fit. The `last` result spares work only where
    the table is the very same, or on the frames of a drag."""
    axes = problem = basis = None
    try:
        axes = fit.axes(table)
        if last and last.problem.table is table and _same_rows_and_terms(last.fit, fit):
            problem = last.problem.with_fit(fit)
            if last.fit.fitted() == fit.fitted():
                return Attempt(problem.axes, problem, problem.basis, replace(last, problem=problem))
        else:
            problem, last = Problem.of(table, fit, axes), last if dragging else None
        basis = problem.basis
        return Attempt(problem.axes, problem, basis, solve(problem, last, refine=not dragging))
    except InputError as error:
        return Attempt(axes, problem, basis, error=error.with_traceback(None))


def _same_rows_and_terms(first: Fit, second: Fit) -> bool:
    def untuned(fit: Fit) -> Fit:
        return fit.fitted().with_method(penalty="", settings={})

    return 0 < second.method.level < 1 and untuned(first) == untuned(second)
