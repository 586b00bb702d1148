"""Fits that work with more terms than rows: ridge, lasso and truncated SVD."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.errors import InputError
from regress_gui.fitting.curve import Combination
from regress_gui.fitting.linear.solver import require_terms
from regress_gui.fitting.methods import folds
from regress_gui.fitting.methods.rounds import Step, require_finite
from regress_gui.fitting.methods.shrinkage import Shrinkage
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.conditioning import EPSILON
from regress_gui.fitting.qr.norms import norm
from regress_gui.fitting.qr.system import System
from regress_gui.fitting.result import Result
from regress_gui.models import entries
from regress_gui.table.rows import Floats
from regress_gui.table.table import Table

OBJECTIVES = {"ridge": "Q + λ·Σb²", "lasso": "Q/(2n) + λ·Σ|b|"}


def penalty_of(text: str) -> float | None:
    """None asks for cross-validation."""
    if text.strip().lower() in ("", "cv"):
        return None
    if (penalty := entries.number(text)) < 0:
        raise InputError("The penalty λ cannot be negative.")
    return penalty


@dataclass(frozen=True, eq=False)
class Factored:
    """All that a change of λ needs, so that it does not touch the rows again."""

    system: System
    factor: Floats
    n: int

    @cached_property
    def shrinkage(self) -> Shrinkage:
        return Shrinkage.of(self.system, self.factor, self.n)

    @cached_property
    def _splits(self) -> list[tuple[Shrinkage, Floats, int]]:
        """Each fold is scaled by its training rows alone."""
        system = self.system
        return [
            (Shrinkage.of(system, rest, n), system.restored(own), count)
            for rest, n, own, count in folds.splits(system)
        ]

    def validation(self, method: str, penalties: Floats) -> tuple[Floats, Floats]:
        """The cross-validated root mean square error for each λ, and its standard error."""
        squares = [
            squared_errors(own, part.coefficients(part.path(method, penalties)[0]))
            for part, own, _ in self._splits
        ]
        return folds.score(
            np.array(squares), np.array([count for *_, count in self._splits], float)
        )


def squared_errors(factor: Floats, betas: Floats) -> Floats:
    """Q for each row of coefficients, on the rows whose [1 | X | y] has this factor."""
    return np.square(factor[:, -1] - betas @ factor[:, 1:-1].T).sum(axis=1)  # type: ignore[no-any-return]


def penalized(problem: Problem, _: Step, near: Result | None) -> Result:
    if problem.weighting.follows_fit:
        raise InputError(
            "Errors that depend on the fit cannot be combined with a penalty. "
            "Use a column or a formula of x."
        )
    if (
        near
        and isinstance(near.kept, Factored)
        and near.problem.usage is problem.usage
        and problem.counts is None
    ):
        return _result(problem, near.kept, problem.table)
    require_terms(problem)
    system = System.of(problem, plain=True)
    return from_factor(system, system.factor(problem.usage.used), problem.table, problem.usage.n)


def from_factor(system: System, factor: Floats, table: Table, n: int) -> Result:
    return require_finite(_result(system.problem, Factored(system, factor, n), table))


def _result(problem: Problem, factored: Factored, table: Table) -> Result:
    method, full = problem.fit.method.kind.name, factored.system.restored(factored.factor)
    details: dict[str, float]
    parameters: float
    if method == "svd":
        beta, parameters = _truncated(full, problem.fit.method.setting("rank"), factored.n)
        details = {"rank": parameters}
        remark = (
            f"The shortest β that fits best in the {parameters} largest "
            "singular directions of X as written."
        )
    else:
        shrinkage, penalty = factored.shrinkage, penalty_of(problem.fit.method.penalty)
        chosen = ", chosen by cross-validation" if penalty is None else ""
        if penalty is None:
            grid = shrinkage.grid(method)
            errors = np.nan_to_num(factored.validation(method, grid)[0], nan=np.inf, posinf=np.inf)
            penalty = float(grid[errors.argmin()])
        standardized, parameters = shrinkage.solution(method, penalty)
        beta = shrinkage.coefficients(standardized[None])[0]
        details = {"penalty": penalty, "effective_parameters": parameters}
        remark = (
            f"Minimizes {OBJECTIVES[method]} for standardized coefficients b, "
            f"with λ = {penalty:.4g}{chosen}."
        )
    terms = problem.basis.terms
    result = Result(
        problem,
        table,
        Combination(tuple(term.expression for term in terms), beta),
        [term.label for term in terms],
        beta,
        np.eye(len(beta)),
        None,
        norm(full[:, -1] - full[:, 1:-1] @ beta),
        norm(full[1:, -1]),
        factored.n,
        parameters,
    )
    advice = "Least-squares errors do not apply; the bootstrap shows how β varies."
    return replace(result, details=details, remarks=(remark, advice), kept=factored)


def numerical_rank(singular_values: Floats, n: int) -> int:
    """By numpy's rule."""
    return int(
        np.count_nonzero(
            singular_values > singular_values[0] * max(n, len(singular_values)) * EPSILON
        )
    )


def _truncated(full: Floats, wanted: int, n: int) -> tuple[Floats, int]:
    if wanted < 0:
        raise InputError("The rank cannot be negative.")
    left, values, right = np.linalg.svd(full[:, 1:-1], full_matrices=False)
    rank = min(wanted or len(values), numerical_rank(values, n))
    return right[:rank].T @ (left[:, :rank].T @ full[:, -1] / values[:rank]), rank
