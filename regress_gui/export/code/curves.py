"""Several curves as one function, whose last argument is a curve's name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.export.code.forms import MOST_CANCELLATION, lowered
from regress_gui.fitting.curves.result import Curves
from regress_gui.formula.calculus import substitute, total
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE, Expression, apply, column, number, write
from regress_gui.table.rows import Floats, Ids

CURVE = column("\ncurve")
"""No table has a column of this name."""
_MOST_DOUBLE_CANCELLATION = 1e6


@dataclass(frozen=True, eq=False)
class Parameters:
    """The numbers that a model reads, for each curve."""

    curves: Sequence[str]
    variables: Mapping[Expression, str]
    """Each with what it is called."""
    values: Floats
    """Curves × variables."""

    @classmethod
    def of(cls, curves: Curves, value: Expression) -> Parameters:
        plan, good = curves.plan, curves.good
        first, found = Values(curves.table, plan.firsts[good]), {}
        for place, one in enumerate(plan.parameters):
            is_word = one.name.isidentifier() and one.name not in ("x", *curves.table.names)
            name = one.name if is_word else f"b{place}"
            found[one.node] = name, curves.estimates.values[good, place]
        for part in value.walk():
            if part.operation == "parameter" and isinstance(part.value, Expression):
                found[part] = write(part.value), first.of(part.value)
        names = [curves.listing.names[curve] for curve in good.tolist()]
        variables = {node: name for node, (name, _) in found.items()}
        values = np.column_stack([numbers for _, numbers in found.values()])
        return cls(names, variables, values)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.curves)}

    def places(self, names: Sequence[str]) -> Ids:
        """−1 for a name that is no fitted curve's."""
        return np.array([self._places.get(name, -1) for name in names], np.int64)

    def at(self, names: Sequence[str]) -> dict[Expression, Floats]:
        places = self.places(names)
        values = np.where(places[:, None] < 0, np.nan, self.values[places])
        return dict(zip(self.variables, values.T, strict=True))

    def filled(self, value: Expression) -> Iterator[Expression]:
        """With each curve's numbers."""
        for row in self.values.tolist():
            yield substitute(value, dict(zip(self.variables, map(number, row), strict=True)))


def as_parameters(curves: Curves, value: Expression) -> Expression:
    """With a parameter for whatever is one number throughout each curve, such as its dose."""
    constants = (*curves.plan.constants, *value.by_curve)
    return substitute(value, {part: Expression("parameter", (), part) for part in constants})


def model_of(curves: Curves, c_type: str) -> Expression | None:
    """With its parameters as they are reported. None if its terms would cancel each other's digits,
    so that each curve needs a form of its own."""
    plan, points = curves.plan, curves.problem.usage.sample
    points = points[np.isin(curves.listing.index[points], curves.good)]
    numbers = curves.estimates.values[curves.listing.index[points]].T
    nodes = (one.node for one in plan.parameters)
    values = Values(curves.table, points).given(dict(zip(nodes, numbers, strict=True)))
    parts = np.array([values.of(summand) for summand in plan.summands])
    most = MOST_CANCELLATION if c_type == "float" else _MOST_DOUBLE_CANCELLATION
    with np.errstate(all="ignore"):
        if not np.abs(parts).sum(axis=0).max() <= most * np.abs(parts.sum(axis=0)).max():
            return None
    value = lowered(total(list(plan.summands)))
    if curves.fit.method.kind.has_link:
        return apply("/", ONE, apply("+", ONE, apply("exp", apply("negate", value))))
    return value


def chosen(names: Sequence[str], values: Sequence[Expression]) -> Expression:
    """The value of the curve that is named, and undefined for any other name."""
    tests = [Expression("matches", (), (CURVE.value, name)) for name in names]
    parts = []
    for test, value in zip(tests, values, strict=True):
        constants = (part for part in value.walk() if part.operation == "constant")
        numbers = {part: number(part.value[1]) for part in constants}
        parts.append(apply("where", test, substitute(value, numbers), number(0)))
    return apply("only", total(parts), total(tests))
