"""Least squares: from a problem to its factor R, and from R to a result."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.errors import Remedy, counted
from regress_gui.fitting.curve import Combination
from regress_gui.fitting.linear import refinement
from regress_gui.fitting.linear.restriction import Restriction
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.conditioning import RANK_TOLERANCE
from regress_gui.fitting.qr.factor import triangle
from regress_gui.fitting.qr.norms import norm
from regress_gui.fitting.qr.system import System, Working
from regress_gui.fitting.result import Result
from regress_gui.formula.expression import write
from regress_gui.models.basis import dependence_error
from regress_gui.series.usage import FitError, TooFewRowsError
from regress_gui.table.rows import Floats
from regress_gui.table.table import Table

_SHORTEST = Remedy("Minimum-norm solution", {"method": "svd"})
_POORLY_CONDITIONED = 1e-5
_EXACT = 1e-20
"""Refined residuals this far below y are the refinement's own rounding."""


@dataclass(frozen=True, eq=False)
class Reduced:
    """The small triangular system `factor`·u = `target` in the free parameters u."""

    system: System
    restriction: Restriction | None
    factor: Floats
    target: Floats
    residual_norm: float
    spread_norm: float
    scales: Floats
    """The size by which to judge each column."""
    mixing: Floats | None
    """The working functions' weights are `base` + `mixing`·u."""
    base: Floats

    @classmethod
    def of(cls, system: System, full: Floats) -> Reduced:
        conditioning = system.conditioning
        # The constant comes first, so what lies below it in y's column is y about its mean.
        spread = norm(full[1:, -1])
        norms = np.hypot.reduce(np.abs(full[:, :-1]), axis=0)
        scales = np.maximum(norms, conditioning.floors * norms[0])
        full, mixing, base = system.restored(full), conditioning.constraints, np.zeros(len(norms))
        if restriction := Restriction.of(system.problem, conditioning):
            outer = np.eye(len(norms)) if mixing is None else mixing
            mixing, base = outer @ restriction.directions, outer @ restriction.origin
        if mixing is not None:
            design, y = full[:, :-1], full[:, -1]
            with np.errstate(all="ignore"):
                full = triangle(np.column_stack([design @ mixing, y - design @ base]))
            scales = scales @ np.abs(mixing)
        scales[scales == 0] = 1
        residual = abs(float(full[-1, -1]))
        return cls(
            system,
            restriction,
            full[:-1, :-1],
            full[:-1, -1],
            residual,
            spread,
            scales,
            mixing,
            base,
        )

    @cached_property
    def singular_values(self) -> Floats:
        return np.linalg.svd(self.factor / self.scales, compute_uv=False)

    @property
    def smallest(self) -> float:
        return float(self.singular_values.min(initial=1))

    @cached_property
    def to_user(self) -> Floats:
        """The coefficients' derivatives by u."""
        to_user = self.system.conditioning.to_user
        if self.restriction:
            to_user = to_user @ self.restriction.directions
            to_user[list(self.restriction.held)] = 0
        return to_user


def solve(problem: Problem, working: Working | None = None, refine: bool = True) -> Result:
    """A fresh fit of every used row."""
    require_terms(problem)
    usage = problem.usage
    system = System.of(problem, working)
    reduced = Reduced.of(system, system.factor(usage.used))
    if reduced.smallest < _POORLY_CONDITIONED and len(usage.sample) < usage.n:
        system = System.of(problem, working, every_row=True)
        reduced = Reduced.of(system, system.factor(usage.used))
    return finish(reduced, problem.table, usage.n, refine)


def from_factor(system: System, factor: Floats, table: Table, n: int) -> Result:
    return finish(Reduced.of(system, factor), table, n, refine=False)


def require_terms(problem: Problem) -> None:
    if not problem.basis.terms:
        raise FitError("Every term is ticked off. Tick at least one.")


def require_rows(n: int, free: int) -> None:
    if n < free or not n:
        raise TooFewRowsError(
            f"{counted(free, 'term')} need at least {free} rows, "
            f"but only {counted(n, 'row')} can be used. Add rows or remove terms.",
            remedy=_SHORTEST,
        )


def finish(reduced: Reduced, table: Table, n: int, refine: bool) -> Result:
    system, restriction = reduced.system, reduced.restriction
    problem, conditioning, free = system.problem, system.conditioning, len(reduced.target)
    require_rows(n, free)
    if reduced.smallest < RANK_TOLERANCE:
        raise _rank_error(reduced)
    residual_norm = reduced.residual_norm
    if not math.isfinite(residual_norm * residual_norm):
        raise FitError(f"Q overflows: the values of {problem.axes.y.name} are too large.")
    with np.errstate(all="ignore"):
        # The factor is triangular already, so these pivot nothing and are back substitutions.
        inverse = np.linalg.inv(reduced.factor)
        solution = np.linalg.solve(reduced.factor, reduced.target)
        beta = reduced.to_user @ solution
        if restriction:
            beta += conditioning.to_user @ restriction.origin
            beta[list(restriction.held)] = list(restriction.held.values())
        elif refine and n <= refinement.MOST_ROWS and n * system.width <= refinement.MOST_CELLS:
            solution, beta, residual_norm = _refined(reduced, inverse, solution)
    lost = ~np.isfinite(beta) | (np.abs(conditioning.to_user).max(axis=1) < 1e-300)
    if lost.any():
        label = problem.basis.terms[int(np.flatnonzero(lost)[-1])].label
        raise FitError(
            f"The coefficient of {label} overflows the range of floating-point numbers. "
            "Change the units, or use fewer terms.",
            terms=[label],
        )
    weights = solution if reduced.mixing is None else reduced.base + reduced.mixing @ solution
    return Result(
        problem,
        table,
        Combination((), weights, reduced.mixing, conditioning),
        [term.label for term in problem.basis.terms],
        beta,
        reduced.to_user,
        inverse,
        residual_norm if n > free else 0.0,
        reduced.spread_norm,
        n,
        free,
        system.working,
    )


def _refined(reduced: Reduced, inverse: Floats, solution: Floats) -> tuple[Floats, Floats, float]:
    """c, β and √Q to the last digits."""
    problem, conditioning = reduced.system.problem, reduced.system.conditioning
    rows = replace(reduced.system, offset=0.0).rows(
        problem.table, np.flatnonzero(problem.usage.used)
    )
    design, y = rows[:, :-1], rows[:, -1]
    if reduced.mixing is not None:
        design = design @ reduced.mixing
    correction, residual_norm = refinement.refine(design, y, inverse, solution)
    if not np.isfinite(correction).all():  # Values near the ends of the floating-point range.
        return solution, conditioning.to_user @ solution, reduced.residual_norm
    beta = conditioning.user_coefficients(solution, correction)
    if residual_norm <= _EXACT * norm(y):
        residual_norm = 0.0
        noise = _EXACT * np.abs(conditioning.to_user).sum(axis=1) * np.abs(solution).max()
        beta[np.abs(beta) < noise] = 0
    return solution + correction, beta, residual_norm


def _rank_error(reduced: Reduced) -> FitError:
    problem, conditioning = reduced.system.problem, reduced.system.conditioning
    _, singular_values, directions = np.linalg.svd(reduced.factor / reduced.scales)
    null = (directions[singular_values < RANK_TOLERANCE * 2] / reduced.scales).T
    # A term is involved if it would carry a real share of a combination that vanishes.
    with np.errstate(all="ignore"):
        sizes = np.abs(reduced.to_user) @ (1 / reduced.scales)
        shares = np.abs(reduced.to_user @ null).max(axis=1) / sizes
    every = [term.label for term in problem.basis.terms]
    labels = [label for label, share in zip(every, shares, strict=True) if share > 1e-7]
    error = dependence_error(labels or every)
    for newton in conditioning.newtons.values():
        name, degree = write(newton.atom), len(newton.nodes)
        if degree > 1 or newton.atom.operation in ("x", "column"):
            distinct = np.unique(problem.usage.gather(newton.atom))
            if len(distinct) == 1 and len(labels) > 1:
                cause = f"All values of {name} are equal ({distinct[0]:g})."
            elif 1 < len(distinct) <= degree:
                cause = (
                    f"{name} takes only {len(distinct)} different values, "
                    f"too few for degree {degree}."
                )
            else:
                continue
            return FitError(
                f"{cause} {error}",
                terms=error.terms,
                remedy=_SHORTEST if len(distinct) > 1 else None,
            )
    return error
