from __future__ import annotations

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.formula.expression import Expression, apply, raised, write
from regress_gui.formula.names import MOST_SPLINE_DEGREE
from regress_gui.models.families.family import Count, Family, Function, Functions, Request
from regress_gui.series.usage import FitError


class Spline(Family):
    """B-splines, with interior knots at quantiles unless they are given."""

    name = "spline"
    title = "Spline"
    description = "A smooth curve of cubic pieces"
    count = Count("knots", 0, 4, 40, limits.TERMS - 4)
    numbers = {"degree": "3"}  # noqa: RUF012
    lists = ("knots",)

    def functions(self, request: Request) -> Functions:
        degree = request.numbers.get("degree", 3)
        if degree not in range(MOST_SPLINE_DEGREE + 1):
            raise InputError(f"A spline's degree is a whole number from 0 to {MOST_SPLINE_DEGREE}.")
        values, variable = request.values(), request.variable
        low, high = request.extent(values)
        inner = request.lists.get("knots")
        if inner is None:
            values.sort()
            shares = np.linspace(0, 1, request.count + 2)
            places = np.quantile(values, shares, overwrite_input=True)
            if (np.diff(places) <= 0).any():  # Many equal values would make knots coincide.
                places = np.quantile(np.unique(values), shares)
            inner = tuple(np.unique(places)[1:-1].tolist())
        elif outside := [knot for knot in inner if not low < knot < high]:
            raise FitError(
                f"The knot {outside[0]:g} is not inside the range of {write(variable)}, "
                f"{low:g} to {high:g}."
            )
        knots = Expression("list", (), (low, *inner, high))
        return Functions(
            tuple(
                Function(apply("bspline", k, variable, degree, knots), f"B{k}", variable, True)
                for k in range(1, len(inner) + int(degree) + 2)
            ),
            sum_to_one=True,
            contain=tuple(raised(variable, k) for k in range(1, int(degree) + 1)),
            note=f"The B-splines have degree {degree:g} and knots {write(knots)}, ends included.",
        )
