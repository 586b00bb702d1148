"""Typed exponentials of a column that lies far from zero, as a*exp(-k*x) does with x in years.

Counted from the data's start, the column gives the same curves with an `a` of ordinary size, so
the search is made on that form. It is reported only where the typed form's numbers overflow.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.errors import listed
from regress_gui.fitting.curve import columns_of
from regress_gui.fitting.nonlinear.judgement import Verdict
from regress_gui.fitting.nonlinear.marquardt import scaled_by
from regress_gui.fitting.nonlinear.projection import Projection
from regress_gui.fitting.problem import Problem
from regress_gui.formula.calculus import derivative, substitute
from regress_gui.formula.expression import Expression, apply, number_text, shifted, write
from regress_gui.formula.linearity import parameter, parameters_in, split
from regress_gui.models.families.shapes import origin_of
from regress_gui.table.rows import Floats

_MOST_LOGARITHM = 345
"""Of a factor of 1e150, whose variance is still a double."""
_MARK = parameter("")


@dataclass(frozen=True)
class Origin:
    typed: Expression
    variable: Expression
    value: float

    @classmethod
    def of(cls, problem: Problem, projection: Projection) -> Origin | None:
        if not problem.formula:
            return None
        for variable in dict.fromkeys(_exponentials(problem.formula).values()):
            values = projection.values.of(variable)
            if value := origin_of(float(values.min()), float(values.max())):
                # Curves that lie near each other count from one origin, so that they compare.
                every = problem.whole.usage.gather(variable) if problem.whole else values
                if np.ptp(every) < 3 * np.ptp(values):
                    value = origin_of(float(every.min()), float(every.max())) or value
                return cls(problem.formula, variable, value)
        return None

    def applied(self, problem: Problem) -> Problem:
        if problem.formula != self.typed:
            return problem
        return replace(problem, formula=substitute(self.typed, self._moved()))

    def _moved(self) -> dict[Expression, Expression]:
        counted = {self.variable: shifted(self.variable, self.value)}
        found = _exponentials(self.typed)
        return {part: substitute(part, counted) for part in found if found[part] == self.variable}

    def drift(self, sample: Projection, verdict: Verdict) -> dict[Expression, float]:
        """How the fit's parameters change with the origin, for the curve to stay; empty if they
        cannot, as in 1 - exp(-k*x), or if that changes what a bound means."""
        model = sample.model
        nodes = (*model.functions, *model.shapes)
        numbers = dict(zip(nodes, verdict.unknowns[len(model.plain) :], strict=True))
        counted = shifted(self.variable, self.value)
        marked = substitute(model.formula, {counted: apply("-", counted, _MARK)})
        slopes = tuple(derivative(marked, node) for node in (*nodes, _MARK))
        columns = columns_of(sample.values.given(numbers | {_MARK: np.float64(0)}), slopes)
        if sample.plain:
            columns = np.column_stack([sample.plain.jacobian(sample.values), columns])
        columns = np.nan_to_num(columns, posinf=0, neginf=0)
        scales = np.maximum(np.abs(columns).max(axis=0), 1e-300)
        columns /= scales
        shares = np.linalg.lstsq(columns[:, :-1], -columns[:, -1])[0]
        if np.abs(columns @ np.append(shares, 1)).max() > 1e-7:
            return {}
        pairs = zip(nodes[::-1], shares[::-1], scales[-2::-1], strict=False)
        drift = {n: share * scales[-1] / scale for n, share, scale in pairs if abs(share) > 1e-6}
        ends = np.concatenate(model.bounds_of(list(drift)))
        return drift if (np.isinf(ends) | (ends == 0)).all() else {}

    def overflows(self, sample: Projection, theta: Floats) -> bool:
        """Whether some exponential is out of all proportion at zero."""
        values = sample.at(theta[None])
        with np.errstate(all="ignore"):
            logarithms = [np.log(np.abs(values.spread(part))) for part in self._moved()]
        return any(np.abs(one).min() > _MOST_LOGARITHM for one in logarithms)

    def at_zero(self, sample: Projection, theta: Floats, drift: dict[Expression, float]) -> Floats:
        """θ of the typed form. This is exact for parameters that multiply an exponential."""
        steps = np.array([-self.value * drift.get(node, 0) for node in sample.model.shapes])
        with np.errstate(all="ignore"):
            return scaled_by(theta, steps)

    def remark(self, names: list[str]) -> str:
        x, value = write(self.variable), number_text(self.value)
        return (
            f"In the exponential, {x} is counted from {value}, so {listed(names)} "
            f"{'is' if len(names) == 1 else 'are'} given at {x} = {value}. "
            f"At {x} = 0 the numbers would overflow."
        )


def _exponentials(formula: Expression) -> dict[Expression, Expression]:
    """The powers whose exponent is in proportion to one variable, each with that."""
    found = {}
    for part in formula.walk(into_x=False):
        is_power = part.operation == "exp" or (
            part.operation == "^" and not part.operands[0].varies
        )
        if is_power and parameters_in(part):
            exponent = part.operands[-1]
            leaves = _variables(exponent)
            if len(leaves) == 1:
                marked = substitute(exponent, dict.fromkeys(leaves, _MARK))
                if list(split(marked, [_MARK]) or ()) == [_MARK]:
                    found[part] = leaves.pop()
    return found


def _variables(expression: Expression) -> set[Expression]:
    """The columns, and sums such as x - 1900 that hold no parameter."""
    if expression.operation in ("x", "column", "+", "-") and not parameters_in(expression):
        return {expression} if expression.varies else set()
    return set().union(*map(_variables, expression.operands))
