"""The one way from a table and a specification to a result."""

from __future__ import annotations

from dataclasses import dataclass

from regress_gui.data.errors import InputError
from regress_gui.data.table import Table
from regress_gui.model.axes import Axes
from regress_gui.model.basis import Basis
from regress_gui.model.problem import Problem
from regress_gui.model.result import Result
from regress_gui.model.solver import solve
from regress_gui.model.specification import Specification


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


def attempt(table: Table, specification: Specification, refine: bool = True) -> Attempt:
    axes = problem = basis = None
    try:
        axes = Axes.of(table, specification)
        problem = Problem.of(table, specification, axes)
        basis = problem.basis
        return Attempt(axes, problem, basis, solve(problem, refine))
    except InputError as error:
        return Attempt(axes, problem, basis, error=error.with_traceback(None))
