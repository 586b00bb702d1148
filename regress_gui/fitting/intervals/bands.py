"""The confidence band of the curve, and the prediction band of a new measurement."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.fitting.curve import Curve, Probability
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result, once
from regress_gui.formula.calculus import inverse, substitute
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import FIT, apply, column
from regress_gui.table.rows import Floats

Ends = tuple[Floats, Floats]
_BEYOND = np.array([0.03, 0.1, 0.25, 0.5, 1, 2, 5])
"""Where knots lie outside the data, in units of its range."""


def error_of(result: Result, values: Values, curve: Curve | None = None) -> Floats:
    """The standard error of the curve."""
    with np.errstate(all="ignore"):
        return lengths((curve or result.curve).jacobian(values) @ result.factor)


@np.errstate(all="ignore")
def confidence(result: Result, values: Values, curve: Curve | None = None) -> Ends:
    """Of the curve, or of a part of it. For a probability it is found in log odds, so that it
    stays between 0 and 1."""
    uncertainty, curve = uncertainty_of(result), curve or result.curve
    if isinstance(curve, Probability):
        low, high = confidence(result, values, curve.log_odds)
        return 1 / (1 + np.exp(-low)), 1 / (1 + np.exp(-high))
    if curve is result.curve:
        low, high = uncertainty.of_curve(values).T
    else:
        low, high = uncertainty.symmetric(curve.at(values), curve.jacobian(values)).T
    return low, high


def weights_interpolated(result: Result) -> bool:
    """Whether a new row's error has to be guessed from those of the rows near it in x."""
    weighting, axes = result.problem.weighting, result.problem.axes
    if (root := weighting.root_of_one) is None:
        return False
    return bool(
        weighting.sigma_x
        or set(root.columns(into_x=False)) - {axes.measured(axes.y), *result.predictors}
    )


def relative_scatter(result: Result, values: Values) -> Floats:
    """1/√w of one new measurement at these values."""
    problem, axes = result.problem, result.problem.axes
    if isinstance(result.curve, Probability):
        return np.full(values.count, np.nan)
    if (root := problem.weighting.root_of_one) is None:
        return np.ones(values.count)
    with np.errstate(all="ignore"):
        if not weights_interpolated(result):
            if name := axes.measured(axes.y):
                root = substitute(
                    root, {column(name): inverse(axes.y.expression, column(name), FIT) or FIT}
                )
            return 1 / np.abs(values.given({FIT: result.curve.at(values)}).of(root))
        if result.predictors:
            return np.full(values.count, np.nan)
        sample, x = Values(result.table, problem.usage.sample), apply("x", axes.x.expression)
        known, root_weights = sample.of(x), result.root_weights(sample)
        assert root_weights is not None
        counts = sample.of(problem.weighting.count) if problem.weighting.count else 1
        places, groups = np.unique(known, return_inverse=True)
        variances = np.bincount(groups, counts * root_weights**-2) / np.bincount(groups)
        return np.interp(values.of(x), places, np.sqrt(variances))


@np.errstate(all="ignore")
def widened(middle: Floats, ends: Ends, half: Floats) -> Ends:
    """With independent noise of this half width on top, each side by itself."""
    return middle - np.hypot(middle - ends[0], half), middle + np.hypot(ends[1] - middle, half)


def prediction(result: Result, values: Values, ends: Ends) -> Ends:
    """From the ends of the confidence interval."""
    half = uncertainty_of(result).unit * relative_scatter(result, values)
    return widened(result.curve.at(values), ends, half)


@dataclass(frozen=True, eq=False)
class Band:
    """The confidence band along x, quick at any number of places. Its distances below and above
    the curve, in standard errors, are found at some knots and interpolated."""

    knots: Floats
    below: Floats
    above: Floats
    noise: float
    """Half the interval of a new measurement, in units of its textbook scatter."""

    @classmethod
    def of(cls, result: Result) -> Band:
        uncertainty = uncertainty_of(result)
        coverage = np.full(1, uncertainty.law.quantile(result.level))
        even = coverage * np.sqrt(uncertainty.law.dispersion)
        noise = uncertainty.unit / (result.unit_scatter or 1)
        if not (uncertainty.profiled or uncertainty.law.noise):
            return cls(np.zeros(1), even, even, noise)
        x = Values(result.table, result.problem.usage.sample).of(result.problem.axes.x.expression)
        x = np.unique(x[np.isfinite(x)])
        span, shares = x[-1] - x[0], np.linspace(0, 1, 15)
        spread = np.quantile(x, shares), x[0] + span * shares
        knots = np.unique(np.concatenate([*spread, x[0] - span * _BEYOND, x[-1] + span * _BEYOND]))
        values = result.on_x(knots)
        middle, errors = result.curve.at(values), error_of(result, values)
        known = np.isfinite(middle + errors) & (errors > 0)
        if not known.any():
            return cls(np.zeros(1), even, even, noise)
        low, high = confidence(result, result.on_x(knots[known]))
        with np.errstate(all="ignore"):
            sides = np.array([middle[known] - low, high - middle[known]]) / errors[known]
        below, above = np.nan_to_num(sides, nan=float(even[0])).clip(1e-9, 1e9)
        return cls(knots[known], below, above, noise)

    @np.errstate(all="ignore")
    def confidence(self, result: Result, x: Floats) -> Ends:
        """`result` is the band's own, or one of a drag that began with that."""
        curve = result.curve.log_odds if isinstance(result.curve, Probability) else result.curve
        values = result.on_x(x)
        middle, errors = curve.at(values), error_of(result, values, curve)
        # The reciprocals are smooth, also towards an open end.
        low = middle - errors / np.interp(x, self.knots, 1 / self.below)
        high = middle + errors / np.interp(x, self.knots, 1 / self.above)
        if curve is result.curve:
            return low, high
        return 1 / (1 + np.exp(-low)), 1 / (1 + np.exp(-high))

    def prediction(self, result: Result, x: Floats) -> Ends:
        half = self.noise * result.unit_scatter * relative_scatter(result, result.on_x(x))
        return widened(result.along_x(x), self.confidence(result, x), half)


band_of = once(Band.of)
