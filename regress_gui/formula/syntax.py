"""Formula text to a syntax tree in which every node knows its place in the text.

Nothing here or downstream hands text to Python's own compiler.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from regress_gui import limits
from regress_gui.errors import FormulaError

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
NAME = rf"[^\W\d{SUPERSCRIPTS}][^\W{SUPERSCRIPTS}]*"
KEYWORDS = ("and", "or", "not")
COMPARISONS = ("<", "<=", ">", ">=", "==", "=", "!=")
POWER, SIGN, PRODUCT, SUM, COMPARISON, NOT = 8, 7, 6, 5, 4, 3
PRECEDENCE = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(COMPARISONS, COMPARISON),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/%", PRODUCT),
    "^": POWER,
}

_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    | (?P<name>{NAME})
    | (?P<quoted>`(?:[^`]|``)*`)
    | (?P<text>"(?:[^"]|"")*" | '[^']*' | “[^”]*”)
    | (?P<superscript>⁻?[{SUPERSCRIPTS[:-1]}]+)
    | (?P<symbol>\*\*|<>|[<>=!]=|[-+*/%^<>=(),\[\]−–×·⋅÷≤≥≠])
    | (?P<stray>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "÷": "/"}
_SPELLINGS |= dict.fromkeys("−–", "-") | dict.fromkeys("×·⋅", "*")
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS + "−", "0123456789--")


@dataclass(frozen=True)
class Node:
    """A token, or a tree of them."""

    kind: str
    """number, name, quoted (a name in backticks), text, call, operator or list."""
    word: str
    start: int
    end: int
    children: tuple[Node, ...] = ()
    depth: int = 0

    def error(self, message: str) -> FormulaError:
        return FormulaError(message, self.start, self.end)


def tokens(text: str) -> Iterator[Node]:
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match.group()
        if kind in ("quoted", "text"):
            word = word[1:-1].replace(word[0] * 2, word[0])
        elif kind in ("number", "superscript"):
            word = word.translate(_PLAIN_DIGITS)
        elif kind == "symbol" or word in KEYWORDS:
            kind, word = "symbol", _SPELLINGS.get(word, word)
        yield Node(kind, word, *match.span())


@lru_cache(maxsize=256)
def parse_list(text: str) -> tuple[Node, ...]:
    """Formulas separated by commas."""
    if len(text) > limits.FORMULA_CHARACTERS:
        raise FormulaError(f"A formula may have {limits.FORMULA_CHARACTERS:,} characters at most.")
    return _Parser(text).items("")


def parse(text: str) -> Node:
    nodes = parse_list(text)
    if not nodes:
        raise FormulaError("The formula is empty.")
    if len(nodes) > 1:
        raise nodes[1].error("One formula is wanted here, not a list.")
    return nodes[0]


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    if re.fullmatch(NAME, name) and name not in ("x", "y", *KEYWORDS):
        return name
    return backticked(name)


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class _Parser:
    """Precedence climbing."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*tokens(text), Node("symbol", "", len(text), len(text))]
        self._index = 0
        self._nesting = 0

    @property
    def _next(self) -> Node:
        return self._tokens[self._index]

    @property
    def _last(self) -> Node:
        return self._tokens[self._index - 1]

    def _at(self, *symbols: str) -> bool:
        return self._next.kind == "symbol" and self._next.word in symbols

    def _take(self) -> Node:
        self._index += 1
        return self._last

    def items(self, closer: str) -> tuple[Node, ...]:
        """Formulas up to `closer`, which is consumed. The empty closer is the end of the text."""
        nodes = []
        while not self._at(closer):
            nodes.append(self._expression(0))
            if not self._at(","):
                break
            if not closer:
                self._query_decimal_comma()
            self._take()
        self._close(closer)
        return tuple(nodes)

    def _close(self, closer: str) -> None:
        if not self._at(closer):
            self._query_decimal_comma()
            raise self._unexpected(f"A “{closer}” is missing.")
        self._take()

    def _query_decimal_comma(self) -> None:
        if self._at(","):
            before, after = self._last, self._tokens[self._index + 1]
            if before.kind == after.kind == "number" and after.start == before.end + 1:
                raise FormulaError(
                    f"Is {before.word},{after.word} one number? Write {before.word}.{after.word} "
                    "if so, or put a space after the comma.",
                    before.start,
                    after.end,
                )

    def _unexpected(self, at_end: str) -> FormulaError:
        token = self._next
        found = self._text[token.start : token.end]
        if not found:
            return self._last.error(at_end)
        if token.kind == "stray" and found in "`\"'“":
            return token.error(f"This {found} is never closed.")
        if token.kind in ("name", "number") and self._last.kind == "name":
            return FormulaError(
                f"Put * between {self._last.word} and {found}, or backticks around a name "
                f"with spaces: `{self._last.word} {found}`.",
                self._last.start,
                token.end,
            )
        return token.error(f"“{found}” does not belong here.")

    def _tree(self, kind: str, word: str, start: int, *children: Node) -> Node:
        depth = 1 + max((child.depth for child in children), default=0)
        self._check_depth(depth)
        return Node(kind, word, start, self._last.end, children, depth)

    def _check_depth(self, depth: int) -> None:
        if depth > limits.FORMULA_DEPTH:
            raise self._last.error(f"A formula may be {limits.FORMULA_DEPTH} steps deep at most.")

    def _expression(self, tighter_than: int) -> Node:
        self._nesting += 1
        self._check_depth(self._nesting)
        start = self._next.start
        left = self._operand()
        previous, compared = "", None
        while True:
            implied = self._implies_product()
            word = "*" if implied else self._next.word if self._next.kind == "symbol" else ""
            precedence = PRECEDENCE.get(word, 0)
            if precedence <= tighter_than:
                break
            if not implied:
                self._take()
            elif previous in ("/", "%", "^"):
                raise self._next.error(
                    f"A product right after {previous} can be read in two ways. Add parentheses."
                )
            right = self._expression(SIGN - 1 if word == "^" else precedence)
            if precedence == COMPARISON and compared:  # 1 < x < 5
                second = self._tree("operator", word, compared.start, compared, right)
                left = self._tree("operator", "and", start, left, second)
            else:
                left = self._tree("operator", word, start, left, right)
            # (1/2)x and x^(2)y are plain; 1/2x and e^2x are not.
            previous = word if self._last.kind == "number" or word != "^" else ""
            compared = right if precedence == COMPARISON else None
        self._nesting -= 1
        return left

    def _implies_product(self) -> bool:
        last = self._last
        ends = last.kind in ("number", "superscript") or (last.kind, last.word) == ("symbol", ")")
        return ends and (self._next.kind in ("name", "quoted") or self._at("("))

    def _operand(self) -> Node:
        token = self._next
        if self._at("-", "+", "not"):
            self._take()
            operand = self._expression(NOT if token.word == "not" else SIGN)
            if token.word == "+":
                return operand
            word = "negate" if token.word == "-" else "not"
            return self._tree("operator", word, token.start, operand)
        if self._at("("):
            self._take()
            node = self._expression(0)
            self._close(")")
        elif self._at("["):
            self._take()
            node = self._tree("list", "", token.start, *self.items("]"))
        elif token.kind in ("number", "name", "quoted", "text"):
            node = self._take()
            if token.kind == "name" and self._at("("):
                self._take()
                node = self._tree("call", token.word, token.start, *self.items(")"))
        else:
            raise self._unexpected("The formula stops too soon.")
        if self._next.kind == "superscript":
            raised = self._take()
            exponent = Node("number", raised.word, raised.start, raised.end)
            node = self._tree("operator", "^", token.start, node, exponent)
        return node
