"""What every export says about a fit, gathered once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from regress_gui.data.errors import counted
from regress_gui.document.document import Document, Source
from regress_gui.export.rounding import rounded_together
from regress_gui.export.scenes import Subject
from regress_gui.model.fitting import Attempt
from regress_gui.model.result import Result


class Statistic(NamedTuple):
    attribute: str
    """Of the result, and the key in JSON."""
    label: str
    definition: str


STATISTICS = (
    Statistic("q", "Sum of squares Q", "Σ w·(y − fit)², which the fit makes as small as it can."),
    Statistic("rmse", "Scatter, RMSE", "√(Q / degrees of freedom): a typical residual."),
    Statistic(
        "r_squared", "R²", "The share of y's variation about its mean that the fit explains."
    ),
    Statistic("adjusted_r_squared", "Adjusted R²", "R² with a charge for each term."),
    Statistic("n", "Rows used, n", "The rows that the fit rests on."),
    Statistic("dof", "Degrees of freedom", "Rows used less terms fitted."),
)


class Coefficient(NamedTuple):
    term: str
    coefficient: float
    standard_error: float
    t: float
    p: float
    low: float
    high: float


def coefficients(result: Result) -> list[Coefficient]:
    columns = (result.coefficients, result.standard_errors, result.t_values, result.p_values)
    lows, highs = result.confidence_intervals.T
    rows = zip(result.terms, *(c.tolist() for c in (*columns, lows, highs)), strict=True)
    return [Coefficient(*row) for row in rows]


@dataclass(frozen=True)
class Record:
    result: Result
    document: Document

    @property
    def source(self) -> Source:
        return self.document.source

    @property
    def subject(self) -> Subject:
        problem = self.result.problem
        attempt = Attempt(problem.axes, problem, problem.basis, self.result)
        return Subject(self.result.table, problem.axes, attempt, self.document.view)

    def brief(self, most: int = 8) -> list[str]:
        """A few lines for a figure's box."""
        result = self.result
        lines = [
            f"{row.term:.30}:  {' ± '.join(rounded_together(row.coefficient, row.standard_error))}"
            for row in coefficients(result)[:most]
        ]
        return [
            *lines,
            *["…"] * (len(result.terms) > most),
            f"R² = {result.r_squared:.5g},  n = {result.n:,}",
        ]

    @property
    def model(self) -> dict[str, Any]:
        """The data's name and the settings, without those left empty."""
        result, specification = self.result, self.result.problem.specification
        settings = {
            "data": self.source.name,
            "sheet": self.source.sheet,
            "x": result.x,
            "y": result.y,
            "basis": specification.basis,
            "omit": list(specification.omit),
            "where": specification.where,
            "x_range": list(specification.x_range),
            "weights": specification.weights,
        }
        return {name: value for name, value in settings.items() if value}

    @property
    def warning(self) -> str:
        """Empty unless the fit rests on something other than the measurements."""
        altered = self.result.altered
        return f"This fit rests on {altered}, not on the measurements alone." if altered else ""

    @property
    def notes(self) -> list[str]:
        result = self.result
        notes = [self.warning, *self.source.notes, *result.notes]
        if result.left_out:
            notes.append(result.problem.usage.summary() + ".")
        if deleted := result.deleted_rows:
            notes.append(f"{counted(deleted, 'measured row')} deleted.")
        return [note for note in notes if note]


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
