from __future__ import annotations

import numpy as np

from regress_gui import limits
from regress_gui.formula.expression import Expression, apply, write
from regress_gui.models.families.family import Family, Function, Functions, Request
from regress_gui.series.usage import Usage


class Levels(Family):
    """For each value of a column, a function that is 1 on its rows and 0 on the others."""

    name = "levels"
    title = "Group offsets"
    description = "An offset for each value of a column"
    takes_text = True

    def functions(self, request: Request) -> Functions:
        tests = level_tests(request.variable, request.usage)
        return Functions(tuple(Function(test, bounded=True) for test in tests), sum_to_one=True)


def level_tests(variable: Expression, usage: Usage) -> list[Expression]:
    """For each value that the variable takes on the used rows, the test that it has that value."""
    what = f"different values of {write(variable)}"
    if variable.operation == "column" and usage.table[variable.value].kind == "text":
        labels = usage.table[variable.value].texts(np.flatnonzero(usage.used)).unique()
        limits.check(len(labels), limits.TERMS, what)
        return [Expression("matches", (), (variable.value, text)) for text in sorted(labels)]
    values = np.unique(usage.gather(variable))
    if not np.isfinite(values).all():
        usage.require(variable)
    limits.check(len(values), limits.TERMS, what)
    return [apply("==", variable, value) for value in values]
