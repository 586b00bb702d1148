"""Logistic regression by Newton's method, each step of which is a weighted least-squares fit."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import numpy as np

from regress_gui.errors import InputError, Remedy
from regress_gui.fitting.curve import Combination, Curve, Probability
from regress_gui.fitting.linear.solver import require_terms
from regress_gui.fitting.methods.penalized import penalty_of
from regress_gui.fitting.methods.rounds import Step, rescored
from regress_gui.fitting.methods.shrinkage import Shrinkage
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import fold, merge
from regress_gui.fitting.qr.system import System, Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.series.usage import FitError
from regress_gui.table.rows import Floats, Rows

_MOST_STEPS = 60
_MANY_ROWS, _SAMPLE = 100_000, 25_000
_SEPARATED = (
    "The classes are separated: a boundary in this basis divides them{}, so the coefficients grow "
    "without limit. Add a ridge penalty, or use fewer terms."
)


def logistic(problem: Problem, step: Step, _: Result | None) -> Result:
    """Minimizes the deviance plus λ·Σb², for coefficients b standardized as in ridge."""
    if problem.weighting.sigma or problem.weighting.follows_fit:
        raise InputError(
            "A logistic fit takes weights, such as the number of trials, but no errors."
        )
    if problem.fit.method.penalty.strip().lower() == "cv":
        raise InputError("Give the penalty of a logistic fit as a number.")
    y = problem.usage.gather(problem.axes.y.expression)
    if len(y) and y.min() == y.max():
        raise FitError(
            f"Every row used has the same value of {problem.axes.y.name}. "
            "A logistic fit needs both."
        )
    penalty = penalty_of(problem.fit.method.penalty) or 0.0
    result, root_penalty = (
        _penalized_start(problem, penalty) if penalty else (_flat_start(problem, step), None)
    )
    usage = problem.usage
    if usage.n > _MANY_ROWS and not penalty:
        # The early steps are as good on a sample, and cost next to nothing there.
        with suppress(FitError):
            result = _newton(result, None, [np.flatnonzero(usage.used)[:: usage.n // _SAMPLE]])
    result = _finished(_newton(result, root_penalty, list(usage.chunks(result.chunk))), y)
    return replace(
        rescored(replace(result, curve=Probability(result.curve))),
        remarks=(_remark(problem, penalty),),
    )


def _remark(problem: Problem, penalty: float) -> str:
    meaning = f"The curve is the probability that {problem.axes.y.label}; β is in log odds."
    if not penalty:
        return meaning
    return (
        f"{meaning} It minimizes the deviance + λ·Σb², with λ = {penalty:.4g}; "
        "the bootstrap shows how β varies."
    )


def _flat_start(problem: Problem, step: Step) -> Result:
    """Newton's first step from even odds. It also finds any terms that depend on each other."""
    values = Values(problem.table, slice(0, problem.table.size))
    root_weights = problem.root_weights(values)
    root_weights = np.broadcast_to(1.0, values.count) if root_weights is None else root_weights
    return step(Working(root_weights, 4 * values.of(problem.axes.y.expression) - 2), None)


def _penalized_start(problem: Problem, penalty: float) -> tuple[Result, Floats]:
    """All coefficients at zero, and √λ times each function's scale."""
    require_terms(problem)
    system, terms, n = System.of(problem, plain=True), problem.basis.terms, problem.usage.n
    shrinkage, count = Shrinkage.of(system, system.factor(problem.usage.used), n), len(terms)
    root_penalty = np.ones(count)
    root_penalty[shrinkage.penalized] = np.sqrt(penalty) * shrinkage.scales
    if shrinkage.constant:
        root_penalty[shrinkage.constant[0]] = 0
    curve = Combination(tuple(term.expression for term in terms), np.zeros(count))
    labels = [term.label for term in terms]
    return Result(
        problem, problem.table, curve, labels, np.zeros(count), np.eye(count), None, 0, 0, n, count
    ), root_penalty


def _pass(
    problem: Problem, curve: Curve, width: int, chunks: list[Rows]
) -> tuple[Floats, float, float]:
    """The factor of Newton's system at this curve, its deviance, and the largest log odds."""
    y: Expression = problem.axes.y.expression
    found: list[tuple[float, float]] = []

    def fill(rows: Rows, out: Floats) -> None:
        values = Values(problem.table, rows)
        observed, root_weights = values.of(y), problem.root_weights(values)
        assert isinstance(curve, Combination)
        design = curve.design(values)
        log_odds = design @ curve.weights
        size = np.minimum(np.abs(log_odds), 600)
        root_odds = np.exp(-size / 2)
        lesser = root_odds * root_odds
        spread = root_odds / (1 + lesser)
        # y − p, from the lesser of p and 1 − p, which keeps its digits.
        likelier = log_odds > 0
        miss = observed - likelier
        losses = np.log1p(lesser) - miss * log_odds
        miss += np.copysign(lesser / (1 + lesser), np.where(likelier, 1, -1))
        out[:, -1] = miss / spread
        if root_weights is not None:
            out[:, -1] *= root_weights
            spread, losses = spread * root_weights, losses * root_weights**2
        np.multiply(
            design if curve.mixing is None else design @ curve.mixing,
            spread[:, None],
            out=out[:, :-1],
        )
        found.append((2 * float(losses.sum()), float(size.max())))

    factor = fold(chunks, width + 1, fill)
    return factor, float(np.sum(sorted(loss for loss, _ in found))), max(size for _, size in found)


def _newton(result: Result, root_penalty: Floats | None, chunks: list[Rows]) -> Result:
    problem, width = result.problem, result.to_user.shape[1]
    last, move, creeping = np.inf, np.zeros(width), 0
    for _ in range(_MOST_STEPS):
        factor, deviance, reach = _pass(problem, result.curve, width, chunks)
        data_factor, objective = factor, deviance
        if root_penalty is not None:
            penalties = root_penalty * result.coefficients
            factor = merge(factor, np.column_stack([np.diag(root_penalty), -penalties]))
            objective += float(penalties @ penalties)
        if not objective <= last * (1 + 1e-12):
            result, move = result.moved(-move / 2), move / 2
            continue
        gain = float(factor[:-1, -1] @ factor[:-1, -1])
        if not np.diag(factor)[:-1].all():
            break
        inverse = np.linalg.inv(factor[:-1, :-1])
        move = inverse @ factor[:-1, -1]
        # Near a true optimum the gain falls by its square. Where the classes are separated it
        # falls only by a steady ratio, while the log odds march on.
        creeping = (
            creeping + 1
            if gain < 1e-4
            and reach > 12
            and root_penalty is None
            and np.isfinite(last)
            and last - objective < 20 * gain
            else 0
        )
        result, last = result.moved(move), objective
        if creeping >= 6:
            break
        if gain < 1e-14 * (1 + 1e-3 * objective):
            details = {"log_likelihood": -deviance / 2}
            if root_penalty is None:
                return replace(result, unit_factor=inverse, working=None, details=details)
            spent = float(np.square(data_factor[:-1, :-1] @ inverse).sum())
            return replace(
                result, parameters=spent, details=details | {"effective_parameters": spent}
            )
    if root_penalty is not None:
        raise FitError("The logistic fit did not converge. Try a larger penalty.")
    raise FitError(
        _SEPARATED.format(
            " perfectly" if last < 1e-2 else ", but for ties or for some groups only"
        ),
        remedy=Remedy("Add a ridge penalty", {"penalty": "1"}),
    )


def _finished(result: Result, y: Floats) -> Result:
    """With the deviances, which are measured from a fit that gives each row its own share."""
    formula = result.problem.weighting.weights
    weights = result.problem.usage.gather(formula) if formula else np.broadcast_to(1.0, len(y))

    def loss(shares: Floats, amounts: Floats) -> float:
        mixed = (shares > 0) & (shares < 1)
        p = shares[mixed]
        return -2 * float(amounts[mixed] @ (p * np.log(p) + (1 - p) * np.log1p(-p)))

    saturated, total = loss(y, weights), np.array([weights.sum()])
    deviances = {
        "deviance": -2 * result.details["log_likelihood"] - saturated,
        "null_deviance": loss((weights * y).sum() / total, total) - saturated,
    }
    return replace(result, details={**deviances, **result.details})
