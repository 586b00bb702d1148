"""What an aggregate such as max(y) stands for in a fit's formulas: a number for each curve."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from regress_gui.errors import InputError
from regress_gui.formula.aggregates import Lookup
from regress_gui.formula.evaluation import aggregated
from regress_gui.formula.expression import Expression, settled_as, write
from regress_gui.formula.names import Names
from regress_gui.table.rows import Floats, Ids
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class Summaries:
    """It serves as a table's `settle`."""

    source: Table
    points: Table
    y: str
    """The column of the points that is stacked from several of the source's, if any is."""
    index: Ids
    """Each point's curve, or −1."""
    group: Expression | None = None
    labels: tuple[str, ...] = ("",)
    """Its value on each curve."""
    curve: int | None = 0
    """The one curve that is asked about, or None for all."""
    _known: dict[Expression, Lookup] = field(default_factory=dict)

    def __call__(self, aggregate: Expression) -> Expression:
        if aggregate.operands:
            raise InputError(
                "by= works in a computed column. In a fit, each curve has its own value anyway."
            )
        if (found := self._known.get(aggregate)) is None:
            is_numeric = self.group and not Names(self.points).is_text(self.group)
            labels = np.array(self.labels, float) if is_numeric else self.labels
            found = Lookup(aggregate, self.group, labels, self._values(aggregate))
            found = self._known.setdefault(aggregate, found)
        if np.isnan(found.values).all():
            raise InputError(lack_of_values(aggregate, "" if self.group is None else "any curve"))
        if self.curve is None:
            return Expression("by curve", (), found)
        return settled_as(aggregate, float(found.values[self.curve]))

    def of_curve(self, curve: int) -> Summaries:
        return replace(self, curve=curve)

    def _values(self, aggregate: Expression) -> Floats:
        table, rows = self.points, np.flatnonzero(self.index >= 0)
        bins, reads = self.index[rows], aggregate.inputs()
        if table.layers and self.y not in reads:
            # Another column is there once, however many replicates stand beside it.
            size = self.source.size
            firsts = np.unique(bins * size + rows % size, return_index=True)[1]
            rows, bins = rows[firsts], bins[firsts]
            nested = any(part.operation == "by curve" for part in aggregate.walk_within())
            if not nested and all(name in self.source for name in reads):
                table, rows = self.source, rows % size
        return aggregated(table, aggregate.value, rows, bins, len(self.labels))


def lack_of_values(aggregate: Expression, whose: str) -> str:
    lack = "fewer than two values" if aggregate.value.name == "sd" else "no values"
    ending = f" in {whose}. To use the whole table, add it as a computed column" if whose else ""
    return f"{write(aggregate)} finds {lack}{ending}."
