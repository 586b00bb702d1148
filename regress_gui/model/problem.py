"""A specification applied to a table: every name looked up and every row judged."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.data import limits
from regress_gui.data.errors import FormulaError, InputError
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.expression import Expression, apply, column
from regress_gui.data.formula.names import sources
from regress_gui.data.rows import Floats
from regress_gui.data.table import Table
from regress_gui.model import basis as bases
from regress_gui.model.axes import Axes
from regress_gui.model.specification import Specification
from regress_gui.model.usage import Criteria, FitError, Usage, name_rows


@contextmanager
def _in(field: str, text: str) -> Iterator[None]:
    """Say which formula a mistake is in, and where."""
    try:
        yield
    except FormulaError as error:
        place = f" at “{text[error.start : error.end][:40]}”" if error.end > error.start else ""
        raise InputError(f"In the {field}{place}: {error}" if place else str(error)) from error


@dataclass(frozen=True, eq=False)
class Problem:
    specification: Specification
    axes: Axes
    items: tuple[bases.CheckedItem, ...]
    usage: Usage

    @classmethod
    def of(cls, table: Table, specification: Specification, axes: Axes | None = None) -> Problem:
        if not 0 < specification.level < 1:
            raise InputError("The confidence level must be between 0 and 1, such as 0.95.")
        axes = axes or Axes.of(table, specification)
        names = axes.names(table)

        def optional(field: str, text: str) -> Expression | None:
            with _in(field, text):
                return names.formula(text) if text.strip() else None

        with _in("basis", specification.basis):
            items = bases.check(specification.basis, names)
        weights = optional("weights", specification.weights)
        needed = [axes.y.expression, *([weights] if weights else [])]
        for item in items:
            if item.item.family or item.item.text not in specification.omit:
                needed += item.variables
        where = optional("row filter", specification.where)
        sources(table, *needed, *([where] if where else []))
        reads = tuple(dict.fromkeys(name for part in needed for name in part.columns()))
        within = None
        if ends := specification.x_range:
            within = axes.x.expression, min(ends), max(ends)
        usage = Usage.of(table, Criteria(reads, where, within, weights))
        return cls(specification, axes, items, usage)

    @property
    def table(self) -> Table:
        return self.usage.table

    @cached_property
    def basis(self) -> bases.Basis:
        if not self.usage.n:
            empty = not self.table.row_count
            raise FitError(
                f"There are no rows to fit{'' if empty else ': ' + self.usage.summary()}."
            )
        basis = bases.build(self.items, self.specification.omit, self.usage)
        limits.check(self.usage.n * len(basis.terms), limits.ROWS_TIMES_TERMS, "rows times terms")
        return basis

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The columns whose cells the fit rests on."""
        return sources(self.table, *map(column, self.usage.criteria.reads))

    def root_weights(self, values: Values) -> Floats | None:
        if (weights := self.usage.criteria.weights) is None:
            return None
        return values.of(apply("sqrt", weights))

    def require_finite(self) -> None:
        """Raise the sentence that names the first quantity which is undefined on a used row."""
        usage = self.usage
        if weights := usage.criteria.weights:
            usage.require(weights, "The weight")
            if len(negative := np.flatnonzero(usage.used)[usage.gather(weights) < 0]):
                raise FitError(f"The weight is negative in {name_rows(negative)}.", negative)
        usage.require(self.axes.y.expression)
        for term in self.basis.terms:
            usage.require(term.expression, term.function.written())
