from __future__ import annotations

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.formula.expression import PI, apply, number, number_text, product, write
from regress_gui.models.families.family import Count, Family, Function, Functions, Request


class Fourier(Family):
    """sin and cos of 2π·k·u/period for k = 1, 2, …"""

    name = "fourier"
    title = "Fourier"
    description = "Sines and cosines of a known period"
    count = Count("harmonics", 1, 2, 12, limits.TERMS // 2)
    numbers = {"period": "the data's range"}  # noqa: RUF012

    def functions(self, request: Request) -> Functions:
        period, note = request.numbers.get("period"), ""
        if period is None:
            low, high = request.extent(request.values())
            period = high - low
            note = f"The period is the range of {write(request.variable)}, {number_text(period)}."
        if period <= 0:
            raise InputError("The period must be above zero.")
        members = []
        for harmonic in range(1, request.count + 1):
            angle = product(number(2 * harmonic), PI, request.variable)
            if period != 1:
                angle = apply("/", angle, period)
            members += [Function(apply("sin", angle)), Function(apply("cos", angle))]
        return Functions(tuple(members), note=note)
