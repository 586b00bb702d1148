"""A result as Python programs get it: with its intervals, findings and analyses at hand."""

from __future__ import annotations

from typing import Any

from regress_gui.analyses.catalogue import analyse
from regress_gui.analyses.diagnostics.findings import sentences
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError, listed
from regress_gui.fitting import result as fitting
from regress_gui.fitting.advice import notes_on
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import column
from regress_gui.formula.names import sources
from regress_gui.readers.arrays import table_from
from regress_gui.table.rows import Floats, Rows


class Result(fitting.Result):
    @classmethod
    def of(cls, result: fitting.Result) -> Result:
        """It shares whatever either of them has computed."""
        kind = _OfCurves if isinstance(result, Curves) else Result
        public = kind.__new__(kind)
        object.__setattr__(public, "__dict__", vars(result))
        return public

    def __getattr__(self, name: str) -> float:
        """Statistics that only some methods have, such as `penalty`."""
        try:
            return vars(self)["details"][name]  # type: ignore[no-any-return]
        except KeyError:
            raise AttributeError(f"A result of this kind has no {name}.") from None

    @property
    def p_values(self) -> Floats:
        """Two-sided, for the hypothesis that a coefficient is zero."""
        return uncertainty_of(self).p_values

    @property
    def confidence_intervals(self) -> Floats:
        """Low and high ends, terms × 2. An end that the data does not limit is infinite."""
        return uncertainty_of(self).intervals

    @property
    def widened_errors(self) -> Floats | None:
        """Where the intervals allow for autocorrelation or extra scatter: the errors to quote."""
        return uncertainty_of(self).widened_errors

    @property
    def interval_method(self) -> str:
        return uncertainty_of(self).method

    @property
    def units(self) -> list[str]:
        """By term; empty for a pure number, and where the columns' units do not tell."""
        from regress_gui.analyses.estimates.units import units_of

        return units_of(self)

    @property
    def findings(self) -> list[str]:
        """What is wrong with the fit, in plain words."""
        return sentences(self)

    @property
    def notes(self) -> list[str]:
        """What a reader needs to know beside the numbers."""
        return [*self.doubts, *notes_on(self)]

    def analysis(self, name: str) -> Sheet:
        """A table of further results, by the name that `--show` takes."""
        return analyse(name, self)

    @property
    def _besides_x(self) -> tuple[str, ...]:
        """The columns that a prediction needs even if x is given."""
        return self.predictors

    def predict(self, data: Any) -> Floats:
        """The fit at new values: a mapping or DataFrame with "x", or with columns by name."""
        given = table_from(data, like=self.table)
        direct = sources(self.table, *map(column, self._besides_x))
        by_x = "x" in given and "x" not in direct and not all(name in given for name in self.inputs)
        for name in direct if by_x else self.inputs:
            if name not in given:
                raise InputError(f"To predict, give values for the column {name}.")
        for name in {*(direct if by_x else self.inputs)} | ({"x"} if by_x else set()):
            if given[name].kind == "text" and (
                name not in self.table or self.table[name].kind != "text"
            ):
                raise InputError(
                    f"The values given for {name} are text, which the model cannot use."
                )
        table = self.table.around(given.columns, given.size)

        def part(run: Rows) -> Floats:
            return self.at(Values(table, run, Values(table, run).column("x") if by_x else None))

        return self.each_row(part, table.size)


class _OfCurves(Result, Curves):
    @property
    def _besides_x(self) -> tuple[str, ...]:
        parts = (self.listing.group, *self.plan.constants)
        return (*self.predictors, *(name for part in parts for name in part.columns()))

    def member(self, curve: int | str) -> Result:
        """One of the curves, by its place or its name."""
        if isinstance(curve, str):
            if curve not in (names := self.listing.names):
                raise InputError(f"There is no curve {curve}. They are {listed(names, 12)}.")
            curve = names.index(curve)
        return Result.of(super().member(curve))
