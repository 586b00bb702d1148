"""The answer of several curves: one quantity, with the error to quote for each curve."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from regress_gui.analyses.curves.table import quantities_of
from regress_gui.analyses.estimates.answers import Estimate, titles_of, wanted
from regress_gui.analyses.estimates.units import unit_of_formula
from regress_gui.fitting.advice import quotes_scaled
from regress_gui.fitting.curves.intervals import Quantities, uncertainty_of_curves
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.formulas import coefficient
from regress_gui.formula.linearity import parameters_in


def to_quote(curves: Curves, found: Quantities) -> Quantities:
    """With scaled errors where the scatter is well above the given σ. The intervals from σ would
    contradict those, and go."""
    if not quotes_scaled(curves) or (errors := curves.scaled_errors) is None:
        return found
    growth = np.ones((len(found.values), 1))
    free = curves.standard_errors > 0
    growth[curves.places[0][free], 0] = errors[free] / curves.standard_errors[free]
    growth = np.full_like(growth, curves.rmse) if curves.plan.pooled else growth
    scaled = (found.errors * growth > found.quoted) & ~(found.quoted > 1.001 * found.errors)
    return replace(
        found,
        quoted=np.where(scaled, found.errors * growth, found.quoted),
        lows=np.where(scaled, np.nan, found.lows),
        highs=np.where(scaled, np.nan, found.highs),
    )


def leading_answers(curves: Curves, most: int) -> list[tuple[str, Estimate]]:
    """The first answer in which the curves differ, with each one's name, for the first `most`.
    Any that they share come once, with no name."""
    plan, titles, uncertainty = curves.plan, titles_of(curves), uncertainty_of_curves(curves)
    common = {coefficient(k) for k in np.flatnonzero(plan.shared | plan.held).tolist()}
    own: list[tuple[str, Estimate]] = []
    shared: list[tuple[str, Estimate]] = []
    for name, formula in wanted(curves, quantities_of(curves, "")).items():
        is_common = common.issuperset(parameters_in(formula))
        if own and not is_common:
            continue
        if name in plan.names and formula == coefficient(place := plan.names.index(name)):
            usual = uncertainty.parameters
        else:
            usual, place = uncertainty.of_each([formula]), 0
        found, unit = to_quote(curves, usual), unit_of_formula(curves, formula)
        for curve in curves.good[: 1 if is_common else most].tolist():
            value, error, quoted, low, high = (float(a[curve, place]) for a in vars(found).values())
            held, scaled = error == 0, quoted > usual.quoted[curve, place]
            title = titles.get(name, name)
            one = Estimate(
                title, unit, value, quoted, low, high, held, formula, error, bool(scaled)
            )
            (shared if is_common else own).append(
                ("" if is_common else curves.listing.names[curve], one)
            )
    return own + shared
