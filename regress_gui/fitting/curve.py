"""A fitted function, with its derivatives by the free parameters that it was solved in.

Those parameters are not the user's coefficients but a well-conditioned stand-in for them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.fitting.equation import Equation, equation_of
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.conditioning import Conditioning
from regress_gui.formula.calculus import derivative, times, total
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression, apply, number
from regress_gui.table.rows import Floats


def columns_of(values: Values, functions: tuple[Expression, ...]) -> Floats:
    matrix = np.empty((values.count, len(functions)), order="F")
    for index, function in enumerate(functions):
        matrix[:, index] = values.of(function)
    return matrix


class Curve(ABC):
    @abstractmethod
    def at(self, values: Values) -> Floats: ...

    @abstractmethod
    def jacobian(self, values: Values) -> Floats:
        """Rows × free parameters."""

    @abstractmethod
    def moved(self, step: Floats) -> Curve:
        """With `step` added to the free parameters."""

    @abstractmethod
    def slope(self, variable: Expression) -> Curve:
        """The derivative by `variable`, as a curve with the same free parameters."""

    @property
    @abstractmethod
    def expression(self) -> Expression:
        """The curve as a formula of the columns, in a form that is safe to evaluate."""

    @abstractmethod
    def equation(self, problem: Problem, coefficients: Floats, scatter: float) -> Equation: ...


@dataclass(frozen=True, eq=False)
class Combination(Curve):
    """Σ weightₖ·functionₖ."""

    functions: tuple[Expression, ...]
    weights: Floats
    mixing: Floats | None = None
    """The weights' derivatives by the free parameters; None for the identity."""
    conditioning: Conditioning | None = None
    """If given, its working functions stand in for `functions`. It builds them faster."""

    @cached_property
    def members(self) -> tuple[Expression, ...]:
        return self.conditioning.expressions if self.conditioning else self.functions

    def design(self, values: Values) -> Floats:
        return (
            self.conditioning.design(values)
            if self.conditioning
            else columns_of(values, self.functions)
        )

    def at(self, values: Values) -> Floats:
        with np.errstate(all="ignore"):
            return self.design(values) @ self.weights

    def jacobian(self, values: Values) -> Floats:
        with np.errstate(all="ignore"):
            return self.design(values) if self.mixing is None else self.design(values) @ self.mixing

    def moved(self, step: Floats) -> Combination:
        return replace(
            self, weights=self.weights + (step if self.mixing is None else self.mixing @ step)
        )

    def slope(self, variable: Expression) -> Combination:
        return Combination(
            tuple(derivative(f, variable) for f in self.members), self.weights, self.mixing
        )

    @property
    def expression(self) -> Expression:
        return total(
            [times(number(w), f) for w, f in zip(self.weights.tolist(), self.members, strict=True)]
        )

    def equation(self, problem: Problem, coefficients: Floats, scatter: float) -> Equation:
        return equation_of(problem, self, coefficients, scatter)


@dataclass(frozen=True, eq=False)
class Probability(Curve):
    """The logistic function p of another curve, the log odds; or with `rate`, p's slope."""

    log_odds: Curve
    rate: Curve | None = None

    def _chance(self, values: Values) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(1 / (1 + np.exp(-self.log_odds.at(values))))

    def at(self, values: Values) -> Floats:
        p = self._chance(values)
        return p * (1 - p) * self.rate.at(values) if self.rate else p

    def jacobian(self, values: Values) -> Floats:
        p = self._chance(values)[:, None]
        inner = self.log_odds.jacobian(values)
        if self.rate:
            inner = (1 - 2 * p) * self.rate.at(values)[:, None] * inner + self.rate.jacobian(values)
        jacobian: Floats = p * (1 - p) * inner
        return jacobian

    def moved(self, step: Floats) -> Probability:
        return Probability(self.log_odds.moved(step))

    def slope(self, variable: Expression) -> Probability:
        return Probability(self.log_odds, self.log_odds.slope(variable))

    @property
    def expression(self) -> Expression:
        return apply("/", 1, apply("+", 1, apply("exp", apply("negate", self.log_odds.expression))))

    def equation(self, problem: Problem, coefficients: Floats, scatter: float) -> Equation:
        return replace(self.log_odds.equation(problem, coefficients, scatter), logistic=True)
