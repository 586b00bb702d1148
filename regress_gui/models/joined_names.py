"""Names such as bx, kt or sinx, which are typed for a product or a call and would silently be
fitted as constants.

Spelling alone cannot tell them from cx in (x - cx)/sx, or from Km beside a column m. A name is a
parameter's own where it shifts or scales a column or, if it ends in a column that the equation
does not read, wherever it is part of a term that varies.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from regress_gui.formula.dialects import Doubt, edited
from regress_gui.formula.expression import Expression
from regress_gui.formula.functions import FUNCTIONS
from regress_gui.formula.linearity import negated, parameter, parameters_in, summands
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import tokens

_GREEK = ("alpha", "beta", "gamma", "lambda", "mu", "nu", "omega", "pi", "tau", "xi")
_COEFFICIENT = re.compile(r"[^\W\d_]\d*|" + "|".join(_GREEK))


def parted(text: str, formula: Expression, names: Names, meant: Collection[str]) -> str:
    """The equation with such names written out, other than those `meant` as parameters. One that
    would make sense as a parameter too is asked about."""
    readings = joined_in(formula, names, meant)
    words = list(tokens(text))
    places = [k for k, token in enumerate(words) if token.kind == "name" and token.word in readings]
    changes = []
    for place in places:
        token, reading = words[place], readings[words[place].word]
        binds = place and words[place - 1].word in ("/", "^") and "*" in reading
        changes.append((token.start, token.end, f"({reading})" if binds else reading))
    text = edited(text, changes)
    for token in (words[place] for place in places):
        if not _is_sure(token.word, formula, readings, names):
            question = (
                f"Does {token.word} mean {readings[token.word]}? Then write {text.strip()}. "
                "If it is one parameter, rename it or give it a starting value."
            )
            raise Doubt(question, text, token)
    return text


def joined_in(formula: Expression, names: Names, meant: Collection[str] = ()) -> dict[str, str]:
    return {
        node.value: reading
        for node in parameters_in(formula)
        if node.value not in meant and (reading := _reading(node, formula, names))
    }


def _is_sure(name: str, formula: Expression, joined: Collection[str], names: Names) -> bool:
    """Whether it ends in x, and nothing else in its product varies, as in mx + b or exp(-kx)."""

    def varies(part: Expression) -> bool:
        return part.varies or any(node.value in joined for node in parameters_in(part))

    if not any(_variable(name[cut:], names) == names.x for cut in range(1, len(name))):
        return False
    products = ([factor for factor, _ in _factors(part, True)] for part in formula.walk())
    own = (factors for factors in products if parameter(name) in factors)
    return all(sum(map(varies, factors)) == 1 for factors in own)


def _reading(node: Expression, formula: Expression, names: Names) -> str:
    """The name as a product or a call; empty if it is no such thing."""
    name = node.value
    for cut in range(1, 0 if name in _GREEK else len(name)):
        head, tail = name[:cut], name[cut:]
        variable = _variable(tail, names)
        calls = head in FUNCTIONS and FUNCTIONS[head].arguments == 1 and head not in _GREEK
        if variable and (calls or _COEFFICIENT.fullmatch(head)):
            if variable == names.x or variable in formula.walk():
                honest = any(_acts(node, part) for part in formula.walk())
            else:
                honest = all(term.varies for term in summands(formula) if node in term.walk())
            if not honest:
                return f"{head}({tail})" if calls else f"{head}*{tail}"
    return ""


def _variable(word: str, names: Names) -> Expression | None:
    if word == "x" and names.x:
        return names.x
    if word == "y" or not (name := names.table.find(word)) or names.table[name].kind == "text":
        return None
    variable = names.formula(word)
    return None if variable == names.y else variable


def _acts(node: Expression, part: Expression) -> bool:
    """Whether in this sum or product the parameter plainly shifts or scales a column. It does not
    in Vx/(K + x) or bx*exp(-x), which read two ways."""
    if part.operation in ("+", "-"):
        terms = [negated(t) if t.operation == "negate" else t for t in summands(part)]
        return node in terms and any(term.operation in ("x", "column") for term in terms)
    factors = list(_factors(part, True))
    sides = [above for factor, above in factors if factor == node]
    varying = [(factor, above) for factor, above in factors if factor.varies]
    if not (sides and varying):
        return False
    linear = any(
        above and factor.operation in ("x", "column", "+", "-") for factor, above in varying
    )
    return linear or not all(sides)


def _factors(expression: Expression, above: bool) -> Iterator[tuple[Expression, bool]]:
    """Without signs or fixed powers, each with whether it is above the line."""
    operation, operands, _ = expression
    if operation in ("*", "/"):
        yield from _factors(operands[0], above)
        yield from _factors(operands[1], above == (operation == "*"))
    elif operation == "negate" or (operation == "^" and operands[1].operation == "number"):
        yield from _factors(operands[0], above)
    else:
        yield expression, above
