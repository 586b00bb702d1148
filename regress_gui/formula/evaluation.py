"""The values of expressions on some rows of a table."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np

from regress_gui.formula.expression import Expression, column
from regress_gui.formula.functions import FUNCTIONS, OPERATORS
from regress_gui.formula.names import formula_of
from regress_gui.table.rows import Floats, Ids, Rows, as_ids, count
from regress_gui.table.table import Table

_OPERATIONS = OPERATORS | FUNCTIONS


class Values:
    """Evaluates on one set of rows, and each distinct part only once.

    What is undefined comes out as NaN or infinity, for the caller to name.
    """

    def __init__(self, table: Table, rows: Rows, x: Floats | None = None) -> None:
        """`x`, if given, stands for the chosen x in place of its own formula."""
        self.table = table
        self.rows = rows
        self._x = x
        self._known: dict[tuple[Any, ...], Any] = {}
        self.count = count(rows)

    def given(self, values: Mapping[Expression, Any]) -> Values:
        """The same rows, with values for parameters or for the fit. What is known already holds
        no parameter, and is kept."""
        other = copy(self)
        other._known = {**self._known, **values}  # type: ignore[dict-item]
        return other

    def on(self, places: Ids) -> Values:
        """On some of these rows, with nothing given."""
        x = None if self._x is None else self._x[places]
        return Values(self.table, as_ids(self.rows)[places], x)

    def of(self, expression: Expression) -> Floats:
        """One value a row. The array may be shared: do not write to it."""
        if (values := self._known.get(expression)) is None:
            with np.errstate(all="ignore"):
                values = self._value(expression)
        if np.shape(values) != (self.count,):
            return np.broadcast_to(values, self.count)
        return values  # type: ignore[no-any-return]

    def spread(self, expression: Expression) -> Any:
        """In whatever shape the operands broadcast to, as when parameters are given as columns."""
        with np.errstate(all="ignore"):
            return self._value(expression)

    def column(self, name: str) -> Floats:
        return self.of(column(name))

    def _value(self, expression: Expression) -> Any:
        if (values := self._known.get(expression)) is None:
            values = self._known[expression] = self._compute(expression)
        return values

    def _compute(self, expression: Expression) -> Any:
        operation, operands, value = expression
        if operation == "column":
            return self._read(value)
        if operation == "x":
            return self._value(operands[0]) if self._x is None else self._x
        if operation == "number":
            return np.float64(value)
        if operation == "constant":
            return np.float64(value[1])
        if operation == "row":
            return as_ids(self.rows) + 1.0
        if operation == "list":
            return value
        if operation == "matches":
            if (texts := self._known.get(("texts", value[0]))) is None:
                texts = self._known["texts", value[0]] = self.table[value[0]].texts(self.rows)
            return (texts == value[1]).cast(float).to_numpy()
        compute = _OPERATIONS[operation].compute
        if operation == "bspline":
            if (splines := self._known.get(operands[1:])) is None:
                splines = self._known[operands[1:]] = compute(*map(self._value, operands[1:]))
            return splines[int(operands[0].value) - 1]
        return compute(*map(self._value, operands))

    def _read(self, name: str) -> Any:
        source, clock = self.table[name], self.table.clock
        if source.formula:
            return self._value(formula_of(self.table, source))
        values = source.values(self.rows)
        if source.kind == "time" and clock:
            return (values + (source.origin - clock.origin)) / clock.seconds
        return values
