"""Profile intervals: how far each parameter can go, the others refitted, before Q rises too much.

Unlike those from the standard errors they follow the model's curvature, and may be lopsided.
"""

from __future__ import annotations

import math
from dataclasses import replace

from regress_gui.data import cancel
from regress_gui.data.errors import InputError
from regress_gui.model.analyses.sheet import Sheet
from regress_gui.model.fitting import solve
from regress_gui.model.nonlinear.model import model_of
from regress_gui.model.nonlinear.parameters import Parameter, Setting, written
from regress_gui.model.result import Result
from regress_gui.model.usage import FitError

_MOST_STEPS = 40


def profile(result: Result) -> Sheet:
    specification, weighting = result.specification, result.problem.weighting
    if specification.method != "least-squares" or weighting.follows_fit or weighting.sigma_x:
        raise InputError("Profile intervals apply to least squares with fixed weights.")
    scatter = 1.0 if result.sigma_known else result.rmse
    if not scatter > 0:
        raise InputError("The fit is exact, so there is no scatter to set intervals by.")
    problem = result.problem.respecified(replace(specification, errors="standard"))
    result, rows = solve(problem, result), []
    for index, one in enumerate(model_of(problem).parameters):
        cancel.progress(index / len(result.terms))
        walk, value = _Walk(result, index, one, scatter), float(result.coefficients[index])
        ends = (value, value) if one.held is not None else (walk.end(one.low), walk.end(one.high))
        rows.append((one.name, value, float(result.standard_errors[index]), *ends))
    return Sheet.of(
        "Profile intervals",
        "term coefficient standard_error low high",
        rows,
        f"{100 * result.level:g}% intervals from the rise in Q, with the others refitted.",
        "An infinite end means that the data sets no limit on that side."
        * any(math.isinf(end) for row in rows for end in row[3:]),
    )


class _Walk:
    def __init__(self, best: Result, index: int, one: Parameter, scatter: float) -> None:
        self._best, self._near, self._one, self._scatter = best, best, one, scatter
        self._value, error = float(best.coefficients[index]), float(best.standard_errors[index])
        size = abs(self._value) or 1.0
        # An error that is missing or wild is no guide to the first step.
        self._step = best.coverage * error if 0 < error < 1e3 * size else size / 100

    def _excess(self, value: float) -> float:
        """√(rise in Q)/σ beyond what the level allows; large where the model is undefined."""
        problem, allowed = self._best.problem, self._best.coverage
        held = written([Setting(self._one.name, "held", value)])["hold"]
        hold = ", ".join(filter(None, [problem.specification.hold.strip(" ,"), held]))
        try:
            other = solve(
                problem.respecified(replace(problem.specification, hold=hold)),
                self._near,
                refine=False,
            )
        except FitError:
            return allowed
        excess = math.sqrt(max(other.q - self._best.q, 0)) / self._scatter - allowed
        self._near = other if excess < 0 else self._near
        return excess

    def end(self, bound: float) -> float:
        """On the side of this bound, which it does not pass."""
        from scipy.optimize import brentq

        self._near, inner = self._best, self._value
        step = math.copysign(self._step / 2, bound - self._value)
        for _ in range(_MOST_STEPS):
            if inner == bound:
                break
            outer = inner + step if abs(step) < abs(bound - inner) else bound
            if (excess := self._excess(outer)) >= 0:
                known = {inner: -self._best.coverage, outer: excess}
                return float(
                    brentq(
                        lambda value, known=known: known.get(value) or self._excess(value),
                        inner,
                        outer,
                        xtol=1e-7 * abs(step) + 5e-324,
                        disp=False,
                    )
                )
            inner, step = outer, step * 1.8
        return bound
