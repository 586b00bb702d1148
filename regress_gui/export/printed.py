"""The fitted equation as it is printed."""

from __future__ import annotations

from functools import lru_cache

from regress_gui.fitting.result import Result
from regress_gui.formula.expression import Expression, number
from regress_gui.formula.typeset import Bracketed, Row, Typesetter, Word, name_in_print, on_one_line

_MOST_LETTERS = 64
"""That the name of x may take in all, before it is written x."""


def printed_equation(
    result: Result, stacked: bool = False, mark: str = ".", most: int | None = None
) -> list[Row]:
    """The left side and then each term, up to `most`. A line may break between them."""
    equation, axes = result.equation, result.problem.axes
    addends = equation.printed[:most] or (number(0),)
    setter = Typesetter(stacked, "x" if says_x(result) else "", mark)
    left = Typesetter(mark=mark).row(axes.y.expression)
    if equation.logistic:
        left = (Word("log odds"), Bracketed(left))
    elif result.table.layers and axes.y.column and axes.y.column not in result.table.layers:
        left = (Word("y", True),)  # It stands for several columns.
    terms = [setter.addend(addend, not place) for place, addend in enumerate(addends)]
    rest = [(Word(" + …"),)] if len(equation.printed) > len(addends) else []
    return [(*left, Word(" = ")), *terms, *rest]


def says_x(result: Result) -> bool:
    """Whether x stands for a long name."""
    axis, addends = result.problem.axes.x, result.equation.printed[:_MOST_LETTERS]
    letters = len(name_in_print(axis.name))
    if not axis.column or letters == 1:
        return False
    uses = sum(_uses_of_x(part) for one in addends for part in one.operands or (one,))
    return letters > 24 or uses * letters > _MOST_LETTERS


@lru_cache(256)
def _uses_of_x(expression: Expression) -> int:
    return sum(part.operation == "x" for part in expression.walk(into_x=False))


def equation_line(result: Result, mark: str = ".") -> str:
    return "".join(map(on_one_line, printed_equation(result, mark=mark)))
