"""From a problem to its result, by the fit's method."""

from __future__ import annotations

from functools import partial

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.linear import solver
from regress_gui.fitting.method import METHODS, PARTICULAR, SETTINGS
from regress_gui.fitting.methods.rounds import Step, function, require_finite
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.fitting.sandwich import with_errors
from regress_gui.formula.evaluation import Values
from regress_gui.models.parameters import KINDS


def require_options(fit: Fit) -> None:
    """Refuse those that the method does not take."""
    model, method = fit.model, fit.method
    given = {option: model.has(*kinds) for option, kinds in KINDS.items()} | {
        "equation": model.equation,
        "through": model.through,
        "sigma_x": fit.series.sigma_x,
        "penalty": method.penalty,
        **{name: name in method.settings for name in SETTINGS},
    }
    for option in sorted(PARTICULAR - method.kind.options):
        if given[option]:
            raise InputError(
                f"{option} does not apply to {method.kind.name}, only to {_takers(option)}."
            )


def _takers(option: str) -> str:
    return listed([name for name, kind in METHODS.items() if option in kind.options])


def step_for(problem: Problem, refine: bool) -> Step:
    if problem.shaped:
        from regress_gui.fitting.nonlinear import step as nonlinear

        return partial(nonlinear.step, problem, refine=refine)

    def step(working: Working | None, near: Result | None) -> Result:
        return solver.solve(problem, working, refine and working is None)

    return step


def solve(problem: Problem, near: Result | None = None, refine: bool = True) -> Result:
    """`near` is the result of a similar problem, from which a search may go on."""
    require_options(problem.fit)
    kind = problem.fit.method.kind
    problem.basis  # noqa: B018 - its error, such as that there are no rows, comes first.
    problem.require_errors()
    if problem.shaped and "equation" not in kind.takes:
        raise InputError(f"Functions with a free shape apply only to {_takers('equation')}.")
    if not kind.least_squares or problem.fit.method.robust_errors:
        _require_squarable(problem)
    with one_blas_thread():
        with np.errstate(all="ignore"):
            result = require_finite(
                function(kind.function)(problem, step_for(problem, refine), near)
            )
        result = with_errors(result)
    if problem.shaped:
        from regress_gui.fitting.nonlinear.step import concluded

        return concluded(result)
    return result


def _require_squarable(problem: Problem) -> None:
    """Plain least squares works on norms. The other methods square the residuals."""
    y = Values(problem.table, problem.usage.sample).of(problem.axes.y.expression)
    size = float(np.abs(y[np.isfinite(y)]).max(initial=0))
    if size and not 1e-130 < size < 1e150:
        words = "large" if size > 1 else "small"
        raise InputError(
            f"The values of {problem.axes.y.name} are too {words} for this method. "
            "Change their units."
        )
