"""Shape parameters that play like parts in one function, as the rates in exp(-ke*x) - exp(-ka*x).

Exchanging them may give the very same curve, once the other parameters have made up for it.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from regress_gui.fitting.nonlinear.marquardt import EXACT, descend
from regress_gui.fitting.nonlinear.projection import Projection
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.calculus import substitute
from regress_gui.formula.expression import Expression, number
from regress_gui.formula.linearity import parameter, parameters_in
from regress_gui.table.rows import Floats

Pairs = tuple[tuple[Expression, Expression], ...]


@dataclass(frozen=True)
class Exchange:
    first: list[int]
    """Places in θ, of the part that is written first."""
    second: list[int]
    relabels: bool
    """Whether it only changes the order of like terms or factors, and so means nothing new."""

    def of(self, projection: Projection, theta: Floats) -> Floats:
        """θ with the two sets exchanged, and the others fitted to that."""
        other, places = theta.copy(), self.first + self.second
        other[places] = theta[self.second + self.first]
        if self.relabels:
            return other
        fixed = np.isin(np.arange(len(theta)), places)
        return descend(projection, other[None], EXACT, fixed).thetas[0]  # type: ignore[no-any-return]


@lru_cache(maxsize=32)
def exchanges(model: Separable) -> list[Exchange]:
    """Where parameters differ by group, an exchange is made in every group at once."""
    by_stems: dict[tuple[str, ...], Pairs] = defaultdict(tuple)
    for pairs in _like_parts(model):
        ones = [model.by_node[node] for pair in pairs for node in pair]
        if len({one.name.removeprefix(one.stem) if one.stem else "" for one in ones}) == 1:
            by_stems[tuple(one.stem or one.name for one in ones)] += pairs
    return [
        Exchange(
            [model.shapes.index(node) for node, _ in pairs],
            [model.shapes.index(node) for _, node in pairs],
            _relabels(model, pairs),
        )
        for pairs in by_stems.values()
    ]


def _like_parts(model: Separable) -> list[Pairs]:
    """The parameters in which the largest parts of one form differ, within each component."""
    forms: dict[Expression, list[tuple[Expression, ...]]] = defaultdict(list)
    for part in dict.fromkeys(model.formula.walk()):
        nodes = tuple(node for node in parameters_in(part) if node in model.shapes)
        if nodes and part.varies:
            numbered = {node: parameter(str(k)) for k, node in enumerate(nodes)}
            forms[_sorted(substitute(part, numbered))].append(nodes)
    components = [{model.shapes[place] for place in own} for own in model.components]
    found: list[Pairs] = []
    for alike in forms.values():
        for first, second in combinations(alike, 2):
            pairs = tuple((a, b) for a, b in zip(first, second, strict=True) if a != b)
            moved = {node for pair in pairs for node in pair}
            together = len(moved) == 2 * len(pairs) > 0 and any(moved <= c for c in components)
            if together and not any(set(pairs) <= set(larger) for larger in found):
                found.append(pairs)
    return found


def _relabels(model: Separable, pairs: Pairs) -> bool:
    swap = {a: b for pair in pairs for a, b in (pair, pair[::-1])}
    parts = [*model.functions.values(), model.fixed]
    return {_sorted(part) for part in parts} == {_sorted(substitute(p, swap)) for p in parts}


def _sorted(expression: Expression) -> Expression:
    """One form for every order of the terms of a sum, or of the factors of a product."""
    operation, operands, value = expression
    if operation == "negate":
        operation, operands = "*", (number(-1), *operands)
    operands = tuple(map(_sorted, operands))
    if operation in ("+", "*"):
        nested = (o.operands if o.operation == operation else (o,) for o in operands)
        operands = tuple(sorted((inner for own in nested for inner in own), key=repr))
    return Expression(operation, operands, value)
