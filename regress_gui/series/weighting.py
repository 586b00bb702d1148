"""Errors and weights as formulas, carried from the measured column to what is fitted."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from regress_gui.errors import InputError
from regress_gui.formula.calculus import derivative, expanded, inverse, substitute, times
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import FIT, ONE, Expression, apply, column, number
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import backticked
from regress_gui.series.axes import Axes, Axis
from regress_gui.series.series import Series
from regress_gui.table.rows import Floats

_HALF = number(0.5)
_PERCENTAGE = re.compile(r"\s*(\d*\.?\d+(?:e-?\d+)?)\s*%\s*")


def percentage(text: str) -> float | None:
    """0.05 for '5%'."""
    match = _PERCENTAGE.fullmatch(text)
    return float(match[1]) / 100 if match else None


def column_or_formula(names: Names, text: str) -> Expression:
    """A name needs no backticks when it stands alone. A number is a value even if a column has
    it for a name."""
    text = text.strip()
    plain = (
        text in names.table
        and text not in ("x", "y", *names.reserved)
        and not text.replace(".", "").isdigit()
    )
    return names.formula(backticked(text) if plain else text)


@dataclass(frozen=True)
class Weighting:
    sigma: Expression | None = None
    """The known standard deviation of the chosen y."""
    sigma_x: Expression | None = None
    weights: Expression | None = None
    count: Expression | None = None
    """If each row is a mean: of how many measurements. σ and the weight are those of one."""
    deviation: Expression | None = None
    """Of the measurements about that mean, carried to y."""

    @classmethod
    def of(cls, names: Names, axes: Axes, series: Series) -> Weighting:
        sigma, sigma_x, weights = (
            text.strip() for text in (series.sigma, series.sigma_x, series.weights)
        )
        if sigma and weights:
            raise InputError("Give either known errors (sigma) or relative weights, not both.")
        if sigma_x and not sigma:
            raise InputError("With errors in x, give the errors of y too.")
        count, deviation = (
            column_or_formula(names, text) if text.strip() else None
            for text in (series.count, series.deviation)
        )
        if deviation and not count:
            raise InputError("With the deviation of each mean, give its count too.")
        if count and (mean := series.mean.strip() or axes.measured(axes.y)):
            of = column(mean) if mean in names.table else names.formula(mean)
            y = expanded(names.table, axes.y.expression, of.columns())
            if of not in y.walk():  # Another column is fitted, whose rows are no means.
                count = deviation = None
            elif deviation and y != of:
                deviation = times(apply("abs", derivative(y, of)), deviation)
        if count and sigma_x:
            raise InputError("Errors in x apply to single measurements, not to their means.")
        return cls(
            _carried(names, axes, axes.y, sigma) if sigma else None,
            _carried(names, axes, axes.x, sigma_x) if sigma_x else None,
            column_or_formula(replace(names, extra={"fit": FIT}), weights) if weights else None,
            count,
            deviation,
        )

    @property
    def root(self) -> Expression | None:
        """√w of a row."""
        if self.count is None:
            return self.root_of_one
        return times(self.root_of_one or ONE, apply("sqrt", self.count))

    @property
    def root_of_one(self) -> Expression | None:
        """√w of a single measurement."""
        if self.sigma:
            return apply("/", 1, self.sigma)
        return apply("sqrt", self.weights) if self.weights else None

    @property
    def follows_fit(self) -> bool:
        return (root := self.root) is not None and FIT in root.walk()

    @property
    def bars(self) -> Expression | None:
        """Half the length of a row's error bar in y."""
        spread = self.sigma or self.deviation
        return apply("/", spread, apply("sqrt", self.count)) if spread and self.count else spread

    @property
    def formulas(self) -> list[Expression]:
        """Those that every used row must have. A lone measurement has no deviation."""
        return [part for part in (self.sigma, self.sigma_x, self.weights, self.count) if part]

    def counts_events(self, y: Expression) -> bool:
        """Whether σ is the square root of y or of the fit, as for counts."""
        sources = {FIT, *map(column, y.columns())}
        return any(
            (part.operation == "sqrt" or (part.operation, part.operands[1:]) == ("^", (_HALF,)))
            and not sources.isdisjoint(part.walk())
            for part in (self.sigma.walk() if self.sigma else ())
        )

    def root_weights_at(self, values: Values, fitted: Floats) -> Floats:
        """For a batch of fits, whose last axis runs over the rows."""
        assert self.root
        return values.given({FIT: fitted}).spread(self.root)  # type: ignore[no-any-return]

    def root_weights(self, values: Values, fitted: Floats | None = None) -> Floats | None:
        if (root := self.root) is None:
            return None
        return (values if fitted is None else values.given({FIT: fitted})).of(root)


def _carried(names: Names, axes: Axes, axis: Axis, text: str) -> Expression:
    """σ of an axis from σ of its measured column M: |∂axis/∂M|·σ. In the formula, the axis's
    letter is M, and `fit` is the fitted value in the units of M."""
    name = axes.measured(axis)
    measured = column(name) if name else axis.expression
    fitted = inverse(axis.expression, measured, FIT) if axis is axes.y else measured
    if axis is axes.y:
        names = replace(names, y=measured, extra={"fit": fitted or FIT})
    elif measured != axis.expression:
        names = replace(names, x=measured)
    share = percentage(text)
    if share is None:
        sigma = column_or_formula(names, text)
    else:
        sigma = apply("*", share, apply("abs", fitted or measured))
    if measured == axis.expression:
        return sigma
    slope = derivative(axis.expression, measured)
    if FIT in sigma.walk():
        if fitted is None:
            raise InputError(
                f"{axis.name} cannot be solved for {name}, so its error cannot use fit."
            )
        slope = substitute(slope, {measured: fitted})
    return times(apply("abs", slope), sigma)
