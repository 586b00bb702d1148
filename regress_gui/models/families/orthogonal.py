from __future__ import annotations

from typing import ClassVar

from regress_gui import limits
from regress_gui.formula.expression import apply, number_text, shifted, write
from regress_gui.models.families.family import Count, Family, Function, Functions, Request


class Orthogonal(Family):
    """Polynomials of the variable mapped from the data's range to [−1, 1]."""

    count = Count("degree", 0, 3, 40, limits.TERMS - 1)
    function: ClassVar[str]
    letter: ClassVar[str]

    def functions(self, request: Request) -> Functions:
        low, high = request.extent(request.values())
        variable = request.variable
        mapped = apply("/", shifted(variable, low / 2 + high / 2), high / 2 - low / 2)
        return Functions(
            tuple(
                Function(apply(self.function, k, mapped), f"{self.letter}{k}", variable, True)
                for k in range(request.count + 1)
            ),
            note=f"The {self.title} polynomials map {write(variable)} from {number_text(low)} "
            f"to {number_text(high)} onto −1 to 1.",
        )


class Chebyshev(Orthogonal):
    name = "chebyshev"
    title = "Chebyshev"
    description = "Polynomials T₀, T₁, … on the data's range"
    function = "chebyshev_t"
    letter = "T"


class Legendre(Orthogonal):
    name = "legendre"
    title = "Legendre"
    description = "Polynomials P₀, P₁, … on the data's range"
    function = "legendre_p"
    letter = "P"
