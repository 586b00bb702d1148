"""Values and names of coefficients as users type them into a field or an option."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from regress_gui.errors import InputError, counted
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import Node, parse, parse_list, quote, tokens
from regress_gui.models.basis_text import source
from regress_gui.table.clock import parse_time
from regress_gui.table.column import Column
from regress_gui.table.table import Table

SPOKEN = {"constant": "1", "intercept": "1", "slope": "x"}
"""Words for some terms."""


def number(text: str) -> float:
    """A number, with either decimal mark, or a formula of numbers."""
    try:
        return Names(Table((), 0)).constant(parse(text.replace(",", ".")))
    except InputError as error:
        raise InputError(f"“{text:.30}” is not a number.") from error


def entries(text: str, width: int = 1, spaced: bool = False) -> list[list[str]]:
    """Rows of `width` values. Where lines or semicolons part single values, a comma is a decimal
    mark; otherwise it parts them too. Values that are `spaced`, as times are, may hold spaces."""
    lines = [line.strip() for line in re.split(r"[;\r\n]", text) if line.strip()]
    decimal_commas = len(lines) > 1 and (width == 1 or "\t" in text)
    marks = "\t" + ("" if decimal_commas else ",") + ("" if spaced else " ")
    rows = [
        [cell.strip() for cell in re.split(f"[{marks}]+", line) if cell.strip()] for line in lines
    ]
    if width == 1:
        return [[cell] for row in rows for cell in row]
    if wrong := [row for row in rows if len(row) != width]:
        raise InputError(
            f"“{', '.join(wrong[0]):.40}” should be {counted(width, 'value')}. Put ; between sets."
        )
    return rows


def table_of(text: str, like: Sequence[Column], source_table: Table) -> Table:
    """Typed values for these columns, as a table on which their formulas can be evaluated."""
    spaced = any(column.kind != "number" for column in like)
    rows = entries(text, len(like), spaced)
    columns = [_column(column, [row[place] for row in rows]) for place, column in enumerate(like)]
    return source_table.around(columns, len(rows))


def _column(like: Column, cells: list[str]) -> Column:
    if like.kind == "text":
        import polars as pl

        return Column(
            like.name, np.full(len(cells), np.nan), pl.Series(cells, dtype=pl.String), "text"
        )
    if like.kind == "number":
        return Column(like.name, np.array([number(cell) for cell in cells]))
    times = [parse_time(cell, like.origin) for cell in cells]
    if None in times:
        raise InputError(
            f"“{cells[times.index(None)]:.30}” is not a time such as 2024-03-31 14:05."
        )
    return Column(like.name, np.array(times, float), kind="time", origin=like.origin)


def coefficient_names(labels: Sequence[str]) -> dict[str, int]:
    """Each coefficient goes by its label, and by b0, b1, … or β0, β1, … in order."""
    numbered = {f"{letter}{index}": index for index in range(len(labels)) for letter in "bβ"}
    spoken = {word: labels.index(label) for word, label in SPOKEN.items() if label in labels}
    return numbered | spoken | {label: index for index, label in enumerate(labels)}


def by_term(text: str, labels: Sequence[str]) -> str:
    """With b0, b1, … replaced by their terms, which keep their meaning if the basis changes."""
    words = {label: word for word, label in SPOKEN.items()}
    for token in reversed(list(tokens(text))):
        if (
            token.kind == "name"
            and re.fullmatch(r"[bβ]\d+", token.word)
            and token.word not in labels
            and int(token.word[1:]) < len(labels)
        ):
            label = labels[int(token.word[1:])]
            text = text[: token.start] + words.get(label, quote(label)) + text[token.end :]
    return text


def assignments(text: str) -> list[tuple[str, Node]]:
    """'a = 1, x^2 = 0' as names and values. A part with no = has an empty name."""
    pairs = []
    for node in parse_list(text):
        if (node.kind, node.word) == ("operator", "="):
            left, right = node.children
            pairs.append((left.word if left.kind == "quoted" else source(text, left), right))
        else:
            pairs.append(("", node))
    return pairs
