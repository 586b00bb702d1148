from __future__ import annotations

from regress_gui.models.families.family import Family, Function, Functions, Request
from regress_gui.series.groups import groups_of, require_defined


class Levels(Family):
    """For each value of a column, a function that is 1 on its rows and 0 on the others."""

    name = "levels"
    title = "Group offsets"
    description = "An offset for each value of a column"
    takes_text = True

    def functions(self, request: Request) -> Functions:
        require_defined(request.variable, request.usage)
        tests = groups_of(request.variable, request.usage)
        return Functions(tuple(Function(test, bounded=True) for test in tests), sum_to_one=True)
