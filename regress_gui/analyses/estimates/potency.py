"""The EC50 and Hill slope of an S-curve over the logarithm of a concentration."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.formulas import coefficient
from regress_gui.fitting.result import Result
from regress_gui.formula.expression import Expression, apply
from regress_gui.table.table import unit_of

_HEADING = re.compile(r"(?i)(log_?10|log₁₀|lg|log_?2|log₂|ln|log)(?![a-z\d])")
_BASES = {"log10": 10, "log₁₀": 10, "lg": 10, "log2": 2, "log₂": 2, "ln": math.e}
_MOLAR = re.compile(r"[mµμunpf]?(M|mol/[Ll])")
_CONCENTRATION = re.compile(r"(?i)conc|dose")


class Quantity(NamedTuple):
    formula: Expression
    unit: str


def potency(result: Result) -> dict[str, Quantity]:
    """Of one curve's coefficients. Empty unless x's heading tells that it is a concentration and
    the base: a plain log of a molar one is to base 10 by custom."""
    x = result.problem.axes.x
    names = result.plan.names if isinstance(result, Curves) else result.terms
    steps = [
        one for one in result.problem.items if one.item.family and one.item.family.name == "sigmoid"
    ]
    if not (len(steps) == 1 and x.column and (heading := _HEADING.match(x.column))):
        return {}
    unit = unit_of(result.table[x.column])
    molar = _MOLAR.fullmatch(unit)
    base = _BASES.get(heading[1].lower().replace("_", ""), 10 if molar else 0)
    over_x = steps[0].variables[0] in (x.expression, apply("x", x.expression))
    if not (base and over_x and {"midpoint", "width"} <= set(names)):
        return {}
    if not (molar or _CONCENTRATION.search(x.column)):
        return {}
    midpoint, width = (coefficient(names.index(name)) for name in ("midpoint", "width"))
    return {
        "EC50": Quantity(apply("^", base, midpoint), unit if molar else ""),
        "hill": Quantity(apply("/", 1 / math.log(base), apply("abs", width)), ""),
    }
