"""The intervals of several curves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui import cancel
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.formulas import coefficient, linearized
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.intervals.uncertainty import Uncertainty, assessed, uncertainty_of
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result
from regress_gui.formula.calculus import substitute
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Floats


@dataclass(frozen=True, eq=False)
class Quantities:
    """Each array is curves × quantities."""

    values: Floats
    errors: Floats
    """The standard errors."""
    quoted: Floats
    """The errors to quote: those, or wider for autocorrelation or extra scatter."""
    lows: Floats
    highs: Floats


class CurvesUncertainty(Uncertainty):
    def __init__(self, result: Curves) -> None:
        self._result = self._curves = result
        self.textbook = result.fit.method.errors == "standard"
        curved = result.plan.model.shapes or result.problem.weighting.follows_fit
        self.profiled = bool(curved and not self.textbook and result.estimates.has_errors)
        self.law = Law(np.empty((0, 0)), result.error_dof, result.unit_scatter)
        if result.plan.pooled:
            whole = uncertainty_of(result.joint)
            self.law, self.profiled = whole.law, whole.profiled

    def _sources(self) -> list[tuple[int, Result, list[int]]]:
        """For each fitted curve: a dense result, and where in that its parameters are."""
        curves, found = self._curves, []
        for curve in curves.good.tolist():
            cancel.progress(curve / len(curves.listing.keys))
            result = curves.joint if curves.plan.pooled else curves.member(curve)
            own = (f"{name}_{curves.listing.names[curve]}" for name in curves.plan.names)
            pairs = zip(own, curves.plan.names, strict=True)
            places = [result.terms.index(a if a in result.terms else b) for a, b in pairs]
            found.append((curve, result, places))
        return found

    @cached_property
    def parameters(self) -> Quantities:
        curves = self._curves
        quoted, lows, highs = np.full((3, *curves.errors.shape), np.nan)
        for curve, result, places in self._sources():
            own = uncertainty_of(result)
            lows[curve], highs[curve] = own.intervals[places].T
            widened = own.widened_errors
            quoted[curve] = curves.errors[curve] if widened is None else widened[places]
        return Quantities(curves.estimates.values, curves.errors, quoted, lows, highs)

    def of_each(self, expressions: Sequence[Expression]) -> Quantities:
        """For formulas of one curve's parameters, in which `coefficient(k)` is the k-th."""
        found = np.full((5, len(self._curves.errors), len(expressions)), np.nan)
        for curve, result, places in self._sources() if expressions else ():
            moved = {coefficient(k): coefficient(place) for k, place in enumerate(places)}
            own, formulas = uncertainty_of(result), [substitute(e, moved) for e in expressions]
            values, gradients = linearized(result, formulas)
            errors = lengths(gradients @ result.factor)
            quoted = errors if own.law.is_textbook else own.widened(gradients)
            found[:, curve] = values, errors, quoted, *own.of_formulas(formulas).T
        return Quantities(*found)

    @cached_property
    def intervals(self) -> Floats:
        own, places = self.parameters, self._curves.places
        return np.column_stack([own.lows[places], own.highs[places]])

    @cached_property
    def widened_errors(self) -> Floats | None:
        own = self.parameters
        return own.quoted[self._curves.places] if (own.quoted > own.errors).any() else None

    @cached_property
    def p_values(self) -> Floats:
        found = np.full(self._curves.errors.shape, np.nan)
        for curve, result, places in self._sources():
            found[curve] = uncertainty_of(result).p_values[places]
        return found[self._curves.places]


assessed.register(Curves, CurvesUncertainty)


def uncertainty_of_curves(curves: Curves) -> CurvesUncertainty:
    found = uncertainty_of(curves)
    assert isinstance(found, CurvesUncertainty)
    return found
