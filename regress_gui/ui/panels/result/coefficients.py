"""The cells of the table of coefficients."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.analyses.diagnostics.findings import Finding, find
from regress_gui.analyses.glossary import coefficient_words
from regress_gui.export.rounding import ends_text, is_lopsided, rounded_together
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.result import Result
from regress_gui.formula.notation import compact
from regress_gui.formula.pretty import pretty
from regress_gui.table.rows import Floats
from regress_gui.ui.widgets.cells import Cell, brief

Heading = tuple[str, str]
COLUMNS: list[Heading] = [
    ("term", "The basis function that the coefficient multiplies."),
    ("β", "The fitted coefficient. Copying gives every digit."),
]
_ERROR = (
    "error",
    "Standard error: how much β would vary from one set of measurements to the next.",
)
_WIDENED = ("error", "The error to quote. It allows for what was found in the residuals.")
_TEXTBOOK = ("textbook", "The standard error if rows were independent, and scattered as assumed.")
_FROM_SIGMA = ("from σ", "The standard error that follows from σ as it was stated.")
_SCALED = (
    "scaled",
    "The standard error from the scatter about the curve: the first times √(reduced χ²).",
)
_P = ("p", "The chance of a β this far from zero if the true coefficient were zero.")
_WAITING = Cell(math.nan, "…")


@dataclass(frozen=True, eq=False)
class Assessment:
    """What takes more than the fit itself. It is computed off the window's thread."""

    result: Result
    intervals: Floats
    p_values: Floats
    widened_errors: Floats | None
    findings: list[Finding]

    @classmethod
    def of(cls, result: Result) -> Assessment:
        return cls(
            result,
            uncertainty_of(result).intervals,
            uncertainty_of(result).p_values,
            uncertainty_of(result).widened_errors,
            find(result),
        )

    def carried_to(self, result: Result) -> Assessment:
        """For a frame of a drag: each interval keeps its shape, in standard errors."""
        own = self.result
        with np.errstate(all="ignore"):
            growth = np.nan_to_num(result.standard_errors / own.standard_errors, nan=1)
            sides = (self.intervals - own.coefficients[:, None]) * growth[:, None]
        chances = np.full(len(growth), np.nan)
        if uncertainty_of(own).is_plain:
            law = Law.textbook(result)
            chances = law.p_values(result.to_user, result.t_values)
            sides = np.outer(law.half_widths(result.to_user, result.level), [-1, 1])
        widened = None if self.widened_errors is None else self.widened_errors * growth
        return Assessment(result, result.coefficients[:, None] + sides, chances, widened, [])


def coefficient_cells(
    result: Result, assessment: Assessment | None
) -> tuple[list[Heading], list[list[Cell]]]:
    """Only the columns that hold for this kind of fit. The error to quote comes first."""
    if assessment and assessment.result is not result:
        alike = assessment.result.terms == result.terms
        assessment = assessment.carried_to(result) if alike else None
    errors = [(_FROM_SIGMA if result.scaled_errors is not None else _ERROR, result.standard_errors)]
    if assessment and assessment.widened_errors is not None:
        errors = [(_WIDENED, assessment.widened_errors), (_TEXTBOOK, result.standard_errors)]
    elif result.scaled_errors is not None:
        errors.append((_SCALED, result.scaled_errors))
    asides = coefficient_words(result.terms)
    betas = result.coefficients.tolist()
    columns = {
        COLUMNS[0]: [Cell(term, pretty(term), aside=asides.get(term, "")) for term in result.terms],
        COLUMNS[1]: [
            Cell(beta, rounded_together(beta, error)[0])
            for beta, error in zip(betas, errors[0][1].tolist(), strict=True)
        ],
    }
    if result.unit_factor is not None:
        columns |= {heading: list(map(_error, values.tolist())) for heading, values in errors}
        for place in np.flatnonzero(result.standard_errors == 0) if result.q else ():
            columns[errors[0][0]][place] = Cell(0.0, "held")
        percent = f"{100 * result.level:g}%"
        interval = f"{percent} CI", f"The {percent} confidence interval: β ± this, or its two ends."
        ends = assessment.intervals.tolist() if assessment else []
        estimates = [(beta, *pair) for beta, pair in zip(betas, ends, strict=False)]
        lopsided = any(is_lopsided(*one) for one in estimates)
        columns[interval] = [_interval(beta, low, high, lopsided) for beta, low, high in estimates]
        # Two ends need the room that t would take.
        if len(errors) == 1 and not lopsided:
            ratio = "z" if result.scale_known else "t", "β divided by its standard error."
            columns[ratio] = [
                Cell(t, brief(round(t, 2) + 0.0, 3)) for t in result.t_values.tolist()
            ]
        columns[_P] = list(map(_chance, assessment.p_values.tolist())) if assessment else []
    filled = (cells or [_WAITING] * len(betas) for cells in columns.values())
    return list(columns), [list(row) for row in zip(*filled, strict=True)]


def short_error(error: float, text: str) -> str:
    """9.4e-5 takes less room than 0.000094."""
    return compact(f"{error:.1e}") if text.startswith("0.000") else text


def _error(error: float) -> Cell:
    return Cell(error, short_error(error, rounded_together(0, error)[1]))


def _interval(beta: float, low: float, high: float, as_ends: bool) -> Cell:
    in_full = f"{brief(low, 8)} to {brief(high, 8)}"
    if as_ends and low < high:
        return Cell(f"{low} to {high}", ends_text(beta, low, high), hint=in_full, right=True)
    if math.isnan(half := (high - low) / 2):
        return Cell(half, "–")
    return Cell(half, f"±{short_error(half, rounded_together(beta, half)[1])}", hint=in_full)


def _chance(p: float) -> Cell:
    return Cell(p, "<1e-99" if p < 1e-99 else brief(p, 2 if p >= 1e-3 else 1))
