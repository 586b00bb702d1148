"""The cells of the table of several curves. Only the rows on screen are ever made."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from regress_gui.analyses.diagnostics.findings import Finding, find
from regress_gui.export.rounding import ends_text, rounded_together
from regress_gui.fitting.curves.result import Curves
from regress_gui.formula.notation import compact
from regress_gui.table.rows import Ids
from regress_gui.ui.panels.result.coefficients import short_error
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.cells import Cell, LazyRows, brief

if TYPE_CHECKING:
    from regress_gui.fitting.curves.intervals import Quantities


@dataclass(frozen=True, eq=False)
class CurvesAssessment:
    """What takes more than the fit itself. It is computed off the window's thread."""

    result: Curves
    parameters: Quantities
    findings: list[Finding]

    @classmethod
    def of(cls, curves: Curves) -> CurvesAssessment:
        from regress_gui.fitting.curves.intervals import uncertainty_of_curves

        return cls(curves, uncertainty_of_curves(curves).parameters, find(curves))

    def carried_to(self, curves: Curves) -> Quantities:
        """For a frame of a drag: each interval keeps its shape, in standard errors."""
        own, values = self.parameters, curves.estimates.values
        if curves is self.result:
            return own
        with np.errstate(all="ignore"):
            growth = np.nan_to_num(curves.errors / own.errors, nan=1)
            lows, highs = (values + (ends - own.values) * growth for ends in (own.lows, own.highs))
            return replace(own, values=values, quoted=own.quoted * growth, lows=lows, highs=highs)


def curve_rows(
    curves: Curves, series: Ids, assessment: CurvesAssessment | None, intervals: bool, hints: bool
) -> LazyRows:
    """Each curve's name, then its parameters with the errors to quote or with their intervals.
    A frame of a drag has no time for `hints`."""
    muted = theme.tone("muted")
    values, plan = curves.estimates.values, curves.plan
    alike = assessment and assessment.parameters.values.shape == values.shape
    known = assessment.carried_to(curves) if assessment and alike else None

    def estimate(curve: int, place: int) -> Cell:
        value, error = float(values[curve, place]), float(curves.errors[curve, place])
        if math.isnan(value):
            return Cell(value, "–")
        # A shared value is that of the first row over again.
        repeated = (plan.shared[place] or plan.held[place]) and curve != curves.good[0]
        ink = muted if repeated else None
        if not 0 < error < math.inf:
            return Cell(
                value, brief(value), ink, "±?" if error and curves.estimates.has_errors else ""
            )
        quoted = float(known.quoted[curve, place]) if known else error
        shown, margin = rounded_together(value, quoted)
        if (short := _short(value, shown)) != shown:
            margin = short_error(quoted, margin)
        cell = Cell(value, short, ink, f"±{margin}")
        if not (hints or intervals):
            return cell
        hint = f"{brief(value, 8)} with a standard error of {brief(error, 3)}"
        if quoted > error:
            hint += f", or {brief(quoted, 3)} allowing for what was found in the residuals"
        ends = "…"
        if known:
            ends = ends_text(
                value, float(known.lows[curve, place]), float(known.highs[curve, place])
            )
            hint += f".\n{100 * curves.level:g}% confidence interval: {ends}"
        return cell._replace(aside=f"({ends})" if intervals else cell.aside, hint=hint + ".")

    def row(curve: int) -> list[Cell]:
        name, trouble = curves.listing.names[curve], curves.trouble(curve)
        word = "failed" if curve in curves.estimates.failures else "doubtful" if trouble else ""
        hint = f"{name}: {trouble}" if trouble else name
        look = int(series[curve]) if curve < len(series) else curve  # A drag can make a new group.
        title = Cell(name, name, theme.series_colour(look), word, hint)
        return [title, *(estimate(curve, place) for place in range(values.shape[1]))]

    return LazyRows(len(values), row)


def _short(value: float, text: str) -> str:
    """9.412e-5 takes less room than 0.00009412."""
    digits = text.lstrip("-0.")
    small = text.lstrip("-").startswith("0.0000") and digits
    return compact(f"{value:.{len(digits) - 1}e}") if small else text
