"""What every export says about a fit, gathered once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from regress_gui.data.errors import counted
from regress_gui.document.document import Document, Source
from regress_gui.export.rounding import rounded_together
from regress_gui.export.scenes import Subject
from regress_gui.model.analyses.catalogue import asked_for
from regress_gui.model.analyses.sheet import Sheet
from regress_gui.model.fitting import Attempt
from regress_gui.model.result import Result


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
        result = self.result
        settings = {
            "data": self.source.name,
            "sheet": self.source.sheet,
            "x": result.x,
            "y": result.y,
        }
        settings |= {"basis": "" if result.specification.equation else result.specification.basis}
        fitted = result.specification.fitted().settings()
        # In every format, "equation" is the fitted one, and "lag" and "penalty" are those in force.
        given = {"model" if name == "equation" else name: value for name, value in fitted.items()}
        return {name: value for name, value in (settings | given | settings).items() if value}

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        """The further tables that were asked for."""
        sheets = {name: self.result.analysis(name) for name in asked_for(self.result)}
        if len(self.document.fits) > 1:
            from regress_gui.model.analyses.comparison import compare

            sheets["comparison"] = compare(self.document.results(self.result))
        return sheets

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
        for row, reason in sorted(result.table.reasons.items())[:100]:
            notes.append(f"Row {row + 1} is excluded: {reason}")
        if deleted := result.deleted_rows:
            notes.append(f"{counted(deleted, 'measured row')} deleted.")
        return [note for note in notes if note]


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
