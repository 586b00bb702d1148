"""The outcome of a fit. Views and exports read this and compute no statistics of their own."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from regress_gui.data.arrays import table_from
from regress_gui.data.clock import time_text
from regress_gui.data.errors import InputError, counted, listed
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.expression import column
from regress_gui.data.formula.names import sources
from regress_gui.data.rows import Floats, Rows, runs, without
from regress_gui.data.table import Table
from regress_gui.model.curve import Curve
from regress_gui.model.equation import Equation, equation_of
from regress_gui.model.factor import chunk_rows
from regress_gui.model.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    problem: Problem
    table: Table
    """The problem's table or, during a drag, that table with one point moved."""
    curve: Curve
    coefficients: Floats
    covariance_factor: Floats
    """L, with L·Lᵀ the covariance. Propagate with ‖gᵀL‖: gᵀCg can lose every digit."""
    residual_norm: float
    """√Q."""
    spread_norm: float
    """√Σw(y − ȳ)²."""
    n: int

    def __repr__(self) -> str:
        return f"<Result {self.equation.shown}; Q = {self.q:g}, n = {self.n}>"

    @property
    def terms(self) -> list[str]:
        return [term.label for term in self.problem.basis.terms]

    @property
    def x(self) -> str:
        return self.problem.axes.x.name

    @property
    def y(self) -> str:
        return self.problem.axes.y.name

    @property
    def level(self) -> float:
        return self.problem.specification.level

    @property
    def q(self) -> float:
        """Σ w·r²."""
        return self.residual_norm * self.residual_norm

    @property
    def dof(self) -> int:
        return self.n - len(self.coefficients)

    @property
    def rmse(self) -> float:
        """√(Q/dof), the estimate of the scatter about the curve."""
        return self.residual_norm / math.sqrt(self.dof) if self.dof else math.nan

    @property
    def r_squared(self) -> float:
        """1 − Q/Σw(y − ȳ)², about the mean whether or not the basis has a constant."""
        ratio = self.residual_norm / self.spread_norm if self.spread_norm else math.nan
        return 1 - ratio * ratio

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.n - 1) / self.dof if self.dof else math.nan

    @cached_property
    def standard_errors(self) -> Floats:
        return np.hypot.reduce(np.abs(self.covariance_factor), axis=1)  # type: ignore[no-any-return]

    @cached_property
    def covariance(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.covariance_factor @ self.covariance_factor.T

    @cached_property
    def t_values(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.coefficients / self.standard_errors

    @cached_property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that a coefficient is zero."""
        from scipy.special import stdtr

        return 2 * stdtr(self.dof, -np.abs(self.t_values))  # type: ignore[no-any-return]

    @cached_property
    def confidence_intervals(self) -> Floats:
        """Low and high ends, terms × 2."""
        from scipy.special import stdtrit

        half = stdtrit(self.dof, 0.5 + self.level / 2) * self.standard_errors
        return np.column_stack([self.coefficients - half, self.coefficients + half])

    @cached_property
    def equation(self) -> Equation:
        return equation_of(self.problem, self.curve, self.coefficients, self.rmse)

    @property
    def left_out(self) -> dict[str, int]:
        return self.problem.usage.left_out

    @cached_property
    def moved_points(self) -> int:
        return self.problem.usage.moved(self.table, self.problem.sources)

    @cached_property
    def added_points(self) -> int:
        return self.problem.usage.count_used(self.table.added)

    @property
    def deleted_rows(self) -> int:
        """Measured rows that were removed from the table."""
        return len(without(self.table.deleted, self.table.added))

    @property
    def altered(self) -> str:
        """'1 moved point and 2 added points', or empty if the fit rests on measurements alone."""
        counts = ((self.moved_points, "moved point"), (self.added_points, "added point"))
        return listed([counted(count, noun) for count, noun in counts if count])

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """The columns that the terms read, other than through the chosen x."""
        terms = self.problem.basis.terms
        return tuple(dict.fromkeys(n for t in terms for n in t.expression.columns(into_x=False)))

    @cached_property
    def _times(self) -> list[str]:
        return [
            name for name in self.problem.usage.criteria.reads if self.table[name].kind == "time"
        ]

    @property
    def x_origin(self) -> str | None:
        """The moment from which times are counted, if the fit reads any."""
        clock = self.table.clock
        return time_text(clock.origin) if clock and self._times else None

    @property
    def x_unit_seconds(self) -> int | None:
        return self.table.clock.seconds if self.table.clock and self._times else None

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know beside the numbers."""
        notes = list(self.problem.basis.notes)
        if self._times:
            notes.insert(0, f"{listed(self._times)} is counted in {self.table.clock}.")
        if not self.dof:
            notes.append(
                "With as many terms as rows the fit is exact, and its errors are undefined."
            )
        return notes

    def fitted_at(self, rows: Rows) -> Floats:
        return self.curve.at(Values(self.table, rows))

    def residuals_at(self, rows: Rows) -> Floats:
        values = Values(self.table, rows)
        with np.errstate(all="ignore"):
            residuals = values.of(self.problem.axes.y.expression) - self.curve.at(values)
        residuals[np.isinf(residuals)] = np.nan
        return residuals

    @cached_property
    def fitted(self) -> Floats:
        """One for each row of the table, NaN where there is none."""
        return self._each_row(self.fitted_at)

    @cached_property
    def residuals(self) -> Floats:
        """y − fit, unweighted, for each row of the table; NaN where there is none."""
        return self._each_row(self.residuals_at)

    def along_x(self, x: Floats) -> Floats:
        """The fit at these values of the chosen x, for a model with no other predictors."""
        return self.curve.at(Values(self.table, slice(0, len(x)), x))

    def predict(self, data: Any) -> Floats:
        """The fit at new values: a mapping or DataFrame with "x", or with columns by name."""
        given = table_from(data)
        needed = sources(self.table, *(term.expression for term in self.problem.basis.terms))
        direct = sources(self.table, *(column(name) for name in self.predictors))
        by_x = "x" in given and "x" not in direct and not all(name in given for name in needed)
        for name in direct if by_x else needed:
            if name not in given:
                raise InputError(f"To predict, give values for the column {name}.")
        computed = [c for c in self.table.columns if c.formula and c.name not in given]
        table = Table((*given.columns, *computed), given.size, clock=self.table.clock)
        predicted = np.empty(table.size)
        for run in runs(table.size, self._chunk):
            x = Values(table, run).column("x") if by_x else None
            predicted[run] = self.curve.at(Values(table, run, x))
        return predicted

    @property
    def _chunk(self) -> int:
        return chunk_rows(len(self.curve.weights))

    def _each_row(self, compute: Any) -> Floats:
        values = np.empty(self.table.size)
        for run in runs(self.table.size, self._chunk):
            values[run] = compute(run)
        return np.delete(values, self.table.deleted) if len(self.table.deleted) else values
