from __future__ import annotations

from collections import Counter
from itertools import combinations_with_replacement
from math import comb

from regress_gui import limits
from regress_gui.formula.expression import product, raised
from regress_gui.models.families.family import Count, Family, Function, Functions, Request
from regress_gui.models.polynomials import MOST_DEGREE


class Powers(Family):
    """1, u, u², …; with several variables, every product up to the total degree."""

    name = "poly"
    title = "Polynomial"
    description = "Powers 1, x, x², …"
    count = Count("degree", 0, 2, 20, MOST_DEGREE)
    several_variables = True

    def functions(self, request: Request) -> Functions:
        variables = request.variables
        limits.check(comb(request.count + len(variables), request.count), limits.TERMS, "terms")
        return Functions(
            tuple(
                Function(product(*(raised(variables[i], k) for i, k in Counter(chosen).items())))
                for degree in range(request.count + 1)
                for chosen in combinations_with_replacement(range(len(variables)), degree)
            )
        )
