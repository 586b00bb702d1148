"""Least squares, reweighted where the errors depend on the fitted value."""

from __future__ import annotations

import numpy as np

from regress_gui.data.formula.evaluation import Values
from regress_gui.data.rows import Floats, Ids
from regress_gui.model.methods.method import MOST_ROUNDS, Step
from regress_gui.model.methods.orthogonal import with_errors_in_x
from regress_gui.model.problem import Problem
from regress_gui.model.result import Result
from regress_gui.model.system import Working
from regress_gui.model.usage import FitError, name_rows


def least_squares(problem: Problem, step: Step, near: Result | None) -> Result:
    result = _reweighted(problem, step, near) if problem.weighting.follows_fit else step(None, near)
    return with_errors_in_x(result) if problem.weighting.sigma_x else result


def _reweighted(problem: Problem, step: Step, near: Result | None) -> Result:
    """Fit, weigh by the fit, and repeat. With σ = √fit the fixed point is Poisson's maximum
    likelihood. Steps are shortened to keep every σ positive, and when they stop shrinking."""
    table, used = problem.table, problem.usage.used
    values = Values(table, slice(0, table.size))
    y = values.of(problem.axes.y.expression)

    def weigh(fitted: Floats) -> tuple[Floats, Ids]:
        root_weights = problem.root_weights(values, fitted)
        prior = (
            problem.weighting.root_weights(values, fitted)
            if problem.counts is not None
            else root_weights
        )
        assert root_weights is not None
        assert prior is not None
        return root_weights, np.flatnonzero(used & ~((prior > 0) & np.isfinite(prior)))

    # The measurements themselves are the best start, where they give every row a usable error.
    fitted = y
    if len(weigh(fitted)[1]):
        fitted = (y + np.mean(y[used])) / 2
    root_weights, bad = weigh(fitted)
    result, share, last_change = near, 1.0, np.inf
    for _ in range(0 if len(bad) else MOST_ROUNDS):
        try:
            result = step(Working(root_weights), result)
        except FitError:
            if not np.isfinite(last_change):
                raise
            bad = np.array([np.where(used, root_weights, 0).argmax()])  # It outweighs all others.
            break
        with np.errstate(all="ignore"):
            move = result.each_row(result.fitted_at) - fitted
            change = float(np.abs(move * root_weights)[used].max())
            size = float(np.abs(fitted * root_weights)[used].max())
        if change <= 1e-9 * result.residual_norm / np.sqrt(result.n) + 1e-13 * size:
            if not len(bad := weigh(fitted + move)[1]):
                return result
            break
        share, last_change = share / 2 if change >= last_change and share > 0.1 else share, change
        for halvings in range(40):
            with np.errstate(all="ignore"):
                trial = fitted + move * (share / 2**halvings)
            if not len((weighed := weigh(trial))[1]):
                fitted, root_weights = trial, weighed[0]
                break
            bad = weighed[1]
    if len(bad):
        raise FitError(
            f"The errors depend on the fit, which makes them zero, negative or undefined in "
            f"{name_rows(bad)}. Choose a model that stays positive there.",
            bad,
        )
    raise FitError(
        "The errors depend on the fit, and reweighting did not settle. Try a simpler model."
    )
