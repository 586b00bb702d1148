"""The groups of a column. Offsets, a fit of each group and parameters by group all use these."""

from __future__ import annotations

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError, located
from regress_gui.formula.expression import Expression, apply, column, number_text, write
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import parse
from regress_gui.series.usage import Usage


def grouping(names: Names, text: str) -> Expression:
    """What tells the groups apart: a column of any kind, or a formula."""
    if not (text := text.strip()):
        raise InputError("Choose the column whose values are the groups.")
    with located("groups", text):
        return column(name) if (name := names.column_named(text)) else names.operand(parse(text))


def groups_of(
    variable: Expression, usage: Usage, most: int = limits.TERMS
) -> dict[str, Expression]:
    """By each value that the variable takes on the used rows, in order: the test for that value."""
    what = f"different values of {write(variable)}"
    if variable.operation == "column" and usage.table[variable.value].kind == "text":
        labels = usage.table[variable.value].texts(np.flatnonzero(usage.used)).drop_nulls().unique()
        limits.check(len(labels), most, what)
        return {text: Expression("matches", (), (variable.value, text)) for text in sorted(labels)}
    values = np.unique(usage.gather(variable))
    values = values[np.isfinite(values)]
    limits.check(len(values), most, what)
    return {number_text(value): apply("==", variable, value) for value in values}


def require_defined(variable: Expression, usage: Usage) -> None:
    """For a model that needs every row's group. An empty cell has left its row out already."""
    if variable.operation != "column":
        usage.require(variable)
