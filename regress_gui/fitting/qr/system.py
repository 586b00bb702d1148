"""The rows of a least-squares problem, and the triangle that they fold into."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.conditioning import Conditioning
from regress_gui.fitting.qr.factor import chunk_rows, fold
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.models.basis import dependence_error
from regress_gui.series.usage import FitError
from regress_gui.table.rows import Flags, Floats, Ids, Rows, flagged, in_runs
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class Working:
    """One round of an iterative method: values for each row id, in place of the problem's own."""

    root_weights: Floats
    response: Floats | None = None
    is_final: bool = False
    """Whether these are the weights in Q, as they are with errors in x, or where σ vanishes."""


def weights_and_response(
    problem: Problem, values: Values, working: Working | None
) -> tuple[Floats | None, Floats]:
    if working is None:
        return problem.root_weights(values), values.of(problem.axes.y.expression)
    response = working.response
    y = values.of(problem.axes.y.expression) if response is None else response[values.rows]
    return working.root_weights[values.rows], y


@dataclass(frozen=True, eq=False)
class System:
    """The weighted [G | y − offset]. The offset keeps Q accurate where y is large."""

    problem: Problem
    conditioning: Conditioning
    offset: float
    working: Working | None = None

    @classmethod
    def of(
        cls,
        problem: Problem,
        working: Working | None = None,
        every_row: bool = False,
        plain: bool = False,
    ) -> System:
        """With nodes taken from a sample of the rows or from all; if `plain`, with the terms as
        the user wrote them."""
        if problem.basis.dependent and not plain:
            raise dependence_error(problem.basis.dependent)
        usage = problem.usage
        sample = Values(
            problem.table,
            np.flatnonzero(usage.used)
            if every_row and (working or problem.weighting.root)
            else usage.sample,
        )

        def read(expression: Expression) -> Floats:
            values = usage.gather(expression) if every_row else sample.of(expression)
            if not np.isfinite(values).all():
                raise overflow(problem)
            return values

        root_weights, y = weights_and_response(problem, sample, working)
        if root_weights is not None and not root_weights.any():
            root_weights = None
        with np.errstate(all="ignore"):
            conditioning = (
                Conditioning.plain(problem.basis)
                if plain
                else Conditioning.of(problem.basis, read, root_weights)
            )
        typical = (
            np.partition(y, len(y) // 2)[len(y) // 2]
            if root_weights is None
            else y[root_weights.argmax()]
        )
        return cls(problem, conditioning, float(typical), working)

    @property
    def width(self) -> int:
        return len(self.conditioning.working) + 1

    def rows(self, table: Table, rows: Rows, out: Floats | None = None) -> Floats:
        values = Values(table, rows)
        if out is None:
            out = np.empty((values.count, self.width), order="F")
        self.conditioning.design(values, out)
        root_weights, y = weights_and_response(self.problem, values, self.working)
        with np.errstate(all="ignore"):
            np.subtract(y, self.offset, out=out[:, -1])
            if root_weights is not None:
                out *= root_weights[:, None]
        return out

    def factor(self, used: Flags) -> Floats:
        return self.folded(list(flagged(used, chunk_rows(self.width))))

    def factor_of(self, rows: Ids) -> Floats:
        return self.folded(list(in_runs(rows, chunk_rows(self.width))))

    def folded(self, chunks: list[Rows]) -> Floats:
        factor = fold(
            chunks, self.width, lambda rows, out: self.rows(self.problem.table, rows, out)
        )
        if not np.isfinite(factor).all():
            raise overflow(self.problem)
        return factor

    def restored(self, factor: Floats) -> Floats:
        """The factor of [G | y]. The constant is G's first column, so one entry changes."""
        factor = factor.copy()
        with np.errstate(all="ignore"):
            factor[0, -1] += self.offset * factor[0, 0]
        return factor


def overflow(problem: Problem) -> FitError:
    problem.require_finite()
    return FitError("The fit overflows: the values are too large. Change their units.")
