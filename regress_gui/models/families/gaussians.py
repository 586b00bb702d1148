from __future__ import annotations

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.formula.expression import apply, raised, shifted
from regress_gui.models.families.family import Count, Family, Function, Functions, Request


class Gaussians(Family):
    """exp(−((u − centre)/width)²/2), with centres evenly spaced from end to end of the data."""

    name = "gaussians"
    title = "Row of bell curves"
    description = "Evenly spaced Gaussians of one width, for a smooth curve of any shape"
    count = Count("count", 1, 8, 30, limits.TERMS)
    numbers = {"width": "their spacing"}  # noqa: RUF012

    def functions(self, request: Request) -> Functions:
        low, high = request.extent(request.values())
        count, variable = request.count, request.variable
        centres = np.linspace(low, high, count).tolist() if count > 1 else [low / 2 + high / 2]
        width = request.numbers.get("width", (high - low) / max(count - 1, 2 if count == 1 else 1))
        if width <= 0:
            raise InputError("The width must be above zero.")
        members = []
        for index, centre in enumerate(centres, 1):
            square = raised(apply("/", shifted(variable, centre), width), 2)
            bell = apply("exp", apply("*", -0.5, square))
            members.append(Function(bell, f"G{index}", variable, bounded=True))
        return Functions(
            tuple(members),
            note=f"The bell curves have σ = {width:.4g} and centres evenly spaced from "
            f"{centres[0]:.10g} to {centres[-1]:.10g}.",
        )
