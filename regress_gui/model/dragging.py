"""Refitting while one row changes, at a cost that does not grow with the table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress_gui.data.errors import InputError
from regress_gui.data.table import Table
from regress_gui.model.factor import merge, one_blas_thread
from regress_gui.model.fitting import Attempt, attempt
from regress_gui.model.problem import Problem
from regress_gui.model.result import Result
from regress_gui.model.solver import Reduced, System, finish, require_enough
from regress_gui.model.specification import Specification
from regress_gui.model.usage import FitError, name_rows

_FRESH_ROWS, _FRESH_TERMS = 2_000, 24
"""Up to this size a whole fresh fit, with its knots and ranges, takes a fraction of a frame."""


class HeldFit:
    """Every row but one, factored once. Knots, ranges and nodes stay as they were."""

    def __init__(self, problem: Problem, row: int) -> None:
        self._row = np.array([row])
        others = problem.usage.used.copy()
        others[row] = False
        self._n = int(np.count_nonzero(others))
        with one_blas_thread():
            self._system = System.of(problem)
            self._factor = self._system.factor(others)

    def refit(self, table: Table) -> Result:
        """The fit of `table`, which differs from the problem's in the one row only."""
        system, factor, n = self._system, self._factor, self._n
        with one_blas_thread():
            if not system.problem.usage.criteria.status(table, self._row)[0]:
                factor, n = merge(factor, system.rows(table, self._row)), n + 1
                if not np.isfinite(factor).all():
                    raise FitError(f"The model is undefined in {name_rows(self._row)}.", self._row)
            require_enough(system.problem, n)
            reduced = Reduced.of(system, factor)
            return finish(system, reduced, reduced.smallest_singular_value(), table, n, False)


def follower(start: Attempt, specification: Specification, row: int) -> Callable[[Table], Attempt]:
    """How to refit on each frame while `row` is dragged."""
    problem, basis = start.problem, start.basis
    if problem is None or (
        problem.table.size <= _FRESH_ROWS and (not basis or len(basis.terms) <= _FRESH_TERMS)
    ):
        return lambda table: attempt(table, specification, refine=False)
    if start.result is None:
        return lambda _: start
    held = HeldFit(problem, row)

    def refit(table: Table) -> Attempt:
        try:
            return replace(start, result=held.refit(table))
        except InputError as error:
            return replace(start, result=None, error=error)

    return refit
