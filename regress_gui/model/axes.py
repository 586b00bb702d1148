"""Which quantities are x and y."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.data.column import Column
from regress_gui.data.errors import FormulaError, InputError, counted, listed
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.formula.expression import Expression, apply, column, write
from regress_gui.data.formula.names import Names
from regress_gui.data.formula.syntax import tokens
from regress_gui.data.rows import Floats, runs
from regress_gui.data.table import Table
from regress_gui.model.specification import Specification

_COUNTERS = {"#", "index", "id", "no", "no.", "nr", "row", "record", "unnamed: 0"}
_GLANCE = 1_000


@dataclass(frozen=True)
class Axis:
    expression: Expression
    name: str
    label: str
    """The name with its unit."""
    column: str | None
    """The column, if the axis is simply one."""
    is_time: bool = False


@dataclass(frozen=True)
class Axes:
    x: Axis
    y: Axis

    @classmethod
    def of(cls, table: Table, specification: Specification) -> Axes:
        x, y = specification.x.strip(), specification.y.strip()
        # In "ln(y)", y is the column of that name or else the one that would have been chosen.
        plain_x, plain_y = _plain(table, x), _plain(table, y)
        if not (plain_x and plain_y):
            plain_x, plain_y = guess(table, plain_x, plain_y)
        if not (x or plain_x) or not (y or plain_y):
            raise InputError(_too_few_columns(table))
        names = _axis_names(table, plain_x, plain_y)
        return cls(_axis(names, x or plain_x, "x"), _axis(names, y or plain_y, "y"))

    def names(self, table: Table) -> Names:
        return Names(table, apply("x", self.x.expression), self.y.expression)


def _axis_names(table: Table, x: str, y: str) -> Names:
    pairs = (("x", x), ("y", y))
    return Names(table, *(column(n) if n and letter not in table else None for letter, n in pairs))


def axis_text(table: Table, specification: Specification, text: str) -> str:
    """What to store for an axis typed in the window, where x and y are the columns now plotted."""
    if text in table:
        return text
    plotted = []
    for axis in (specification.x, specification.y):
        words = [axis] if axis in table else [token.word for token in tokens(axis)]
        plotted.append(next((word for word in words if word in table), ""))
    expression = _axis_names(table, *plotted).formula(text)
    if not expression.varies:
        raise InputError("This is the same in every row. Use a column in it.")
    return expression.value if expression.operation == "column" else write(expression)


def guess(table: Table, x: str = "", y: str = "") -> tuple[str, str]:
    """Fill in whichever of x and y is empty. One stays empty if no column will do."""
    numeric = [c.name for c in table.columns if c.kind != "text" and c.name not in (x, y)]
    x = x or next((name for name in numeric if name.lower() == "x"), "")
    y = y or next((name for name in numeric if name.lower() == "y"), "")
    glances = {name: _glance(table, table[name]) for name in numeric if name not in (x, y)}
    names = list(glances)
    empty = [name for name in names if not len(glances[name])]
    counters = [name for name in names if _is_counter(table, name, glances[name])]
    constant = [name for name in names if len(glances[name]) > 2 and not np.ptp(glances[name])]
    for dull in map(set, (empty, counters, constant)):
        if len(rest := [name for name in names if name not in dull]) >= (not x) + (not y):
            names = rest
    if not x and names:
        times = [name for name in names[:2] if table[name].kind == "time"]
        x = times[-1] if times else names[0]
        # year, month, decimal year: the last says what the first does, in full.
        for name in names[2:-1]:
            whole, finer = glances[x], glances[name]
            if np.array_equal(np.floor(finer), whole) and not np.array_equal(finer, whole):
                x = name
    if not y:
        numbers = [name for name in names if name != x and table[name].kind == "number"]
        after = set(table.names[table.names.index(x) :] if x in table else ())
        y = next((name for name in numbers if name in after), numbers[0] if numbers else "")
    return x, y


def _is_counter(table: Table, name: str, values: Floats) -> bool:
    """By its name, or by counting up namelessly before named columns, as a saved index does."""
    nameless = name == "column 1" and not table.names[-1].startswith("column ")
    return name.lower() in _COUNTERS or (nameless and bool((np.diff(values) == 1).all()))


def _glance(table: Table, source: Column) -> Floats:
    """The first values of a column, however far down they start."""
    for run in runs(
        table.size if source.formula or len(source.loaded) + len(source.entered) else 0
    ):
        values = Values(table, run).column(source.name)
        if len(values := values[np.isfinite(values)]):
            return values[:_GLANCE]
    return np.empty(0)


def _too_few_columns(table: Table) -> str:
    numeric = [c.name for c in table.columns if c.kind != "text"]
    if len(numeric) == 1:
        return (
            f"Only the column {numeric[0]} holds numbers, and a fit needs two. "
            "To fit it against the row's number, choose row as x."
        )
    return f"A fit needs two columns of numbers. The columns are {listed(table.names) or 'none'}."


def _plain(table: Table, text: str) -> str:
    """The column that `text` names or numbers, if it does."""
    if (name := " ".join(text.split())) in table:
        return name
    if text.isascii() and text.isdigit() and len(text) < 10:
        if not 1 <= int(text) <= len(table.columns):
            raise InputError(
                f"There is no column {text}: the table has {counted(len(table.columns), 'column')}."
            )
        return table.names[int(text) - 1]
    return ""


def _axis(names: Names, text: str, letter: str) -> Axis:
    table = names.table
    if plain := _plain(table, text):
        expression = column(plain)
        if table[plain].kind == "text":
            raise InputError(f"The column {plain} holds text, so it cannot be {letter}.")
    else:
        try:
            expression = names.formula(text)
        except FormulaError as error:
            raise InputError(
                f"{letter} is “{text}”: {error} The columns are {listed(table.names, 12)}."
            ) from error
    if expression.operation != "column":
        return Axis(expression, write(expression), write(expression), None)
    source = table[expression.value]
    return Axis(expression, source.name, source.label, source.name, source.kind == "time")
