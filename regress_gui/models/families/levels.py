from __future__ import annotations

from regress_gui.errors import listed
from regress_gui.formula.calculus import total
from regress_gui.formula.expression import Expression, number_text
from regress_gui.models.families.family import Family, Function, Functions, Request
from regress_gui.series.groups import groups_of, require_defined
from regress_gui.series.usage import FitError


class Levels(Family):
    """For each value of a column, a function that is 1 on its rows and 0 on the others."""

    name = "levels"
    title = "Group offsets"
    description = "An offset for each value of a column"
    takes_text = True

    def functions(self, request: Request) -> Functions:
        require_defined(request.variable, request.usage)
        tests = groups_of(request.variable, request.usage)
        if (label := request.reference) is not None:
            tests.sort(key=lambda test: level_of(test) != label)
            if level_of(tests[0]) != label:
                known = listed(list(map(level_of, tests)), 12)
                raise FitError(f"No row that is used has the level {label}. They are {known}.")
        members = tuple(Function(test, bounded=True) for test in tests)
        return Functions(members, sum_to_one=True, memberships=(total(tests),))


def level_of(test: Expression) -> str:
    return str(test.value[1]) if test.value else number_text(test.operands[1].value)
