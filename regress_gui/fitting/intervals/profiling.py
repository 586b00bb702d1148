"""Profile intervals and p-values of one result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from regress_gui.fitting.intervals.formulas import Formulas
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.intervals.profile import Ends, Profile, Quantities
from regress_gui.fitting.intervals.quantities import OfCoefficients, OfCurve, OfFormulas
from regress_gui.fitting.intervals.surface import Paraboloid, RowSurface, Surface
from regress_gui.fitting.nonlinear.minimum import Found
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Floats

_SURE = 1e-6
"""A textbook p below this is not looked into."""


class Profiling:
    """Intervals are quantities × 2. Gradients are by the result's free parameters."""

    def __init__(self, result: Result, law: Law) -> None:
        self._result, self._law = result, law

    @cached_property
    def _surface(self) -> RowSurface:
        return RowSurface(self._result)

    def _unit(self, surface: Surface, level: float) -> float:
        """The √(rise in Q) at the end of an interval, for independent rows."""
        scatter = self._law.scatter if isinstance(surface, RowSurface) else 1
        return self._law.quantile(level) * scatter

    @np.errstate(all="ignore")
    def _allowed(self, surface: Surface, gradients: Floats, level: float) -> Floats:
        """The √(rise in Q) that would give the law's own half widths if the model were linear."""
        allowed = self._law.half_widths(gradients, level) / lengths(gradients @ surface.unit_factor)
        return np.where(np.isfinite(allowed) & (allowed > 0), allowed, self._unit(surface, level))

    @one_blas_thread()
    def _walk(
        self,
        quantities: Quantities,
        surface: Surface,
        gradients: Floats,
        stops: Floats,
        known: Floats | None = None,
    ) -> Ends:
        level = self._result.level
        profile = Profile(surface, quantities, self._unit(surface, level))
        return profile.intervals(stops, self._allowed(surface, gradients, level), known)

    @np.errstate(all="ignore")
    def _pairs(self, ends: Ends) -> Floats:
        """An end at zero is only approached, or where σ vanishes there, slightly passed."""
        pairs = ends.values.reshape(-1, 2).copy()
        share = 1e-3 if self._result.problem.weighting.follows_fit else 1e-8
        widths = np.nan_to_num(np.ptp(pairs, axis=1, keepdims=True), posinf=0)
        pairs[(np.abs(pairs) < 1e-8 * widths) | ((pairs < 0) & (pairs > -share * widths))] = 0
        return pairs

    def _unbounded(self, quantities: Quantities, surface: Surface, gradients: Floats) -> Floats:
        known = self._coefficient_ends.thetas if isinstance(surface, RowSurface) else None
        stops = np.tile([-np.inf, np.inf], (len(gradients), 1))
        return self._pairs(self._walk(quantities, surface, gradients, stops, known))

    @cached_property
    def _stops(self) -> Floats:
        """Terms × 2: the bounds, and zero for a parameter that keeps its sign."""
        surface, beta = self._surface, self._result.coefficients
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
    def _coefficient_ends(self) -> Ends:
        surface = self._surface
        return self._walk(OfCoefficients(surface), surface, self._result.to_user, self._stops)

    @cached_property
    def intervals(self) -> Floats:
        """Of the coefficients."""
        result, ends = self._result, self._pairs(self._coefficient_ends)
        if isinstance(result.kept, Found):
            tangled = [result.terms.index(name) for name in result.kept.verdict.tangled]
            ends[tangled] = self._stops[tangled]
        return ends

    @one_blas_thread()
    @np.errstate(all="ignore")
    def p_values(self) -> Floats:
        """From the rise in Q on the way to zero, so that each agrees with its interval. Where zero
        is out of the question it is the textbook's, or less if the way there has shown that."""
        result, law, surface = self._result, self._law, self._surface
        chances, (low, high) = law.p_values(result.to_user, result.t_values), self.intervals.T
        stops, spans = np.clip(0, *self._stops.T), (low <= 0) & (high >= 0)
        if len(doubtful := np.flatnonzero((stops == 0) & (spans | ~(chances < _SURE)))):
            gradients = result.to_user[doubtful]
            profile = Profile(surface, OfCoefficients(surface), self._unit(surface, result.level))
            allowed = self._allowed(surface, gradients, 1 - _SURE**2)
            ends = profile.walk(doubtful, stops[doubtful], allowed, nearness=0.05)
            distances = ends.heights * lengths(gradients @ surface.unit_factor)
            found = law.p_values(gradients, distances / result.standard_errors[doubtful])
            reached = ends.values == 0
            chances[doubtful] = np.where(reached, found, np.minimum(found, chances[doubtful]))
        risk = round(1 - result.level, 15)
        chances = np.where(spans, np.maximum(chances, risk), np.minimum(chances, risk))
        return np.where(stops == 0, chances, np.nan)

    def of_formulas(
        self, expressions: Sequence[Expression], gradients: Floats, on_rows: bool
    ) -> Floats:
        """A linear fit needs no rows for it, and the profile of a ratio is Fieller's interval."""
        formulas = Formulas(expressions, len(self._result.terms))
        surface = (
            self._surface
            if on_rows
            else Paraboloid(self._result, self._law.factor, formulas.places)
        )
        return self._unbounded(OfFormulas(surface, formulas), surface, gradients)

    def of_curve(
        self, values: Values, reduce: Callable[[Floats], Floats], gradients: Floats
    ) -> Floats:
        surface = self._surface
        return self._unbounded(OfCurve(surface.curve_on(values), reduce), surface, gradients)
