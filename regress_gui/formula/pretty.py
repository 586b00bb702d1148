"""Formulas as people print them."""

from __future__ import annotations

from regress_gui.formula.syntax import tokens
from regress_gui.table.units import RAISED


def pretty(formula: str) -> str:
    """A formula as it is printed."""
    words, text, end = list(tokens(formula)), "", 0
    for index, token in enumerate(words):
        gap, source = formula[end : token.start], formula[token.start : token.end]
        following = words[index + 1].word if index + 1 < len(words) else ""
        if token.kind == "symbol":
            source = {"*": "·", "-": "−", "**": "^"}.get(source, source)
        elif (token.kind, source) == ("name", "pi"):
            source = "π"
            if text[-2:-1].isdigit() and text.endswith("·") and words[index - 3].word not in "/^%":
                text = text[:-1]
        elif (
            token.kind == "number" and source.isdigit() and text.endswith("^") and following != "^"
        ):
            text, gap, source = text[:-1], "", source.translate(RAISED)
        text, end = text + gap + source, token.end
    return text
