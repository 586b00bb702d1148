"""The equation and the tables in LaTeX. They need the packages amsmath and booktabs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from regress_gui.export.code.language import Language, calls
from regress_gui.export.outline import Block, Number, result_blocks
from regress_gui.export.record import Record, one_line
from regress_gui.fitting.advice import advice
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.equation import Equation, Piece
from regress_gui.fitting.result import Result
from regress_gui.formula.expression import (
    ONE,
    PI,
    ROW,
    Expression,
    column,
    number,
    number_text,
    write,
)
from regress_gui.formula.functions import FUNCTIONS
from regress_gui.formula.notation import compact
from regress_gui.formula.syntax import PRODUCT, SUPERSCRIPTS

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_SYMBOLS = {
    **{
        unicodedata.lookup(
            f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER "
            + name.upper().replace("LAMBDA", "LAMDA")
        ): "\\" + name
        for name in _GREEK.split()
    },
    **{raised: f"^{{{plain}}}" for raised, plain in zip(SUPERSCRIPTS, "0123456789-", strict=True)},
    **{chr(ord("₀") + digit): f"_{digit}" for digit in range(10)},
    "µ": r"\mu",
    "\u2126": r"\Omega",
    "°": r"^\circ",
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "·": r"\cdot",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "√": r"\surd",
    "∞": r"\infty",
    **{sign: sign for sign in "<>|"},
}
_ESCAPES = str.maketrans(
    {sign: rf"\ensuremath{{{code}}}" for sign, code in _SYMBOLS.items()}
    | {sign: "\\" + sign for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*`"}  # After \\ or \toprule, [ and * would be options.
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {'"': "''", "–": "--"}
)
_OPERATORS = "sin cos tan sinh cosh tanh exp ln"
_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
_SIGNS |= {"and": r"\land", "or": r"\lor"}
_WIDTH = 64
"""About how many characters of mathematics fill a line."""
_ROWS_OF_A_PAGE = 36


def escaped(text: str) -> str:
    return one_line(text).translate(_ESCAPES)


def _number(text: str) -> str:
    return compact(text, r"{} \times 10^{{{}}}").replace("inf", r"\infty")


def _name(name: str) -> str:
    if name in _GREEK.split():
        return rf"{{\{name}}}"
    return name if re.fullmatch("[A-Za-z]", name) else rf"\text{{{escaped(name)}}}"


def _called(name: str, arguments: int = 1) -> str:
    return rf"{name}\left({', '.join(f'{{{place}}}' for place in range(arguments))}\right)"


LATEX = Language(
    "LaTeX",
    {
        **{
            name: _called(rf"\operatorname{{{{{escaped(name)}}}}}", function.arguments)
            for name, function in FUNCTIONS.items()
        },
        **{name: _called(rf"\{name}") for name in _OPERATORS.split()},
        **{name: rf"\left[{{0}} {sign} {{1}}\right]" for name, sign in _SIGNS.items()},
        **calls("not", lambda _: r"\lnot"),
        "*": r"\,",
        "/": r"\frac{{{0}}}{{{1}}}",
        "^": "{a}^{{{1}}}",
        "%": r"\left({a} \bmod {b}\right)",
        "sqrt": r"\sqrt{{{0}}}",
        "abs": r"\left|{0}\right|",
        "log10": _called(r"\log_{{10}}"),
        "matches": "[{0} = {1}]",
        "list": "[{}]",
    },
    number=lambda value: _number(number_text(value)),
    text=lambda text: rf"\text{{{escaped(text)}}}",
    group=r"\left({}\right)",
)


def _mathematics(expression: Expression, result: Result, at_least: int = 0) -> str:
    spelled: dict[Expression, str] = {PI: r"\pi", ROW: _name("row")}
    for part in expression.walk():
        if part.operation in ("column", "matches"):
            name = part.columns()[0]
            spelled[column(name)] = _name(name)
        elif part.aggregate:
            spelled[part] = rf"\text{{{escaped(write(part))}}}"
        elif part.operation in ("parameter", "constant"):
            spelled[part] = _name(part.value if part.operation == "parameter" else part.value[0])
    for term in result.problem.basis.listed:
        if (symbol := term.function.symbol) and term.expression == expression:
            assert term.function.variable
            inside = _mathematics(term.function.variable, result)
            return rf"{symbol[0]}_{{{symbol[1:]}}}\left({inside}\right)"
    return _dotted(_with_fractions_grouped(expression, spelled, at_least))


def _dotted(product: str) -> str:
    """Side by side, a factor that starts with a digit would run into the one before."""
    return re.sub(r"\\,(?=(\\text\{)?[0-9-])", r" \\cdot ", product)


def _with_fractions_grouped(
    expression: Expression, spelled: dict[Expression, str], at_least: int
) -> str:
    """A fraction is one word to the printer, yet as the base of a power it needs parentheses."""
    for part in reversed(list(expression.walk())):
        if part.operation == "^":
            base, exponent = part.operands
            if (text := LATEX.write(base, spelled)).startswith(r"\frac"):
                spelled[part] = (
                    f"{{{LATEX.group.format(text)}^{{{LATEX.write(exponent, spelled)}}}}}"
                )
    return LATEX.write(expression, spelled, at_least)


def _as_shown(piece: Piece, result: Result) -> Expression:
    """Parameters inside a function are rounded only in its short text."""
    problem = result.problem
    if isinstance(result, Curves) or not problem.shaped:
        return piece.expression
    if any(t.expression == piece.expression for t in problem.basis.terms):
        return piece.expression
    return problem.axes.names(result.table).formula(piece.short)


def _equation(result: Result, equation: Equation, name: str = "") -> str:
    axis = result.problem.axes.y
    left = _mathematics(axis.expression, result)
    lines = [rf"\ln\frac{{P({left})}}{{1 - P({left})}} &=" if equation.logistic else f"{left} &="]
    if name:
        lines[0] = rf"\text{{{escaped(name)}:}}\quad {lines[0]}"
    pieces = [piece for piece in equation.pieces if piece.digits]
    for piece in pieces:
        size = number(float(f"{abs(piece.coefficient):.{piece.digits}g}"))
        factors = [LATEX.write(size, {})] if size != ONE or piece.expression == ONE else []
        if piece.expression != ONE:
            function = _as_shown(piece, result)
            factors.append(_mathematics(function, result, PRODUCT))
        sign = " - " if piece.coefficient < 0 else " " if piece is pieces[0] else " + "
        addend = sign + _dotted(r"\,".join(factors))
        if (
            piece is not pieces[0]
            and len(re.sub(r"\\[a-z]+|[{}^ ]", "", lines[-1] + addend)) > _WIDTH
        ):
            lines.append(r"&\quad")
        lines[-1] += addend
    return (
        "\\begin{align*}\n  "
        + " \\\\\n  ".join(lines)
        + ("" if pieces else " 0")
        + "\n\\end{align*}"
    )


class _Set(str):
    """Already in LaTeX."""


def _cell(text: str) -> str:
    if isinstance(text, Number) and " to " in text:
        return " to ".join(_cell(Number(end)) for end in text.split(" to "))
    if isinstance(text, Number) and text != "–":
        return "${}$".format(text.replace("∞", r"\infty") if "∞" in text else _number(text))
    return text if isinstance(text, _Set) else escaped(text)


def _tabular(block: Block) -> list[str]:
    def line(cells: list[str]) -> str:
        return "    " + " & ".join(cells) + r" \\"

    headings = [line(list(map(escaped, block.headings))), r"    \midrule"]
    return [
        rf"  \begin{{tabular}}{{{''.join('r' if right else 'l' for right in block.numeric())}}}",
        r"    \toprule",
        *(headings if block.headings else []),
        *(line(list(map(_cell, row))) for row in block.rows),
        r"    \bottomrule",
        r"  \end{tabular}",
    ]


def _with_terms_set(block: Block, result: Result) -> Block:
    listed = () if result.fit.model.equation else result.problem.basis.terms
    terms = {term.label: term.expression for term in listed}
    names = (
        f"${_mathematics(terms[name], result) if name in terms else _name(name)}$"
        for name in result.terms
    )
    rows = [[_Set(name), *row[1:]] for name, row in zip(names, block.rows, strict=True)]
    return replace(block, rows=rows)


def _parts(block: Block) -> Iterator[Block]:
    """The table of curves in pieces that fit a page. Each has their names."""
    if block.title != "Curves":
        yield block
        return
    width = len(block.headings)
    for left, top in product(range(1, width, 4), range(0, len(block.rows), _ROWS_OF_A_PAGE)):
        headings, *rows = (
            [row[0], *row[left : left + 4]]
            for row in (block.headings, *block.rows[top : top + _ROWS_OF_A_PAGE])
        )
        yield replace(block, headings=headings, rows=rows)


def _pages(blocks: Iterable[Block]) -> list[list[Block]]:
    """A table cannot run over the end of a page, and those of curves may be long."""
    pages: list[list[Block]] = [[]]
    for block in blocks:
        rows = sum(len(one.rows) + 3 for one in (*pages[-1], block))
        if rows > _ROWS_OF_A_PAGE + 3 and any(one.title == "Curves" for one in pages[-1]):
            pages.append([])
        pages[-1].append(block)
    return pages


def _table(blocks: Iterable[Block], *caption: str) -> list[str]:
    tables = "\n\n  \\medskip\n".join("\n".join(_tabular(block)) for block in blocks)
    return [r"\begin{table}[htbp]", r"  \centering\small", *caption, tables, r"\end{table}"]


def as_latex(record: Record) -> str:
    result = record.result
    blocks = [
        _with_terms_set(block, result) if block.title == "Coefficients" else block
        for block in result_blocks(record)
    ]
    equations = [_equation(one, one.equation, name) for name, one in record.named.items()]
    if record.curves and not equations:
        equations = [_equation(result, record.curves.general)]
    # Advice is for whoever fits, and not for the reader of the paper.
    asides = [note for note in advice(result) if note not in record.cautions]
    notes = [*record.notes, *(note for block in blocks for note in block.notes)]
    caption = [f"Fit of ${_mathematics(result.problem.axes.y.expression, result)}$."]
    caption += [escaped(note) for note in notes if note not in asides]
    parts = (part for block in blocks if block.rows for part in _parts(block))
    first, *further = _pages(parts)
    lines = [
        r"% Needs \usepackage{amsmath, booktabs}",
        *(f"% {one_line(line)}" for line in (f"Data: {record.source.name}", *asides)),
        *equations,
        "",
        *_table(first, rf"  \caption{{{' '.join(caption)}}}"),
        *(line for page in further for line in ("", r"\clearpage", *_table(page))),
    ]
    return "\n".join(lines) + "\n"
