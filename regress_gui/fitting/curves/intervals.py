"""The intervals of several curves."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from regress_gui import cancel
from regress_gui.fitting.curves.batch.following import edged
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.formulas import Formulas, coefficient, linearized
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.intervals.uncertainty import (
    MOST_PROFILED,
    Uncertainty,
    assessed,
    uncertainty_of,
)
from regress_gui.fitting.qr.factor import one_blas_thread
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result
from regress_gui.formula.calculus import substitute
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import NO_ROWS, Floats

if TYPE_CHECKING:
    from regress_gui.fitting.curves.batched_intervals import BatchUncertainty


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
    """Curves that a batch fitted are assessed in one. Any other is asked as an ordinary result,
    and so is the joint fit where it is small enough to profile."""

    def __init__(self, result: Curves) -> None:
        self._result = self._curves = result
        plan, estimates = result.plan, result.estimates
        self.textbook = result.fit.method.errors == "standard"
        self.law = Law(np.empty((0, 0)), result.error_dof, result.unit_scatter)
        curved = result.problem.shaped or result.problem.weighting.follows_fit
        self.profiled = bool(curved and not (self.textbook or plan.pooled) and estimates.has_errors)
        self._batched = np.setdiff1d(result.good, list(estimates.solved), assume_unique=True)
        if (solved := estimates.batch) and not plan.pooled:
            self._batched = np.setdiff1d(self._batched, solved.curves[edged(solved.batch)])
        if not estimates.batch or (plan.pooled and plan.size <= MOST_PROFILED):
            self._batched = NO_ROWS
            if plan.pooled:
                whole = uncertainty_of(result.joint)
                self.law, self.profiled = whole.law, whole.profiled

    @cached_property
    @one_blas_thread()
    def _batch(self) -> BatchUncertainty:
        from regress_gui.fitting.curves.batched_intervals import BatchUncertainty  # Slow to load.

        return BatchUncertainty(self._curves, self._batched, self.profiled)

    @property
    def widening(self) -> str:
        """Of one fit. Independent curves are each widened, or not, by themselves."""
        if not (self._curves.plan.pooled and len(self._batched)):
            return super().widening
        laws = self._batch.laws
        if laws.covariances is not None:
            return "autocorrelation"
        return "dispersion" if laws.excess.max() > 1 else ""

    def _gathered(
        self,
        shape: tuple[int, int],
        of_batch: Callable[[], ArrayLike],
        of_result: Callable[[Result, list[int]], ArrayLike],
    ) -> Floats:
        """Rows × curves × quantities. `of_result` is told where a curve's parameters are."""
        curves = self._curves
        found = np.full((shape[0], len(curves.errors), shape[1]), np.nan)
        if len(self._batched) and shape[1]:
            with one_blas_thread():
                found[:, self._batched] = of_batch()
        for curve in np.setdiff1d(curves.good, self._batched).tolist() if shape[1] else ():
            cancel.progress(curve / len(curves.listing.keys))
            result = curves.joint if curves.plan.pooled else curves.member(curve)
            own = (f"{name}_{curves.listing.names[curve]}" for name in curves.plan.names)
            pairs = zip(own, curves.plan.names, strict=True)
            places = [result.terms.index(a if a in result.terms else b) for a, b in pairs]
            found[:, curve] = of_result(result, places)
        return found

    @cached_property
    def parameters(self) -> Quantities:
        def of_result(result: Result, places: list[int]) -> ArrayLike:
            own = uncertainty_of(result)
            widened = 0 * result.coefficients if own.widened_errors is None else own.widened_errors
            return np.column_stack([widened, own.intervals])[places].T

        values, errors = self._curves.estimates.values, self._curves.errors
        found = self._gathered((3, values.shape[1]), lambda: self._batch.parameters[2:], of_result)
        return Quantities(
            values, errors, np.where(found[0] > errors * (1 + 1e-6), found[0], errors), *found[1:]
        )

    def of_each(self, expressions: Sequence[Expression]) -> Quantities:
        """For formulas of one curve's parameters, in which `coefficient(k)` is the k-th."""

        def of_batch() -> Floats:
            formulas = Formulas(expressions, len(self._curves.plan.names))
            curved = not all(map(formulas.is_linear, range(len(expressions))))
            curved &= not (self.textbook or self._curves.plan.pooled)
            return self._batch.of_formulas(formulas, self.profiled or curved)

        def of_result(result: Result, places: list[int]) -> ArrayLike:
            moved = {coefficient(k): coefficient(place) for k, place in enumerate(places)}
            own, formulas = uncertainty_of(result), [substitute(e, moved) for e in expressions]
            values, gradients = linearized(result, formulas)
            errors = lengths(gradients @ result.factor)
            quoted = errors if own.law.is_textbook else own.widened(gradients)
            return [values, errors, quoted, *own.of_formulas(formulas).T]

        return Quantities(*self._gathered((5, len(expressions)), of_batch, of_result))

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
        found = self._gathered(
            (1, len(self._curves.plan.names)),
            lambda: self._batch.p_values(),
            lambda result, places: uncertainty_of(result).p_values[places],
        )
        return found[0][self._curves.places]  # type: ignore[no-any-return]


assessed.register(Curves, CurvesUncertainty)


def uncertainty_of_curves(curves: Curves) -> CurvesUncertainty:
    found = uncertainty_of(curves)
    assert isinstance(found, CurvesUncertainty)
    return found
