"""Least squares: from a problem to its factor R, and from R to a result."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.data.errors import counted
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.expression import Expression, apply, write
from regress_gui.data.rows import Flags, Floats, Rows, flagged
from regress_gui.data.table import Table
from regress_gui.model import refinement
from regress_gui.model.basis import dependence_error
from regress_gui.model.conditioning import RANK_TOLERANCE, Conditioning
from regress_gui.model.curve import Curve
from regress_gui.model.factor import chunk_rows, fold, one_blas_thread, triangle
from regress_gui.model.problem import Problem
from regress_gui.model.refinement import norm
from regress_gui.model.result import Result
from regress_gui.model.usage import FitError

_POORLY_CONDITIONED = 1e-5
_EXACT = 1e-20
"""Refined residuals this far below y are the refinement's own rounding."""


@dataclass(frozen=True, eq=False)
class System:
    """The rows of the weighted [G | y − offset]. The offset keeps Q accurate where y is large."""

    problem: Problem
    conditioning: Conditioning
    offset: float

    @classmethod
    def of(cls, problem: Problem, every_row: bool = False) -> System:
        """With nodes taken from a sample of the rows, or from all."""
        usage = problem.usage
        sample = Values(problem.table, usage.sample)

        def read(expression: Expression) -> Floats:
            values = usage.gather(expression) if every_row else sample.of(expression)
            if not np.isfinite(values).all():
                raise _overflow(problem)
            return values

        weights = usage.criteria.weights
        root_weights = read(apply("sqrt", weights)) if weights else None
        with np.errstate(all="ignore"):
            conditioning = Conditioning.of(problem.basis, read, root_weights)
        y = read(problem.axes.y.expression)
        typical = (
            np.partition(y, len(y) // 2)[len(y) // 2]
            if root_weights is None
            else y[root_weights.argmax()]
        )
        return cls(problem, conditioning, float(typical))

    @property
    def width(self) -> int:
        return len(self.conditioning.working) + 1

    def rows(self, table: Table, rows: Rows, out: Floats | None = None) -> Floats:
        values = Values(table, rows)
        if out is None:
            out = np.empty((values.count, self.width), order="F")
        self.conditioning.design(values, out)
        with np.errstate(all="ignore"):
            np.subtract(values.of(self.problem.axes.y.expression), self.offset, out=out[:, -1])
            if (root_weights := self.problem.root_weights(values)) is not None:
                out *= root_weights[:, None]
        return out

    def factor(self, used: Flags) -> Floats:
        chunks = list(flagged(used, chunk_rows(self.width)))
        factor = fold(
            chunks, self.width, lambda rows, out: self.rows(self.problem.table, rows, out)
        )
        if not np.isfinite(factor).all():
            raise _overflow(self.problem)
        return factor


@dataclass(frozen=True, eq=False)
class Reduced:
    """The small triangular system `factor`·c = `target` in the span of the terms."""

    factor: Floats
    target: Floats
    residual_norm: float
    spread_norm: float
    scales: Floats
    """The size by which to judge each column."""

    @classmethod
    def of(cls, system: System, full: Floats) -> Reduced:
        conditioning = system.conditioning
        # The constant comes first, so what lies below it in y's column is y about its mean.
        spread = norm(full[1:, -1])
        norms = np.hypot.reduce(np.abs(full[:, :-1]), axis=0)
        scales = np.maximum(norms, conditioning.floors * norms[0])
        full = full.copy()
        with np.errstate(all="ignore"):
            full[0, -1] += system.offset * full[0, 0]
            if (constraints := conditioning.constraints) is not None:
                full = triangle(np.column_stack([full[:, :-1] @ constraints, full[:, -1]]))
                scales = scales @ np.abs(constraints)
        scales[scales == 0] = 1
        return cls(full[:-1, :-1], full[:-1, -1], abs(float(full[-1, -1])), spread, scales)

    def smallest_singular_value(self) -> float:
        return float(np.linalg.svd(self.factor / self.scales, compute_uv=False)[-1])


def solve(problem: Problem, refine: bool = True) -> Result:
    """A fresh fit of every used row."""
    require_enough(problem, problem.usage.n)
    with one_blas_thread():
        system = System.of(problem)
        reduced = Reduced.of(system, system.factor(problem.usage.used))
        smallest = reduced.smallest_singular_value()
        if smallest < _POORLY_CONDITIONED and len(problem.usage.sample) < problem.usage.n:
            system = System.of(problem, every_row=True)
            reduced = Reduced.of(system, system.factor(problem.usage.used))
            smallest = reduced.smallest_singular_value()
        return finish(system, reduced, smallest, problem.table, problem.usage.n, refine)


def require_enough(problem: Problem, n: int) -> None:
    basis = problem.basis
    if basis.dependent:
        raise dependence_error(basis.dependent)
    if not basis.terms:
        raise FitError("Every term is ticked off. Tick at least one.")
    if n < len(basis.terms):
        raise FitError(
            f"{counted(len(basis.terms), 'term')} need at least {len(basis.terms)} rows, "
            f"but only {counted(n, 'row')} can be used. Add rows or remove terms."
        )


def finish(
    system: System, reduced: Reduced, smallest: float, table: Table, n: int, refine: bool
) -> Result:
    from scipy.linalg.lapack import dtrtri, dtrtrs

    problem, conditioning = system.problem, system.conditioning
    if smallest < RANK_TOLERANCE:
        raise _rank_error(system, reduced)
    residual_norm = reduced.residual_norm
    if not math.isfinite(residual_norm * residual_norm):
        raise FitError(f"Q overflows: the values of {problem.axes.y.name} are too large.")
    with np.errstate(all="ignore"):
        solution = dtrtrs(reduced.factor, reduced.target)[0]
        to_user = conditioning.to_user
        beta = to_user @ solution
        if refine and n <= refinement.MOST_ROWS and n * system.width <= refinement.MOST_CELLS:
            solution, beta, residual_norm = _refined(system, reduced, solution)
        dof = n - len(beta)
        residual_norm = residual_norm if dof else 0.0
        scatter = residual_norm / math.sqrt(dof) if dof else math.nan
        covariance_factor = to_user @ (dtrtri(reduced.factor)[0] * scatter)
    lost = ~np.isfinite(beta) | (np.abs(to_user).max(axis=1) < 1e-300)
    if lost.any():
        label = problem.basis.terms[int(np.flatnonzero(lost)[-1])].label
        raise FitError(
            f"The coefficient of {label} overflows the range of floating-point numbers. "
            "Change the units, or use fewer terms.",
            terms=[label],
        )
    constraints = conditioning.constraints
    curve = Curve(conditioning, solution if constraints is None else constraints @ solution)
    return Result(
        problem, table, curve, beta, covariance_factor, residual_norm, reduced.spread_norm, n
    )


def _refined(system: System, reduced: Reduced, solution: Floats) -> tuple[Floats, Floats, float]:
    """c, β and √Q to the last digits."""
    problem, conditioning = system.problem, system.conditioning
    used = np.flatnonzero(problem.usage.used)
    rows = System(problem, conditioning, 0.0).rows(problem.table, used)
    design, y = rows[:, :-1], rows[:, -1]
    if conditioning.constraints is not None:
        design = design @ conditioning.constraints
    correction, residual_norm = refinement.refine(design, y, reduced.factor, solution)
    if not np.isfinite(correction).all():  # Values near the ends of the floating-point range.
        return solution, conditioning.to_user @ solution, reduced.residual_norm
    beta = conditioning.user_coefficients(solution, correction)
    if residual_norm <= _EXACT * norm(y):
        residual_norm = 0.0
        noise = _EXACT * np.abs(conditioning.to_user).sum(axis=1) * np.abs(solution).max()
        beta[np.abs(beta) < noise] = 0
    return solution + correction, beta, residual_norm


def _overflow(problem: Problem) -> FitError:
    problem.require_finite()
    return FitError("The fit overflows: the values are too large. Change their units.")


def _rank_error(system: System, reduced: Reduced) -> FitError:
    problem, conditioning = system.problem, system.conditioning
    usage, terms = problem.usage, problem.basis.terms
    _, singular_values, directions = np.linalg.svd(reduced.factor / reduced.scales)
    null = (directions[singular_values < RANK_TOLERANCE * 2] / reduced.scales).T
    # A term is involved if it would carry a real share of a combination that vanishes.
    with np.errstate(all="ignore"):
        sizes = np.abs(conditioning.to_user) @ (1 / reduced.scales)
        shares = np.abs(conditioning.to_user @ null).max(axis=1) / sizes
    labels = [term.label for term, share in zip(terms, shares, strict=True) if share > 1e-7]
    error = dependence_error(labels or [term.label for term in terms])
    for newton in conditioning.newtons.values():
        if len(newton.nodes) > 1 or newton.atom.operation in ("x", "column"):
            distinct = np.unique(usage.gather(newton.atom))
            name = write(newton.atom)
            if len(distinct) == 1 and len(labels) > 1:
                return FitError(
                    f"All values of {name} are equal ({distinct[0]:g}). {error}", terms=error.terms
                )
            if 1 < len(distinct) <= len(newton.nodes):
                return FitError(
                    f"{name} takes only {len(distinct)} different values, too few for degree "
                    f"{len(newton.nodes)}. {error}",
                    terms=error.terms,
                )
    return error
