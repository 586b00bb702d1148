"""Formulas as they are written on paper and in other programs, respelled in our own language.

Only what has one reading is changed. The rest is left for the parser to refuse, or is asked about.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator

from regress_gui.errors import FormulaError, Remedy, nearest
from regress_gui.formula.functions import FUNCTIONS
from regress_gui.formula.syntax import NAME, Node, backticked, parse, tokens

_QUOTED = re.compile(r"""(`(?:[^`]|``)*`|"[^"]*"|'[^']*')""")
_MODULE = r"\b(?:np|numpy|math|Math|scipy\.special|special|sp|torch|jnp)\."
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (_MODULE + r"log\b|\bLog(?=\[)", "ln"),
        (_MODULE, ""),
        (r"\\(?:left|right)\b|\\[,;!]", ""),
        (r"\\(?:cdot|times)\b", "*"),
        (r"_\{(?:\\(?:mathrm|text|rm) ?)?\{?(\w+)\}?\}", r"_\1"),
        (r"(?<=[^\W\d_])(?=\\(?!d?frac)[a-zA-Z])", " "),
        (r"\\(?!d?frac)([a-zA-Z]+)", r"\1"),
        ("∞", "_inf"),
        (r"\b(sin|cos|tan)h?(²|\^2) ?(\([^()]*\))", lambda m: m[0].replace(m[2], "", 1) + "^2"),
        (r"([½¼¾⅓⅔]) ?", lambda m: f"({unicodedata.normalize('NFKD', m[1])})".replace("⁄", "/")),
        (r"\bPI\(\)|\bM_PI\b", "pi"),
        (r"(?<=[\w)\] ])\.(?=[*/^])", ""),
        (r"~|:=", "="),
        ("√", " sqrt "),
    )
]


class Doubt(FormulaError):
    """A formula with two readings. `text` is the likelier one."""

    def __init__(self, question: str, text: str, place: Node) -> None:
        super().__init__(question, place.start, place.end)
        self.remedy = Remedy(f"Use {text.strip():.60}", {"equation": text.strip()})


def respelled(text: str, is_column: Callable[[str], object]) -> str:
    """With the other dialects' marks and brackets as ours, and with every product written."""
    parts = _QUOTED.split(text.strip().strip("$;").removeprefix("="))
    if text.lstrip().startswith("="):  # A spreadsheet's logarithm is decimal.
        parts[::2] = [
            re.sub(r"(?i)\blog(?=\((?:[^,()]|\([^()]*\))*\))", "log10", part) for part in parts[::2]
        ]
    if re.search(r"\b(?:Sin|Cos|Exp|Sqrt)\[", text):
        parts[::2] = [re.sub(r"\bPi\b", "pi", part) for part in parts[::2]]
    for pattern, replacement in _RESPELLINGS:
        parts[::2] = [pattern.sub(replacement, part) for part in parts[::2]]
    text = _with_parentheses("".join(parts), is_column)
    text = _with_products(_with_backticks(text, is_column), is_column)
    return _with_powers(text.strip())


def edited(text: str, changes: list[tuple[int, int, str]]) -> str:
    """With each span replaced. They do not overlap."""
    for start, end, new in sorted(changes, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _with_parentheses(text: str, is_column: Callable[[str], object]) -> str:
    """In place of braces, and of square brackets that hold no list."""
    words, changes = list(tokens(text)), []
    opened: list[tuple[int, bool]] = []
    fractions: set[int] = set()
    for place, word in enumerate(words):
        if word.kind not in ("symbol", "stray"):
            continue
        if word.word in ("(", "[", "{"):
            opened.append((place, False))
        elif word.word == "," and opened:
            opened[-1] = opened[-1][0], True
        elif word.word in (")", "]", "}") and opened:
            first, has_comma = opened.pop()
            start, before = words[first], words[first - 1]
            calls = first and before.kind == "name" and before.word.lower() in FUNCTIONS
            if start.word == "[" and is_column(text[start.start : word.end]):
                changes += [(start.start, start.start, "`"), (word.end, word.end, "`")]
            elif first > 1 and before.word in ("frac", "dfrac"):
                fractions.add(place + 1)
                changes += [(words[first - 2].start, start.end, "(("), (word.start, word.end, ")/")]
            elif start.word + word.word in ("[]", "{}") and (calls or not has_comma):
                closing = "))" if first in fractions else ")"
                changes += [(start.start, start.end, "("), (word.start, word.end, closing)]
    return edited(text, changes)


def _with_backticks(text: str, is_column: Callable[[str], object]) -> str:
    """Around a column's name that has spaces, or its unit in brackets."""
    words, changes, place = list(tokens(text)), [], 0
    while place < len(words):
        first, last = words[place], place
        for end in range(place + 1, min(place + 8, len(words))) if first.kind == "name" else ():
            spelled = text[first.start : words[end].end]
            if words[place + 1].word not in "+-*/^" and " " in spelled and is_column(spelled):
                last = end
        if last > place:
            span = first.start, words[last].end
            changes.append((*span, backticked(text[slice(*span)])))
        place = last + 1
    return edited(text, changes)


def _is_function(word: Node) -> bool:
    name = re.sub("^arc", "a", word.word.lower())
    return word.kind == "name" and name in (*FUNCTIONS, "log", "pow", "power") and name != "gamma"


def _with_products(text: str, is_column: Callable[[str], object]) -> str:
    """Between things side by side, as in k x and a(x − b). And sin x is sin(x)."""
    words, changes = list(tokens(text)), []
    equals = next(
        (k for k, word in enumerate(words) if (word.kind, word.word) == ("symbol", "=")), 0
    )
    start = equals if sum((w.word == "(") - (w.word == ")") for w in words[:equals]) == 0 else 0
    for place in range(1, len(words)):
        left, right = words[place - 1], words[place]
        if place <= start and not _is_function(left):  # In f(x) =, f is no factor.
            continue
        opens = (right.kind, right.word) == ("symbol", "(")
        if left.kind not in ("name", "quoted") or not (opens or right.kind in ("name", "quoted")):
            continue
        following = words[place + 1].word if place + 1 < len(words) else "+"
        if _is_function(left):
            if not opens and following in ("+", "-", ")", "="):
                changes += [(left.end, right.start, "("), (right.end, right.end, ")")]
            elif not opens and following in ("*", "/"):
                rest = re.match(r"[\w.*/]+", text[right.start :])
                end = right.start + rest.end() if rest else right.end
                likely = edited(text, [(left.end, right.start, "("), (end, end, ")")])
                raise Doubt(f"It is not plain how much {left.word} takes in.", likely, left)
        elif not opens or _multiplies(left, is_column):
            if place > 1 and words[place - 2].word == "/" and not opens and following != "(":
                both = f"({text[left.start : left.end]}*{text[right.start : right.end]})"
                likely = edited(text, [(left.start, right.end, both)])
                raise Doubt("A product right after / can be read in two ways.", likely, right)
            changes.append((left.end, right.start, "*"))
    return edited(text, changes)


def _multiplies(word: Node, is_column: Callable[[str], object]) -> bool:
    """Whether a name before a parenthesis is a factor, and no misspelt function."""
    if word.kind == "quoted" or is_column(word.word):
        return True
    short = re.fullmatch(rf"(?={NAME})(?:.(?:\d*|_\w+)|[A-Z]\w{{1,3}}|pi)", word.word)
    return bool(short) and (len(word.word) < 3 or not nearest(word.word, FUNCTIONS))


def nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from nodes(child)


def _with_powers(text: str) -> str:
    """POWER(a, b) as (a)^(b)."""
    while "pow" in text.lower():
        calls = (n for n in nodes(parse(text)) if n.kind == "call" and len(n.children) == 2)
        if not (call := next((n for n in calls if n.word.lower() in ("pow", "power")), None)):
            break
        base, exponent = (text[child.start : child.end] for child in call.children)
        text = edited(text, [(call.start, call.end, f"(({base})^({exponent}))")])
    return text
