"""The interval of anything that a fit estimates: a coefficient, a formula of them, or the curve."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from regress_gui.fitting.curve import Combination, Probability
from regress_gui.fitting.intervals.formulas import Formulas, linearized
from regress_gui.fitting.intervals.law import Law, law_of
from regress_gui.fitting.intervals.profile import Ends, Profile, Quantities
from regress_gui.fitting.intervals.quantities import OfCoefficients, OfCurve, OfFormulas
from regress_gui.fitting.intervals.surface import Paraboloid, RowSurface, Surface
from regress_gui.fitting.nonlinear.curve import Shaped
from regress_gui.fitting.nonlinear.minimum import Found
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result, once
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Floats, runs

MOST_PROFILED = 60
"""Parameters. The work grows as their number cubed."""
_FORMULAS_TOGETHER = 12
_SURE = 1e-6
"""A textbook p below this is not looked into."""


class Uncertainty:
    def __init__(self, result: Result) -> None:
        self._result = result
        self.law: Law = law_of(result)
        self.textbook = result.fit.method.errors == "standard"
        curve, weighting = result.curve, result.problem.weighting
        curved = isinstance(curve, Shaped) or (
            isinstance(curve, Combination) and weighting.follows_fit
        )
        self.profiled = curved and not self.textbook and self.can_profile

    @property
    def can_profile(self) -> bool:
        result = self._result
        noisy = result.sigma_known or not result.is_exact
        return bool(
            result.unit_factor is not None
            and not isinstance(result.curve, Probability)
            and 0 < result.parameters <= MOST_PROFILED
            and noisy
            and 0 < self.unit < np.inf
        )

    @property
    def method(self) -> str:
        result, law = self._result, self.law
        if result.unit_factor is None:
            return "none"
        words = ["profile" if self.profiled else "normal" if np.isinf(law.dof) else "t"]
        if law.noise:
            words.append("autocorrelation")
        elif law.dispersion != 1:
            words.append("dispersion")
        elif result.fit.method.robust_errors:
            words.append(result.fit.method.errors)
        return ", ".join(words)

    @property
    def description(self) -> str:
        """The method, as a sentence."""
        law, level = self.law, f"{100 * self._result.level:g}%"
        source = "the normal distribution" if np.isinf(law.dof) else "Student's t"
        source = "the rise in Q with the other parameters refitted" if self.profiled else source
        if law.noise:
            source += ", widened for autocorrelation"
        elif law.dispersion != 1:
            source += ", widened for the extra scatter"
        return f"The {level} intervals come from {source}."

    @property
    def is_plain(self) -> bool:
        """Whether each interval is simply a quantile times the standard error."""
        return self.law.is_textbook and not self.profiled

    @cached_property
    def unit(self) -> float:
        """The √(rise in Q) at the end of an interval, for independent rows."""
        return self.law.quantile(self._result.level) * self.law.scatter

    @cached_property
    def surface(self) -> RowSurface:
        return RowSurface(self._result)

    def symmetric(self, values: Floats, gradients: Floats) -> Floats:
        """Quantities × 2, from their derivatives by the free parameters."""
        half = self.law.half_widths(gradients, self._result.level)
        with np.errstate(all="ignore"):
            return np.column_stack([values - half, values + half])

    @cached_property
    def widened_errors(self) -> Floats | None:
        """The coefficients' errors that the intervals rest on, if not their standard errors."""
        return None if self.law.is_textbook else self.widened(self._result.to_user)

    def widened(self, gradients: Floats) -> Floats:
        level = self._result.level
        return self.law.half_widths(gradients, level) / self.law.quantile(level)

    def beside(self, gradients: Floats, key: str = "widened_error") -> dict[str, Floats]:
        """The column that stands beside a table's standard errors, if they are too small."""
        return {} if self.law.is_textbook else {key: self.widened(gradients)}

    def _unit_of(self, surface: Surface, level: float) -> float:
        return self.law.quantile(level) * (
            self.law.scatter if isinstance(surface, RowSurface) else 1
        )

    def _allowed(self, surface: Surface, gradients: Floats, level: float) -> Floats:
        """The √(rise in Q) that would give the law's own half widths if the model were linear."""
        with np.errstate(all="ignore"):
            allowed = self.law.half_widths(gradients, level) / lengths(
                gradients @ surface.unit_factor
            )
        return np.where(
            np.isfinite(allowed) & (allowed > 0), allowed, self._unit_of(surface, level)
        )

    def _walk(
        self,
        surface: Surface,
        quantities: Quantities,
        gradients: Floats,
        stops: Floats,
        known: Floats | None = None,
    ) -> Ends:
        level = self._result.level
        with one_blas_thread():
            profile = Profile(surface, quantities, self._unit_of(surface, level))
            return profile.intervals(stops, self._allowed(surface, gradients, level), known)

    def _pairs(self, ends: Ends) -> Floats:
        """An end at zero is only approached, or where σ vanishes there, slightly passed."""
        pairs = ends.values.reshape(-1, 2).copy()
        share = 1e-3 if self._result.problem.weighting.follows_fit else 1e-8
        with np.errstate(all="ignore"):
            widths = np.nan_to_num(np.ptp(pairs, axis=1, keepdims=True), posinf=0)
            pairs[(np.abs(pairs) < 1e-8 * widths) | ((pairs < 0) & (pairs > -share * widths))] = 0
        return pairs

    def _unbounded(self, surface: Surface, quantities: Quantities, gradients: Floats) -> Floats:
        known = self._coefficient_ends.thetas if self.profiled else None
        stops = np.tile([-np.inf, np.inf], (len(gradients), 1))
        return self._pairs(self._walk(surface, quantities, gradients, stops, known))

    @cached_property
    def _coefficient_ends(self) -> Ends:
        surface = self.surface
        return self._walk(surface, OfCoefficients(surface), self._result.to_user, self._stops)

    @cached_property
    def _stops(self) -> Floats:
        """Terms × 2: the bounds, and zero for a parameter that keeps its sign."""
        surface, beta = self.surface, self._result.coefficients
        stops = np.tile([-np.inf, np.inf], (len(beta), 1))
        limited = np.isfinite(surface.low) | np.isfinite(surface.high) | surface.scales
        for place in np.flatnonzero(limited):
            term = surface.to_user[:, place].argmax()
            low, high = surface.low[place], surface.high[place]
            if surface.scales[place]:
                low, high = (max(low, 0), high) if beta[term] > 0 else (low, min(high, 0))
            stops[term] = low, high
        return stops

    @cached_property
    def profile_intervals(self) -> Floats:
        result = self._result
        ends = self._pairs(self._coefficient_ends)
        if isinstance(result.kept, Found):
            tangled = [result.terms.index(name) for name in result.kept.verdict.tangled]
            ends[tangled] = self._stops[tangled]
        return ends

    @cached_property
    def intervals(self) -> Floats:
        """Of the coefficients."""
        result = self._result
        if self.profiled:
            return self.profile_intervals
        return self.symmetric(result.coefficients, result.to_user)

    @cached_property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that a coefficient is zero. By profile, that is from the
        rise in Q on the way to zero, so that it agrees with the interval. Where zero is out of
        the question it is the textbook's, or less if the way there has shown that already."""
        result, law = self._result, self.law
        chances = law.p_values(result.to_user, result.t_values)
        if not self.profiled:
            return chances
        risk, (low, high) = 1 - result.level, self.intervals.T
        stops, spans = np.clip(0, *self._stops.T), (low <= 0) & (high >= 0)
        if len(doubtful := np.flatnonzero((stops == 0) & (spans | ~(chances < _SURE)))):
            gradients = result.to_user[doubtful]
            allowed = self._allowed(self.surface, gradients, 1 - _SURE**2)
            with one_blas_thread(), np.errstate(all="ignore"):
                profile = Profile(self.surface, OfCoefficients(self.surface), self.unit)
                ends = profile.walk(doubtful, stops[doubtful], allowed, 0.05)
                errors = lengths(gradients @ self.surface.unit_factor)
                found = law.p_values(
                    gradients, ends.heights * errors / result.standard_errors[doubtful]
                )
            chances[doubtful] = np.where(
                ends.values == 0, found, np.minimum(found, chances[doubtful])
            )
        chances = np.where(spans, np.maximum(chances, risk), np.minimum(chances, risk))
        return np.where(stops == 0, chances, np.nan)

    def of_formulas(self, expressions: Sequence[Expression]) -> Floats:
        """Of the coefficients. In a linear fit, the profile of a ratio is Fieller's interval."""
        result = self._result
        formulas = Formulas(expressions, len(result.terms))
        values, gradients = linearized(result, expressions)
        ends = self.symmetric(values, gradients)
        sound = np.isfinite(values) & (self.profiled | (ends[:, 0] < ends[:, 1]))
        if self.textbook or (isinstance(result.curve, Shaped) and not self.profiled):
            return ends
        curved = [
            k for k in np.flatnonzero(sound).tolist() if self.profiled or not formulas.is_linear(k)
        ]
        for run in runs(len(curved), _FORMULAS_TOGETHER):
            own = Formulas([expressions[k] for k in curved[run]], len(result.terms))
            ends[curved[run]] = self._formula_ends(own, gradients[curved[run]])
        return ends

    def _formula_ends(self, formulas: Formulas, gradients: Floats) -> Floats:
        surface = (
            self.surface
            if self.profiled
            else Paraboloid(self._result, self.law.factor, formulas.places)
        )
        return self._unbounded(surface, OfFormulas(surface, formulas), gradients)

    def of_curve(
        self, values: Values, reduce: Callable[[Floats], Floats] = lambda along: along
    ) -> Floats:
        """Of the curve at these values; or of what `reduce` makes of its last axis, which must be
        linear, as an integral is."""
        curve = self._result.curve
        with np.errstate(all="ignore"):
            middle, gradients = reduce(curve.at(values)), reduce(curve.jacobian(values).T).T
        if not self.profiled:
            return self.symmetric(middle, gradients)
        quantities = OfCurve(self.surface.curve_on(values), reduce)
        return self._unbounded(self.surface, quantities, gradients)


@once
def uncertainty_of(result: Result) -> Uncertainty:
    return Uncertainty(result)
