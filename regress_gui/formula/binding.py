"""Keeping a formula's meaning while the columns around it come, go and change their names.

A name is looked up once, when it is typed. From then on it stands for that column's id, and the
text is only respelled to follow.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from regress_gui.formula.names import is_built_in, operands_in
from regress_gui.formula.syntax import backticked, quote
from regress_gui.table.column import NO_COLUMN, Binding
from regress_gui.table.table import Table


@dataclass(frozen=True)
class Grammar:
    """What names mean in one kind of formula."""

    own: Collection[str] = ()
    """Bare words that go before any column, such as the chosen x."""
    lone_column: bool = False
    """Whether a column's name needs no backticks when it stands alone."""
    parameters: bool = False
    """Whether any other name is a parameter."""


def bound(
    text: str, before: Binding, table: Table, grammar: Grammar, reserved: Collection[str] = ()
) -> Binding:
    """`before` is from the last time, when the text or the table may have been another. Columns
    with one of the `reserved` names are put in backticks."""
    known = before.ids if text == before.text else dict.fromkeys(before.reserved, NO_COLUMN)
    if grammar.lone_column and (lone := _lone_column(text, known, table, grammar, reserved)):
        return lone
    ids, understood = {}, True
    for token in reversed(list(operands_in(text))):
        word, bare, spelled = token.word, token.kind == "name", text[token.start : token.end]
        if bare and word in grammar.own:
            continue
        column = known.get(spelled, _meaning(word, bare, table, grammar))
        if column in table.by_id:
            name = table.by_id[column].name
            if _meaning(word, bare, table, grammar) != column or (bare and word in reserved):
                shadowed = name in grammar.own or name in reserved
                # Backticks around a whole y pick one column from its replicates.
                picks = spelled == text and not bare and table.by_id[column].over
                spelled = backticked(name) if shadowed or picks else quote(name)
                text = text[: token.start] + spelled + text[token.end :]
        if column is not None:
            ids[spelled] = column
        understood &= column is not None
    if grammar.lone_column and understood:  # It stays a formula if a column is called "2*t".
        ids.setdefault(text, NO_COLUMN)
    return Binding(text, ids)


def _meaning(word: str, bare: bool, table: Table, grammar: Grammar) -> int | None:
    """None for a name that means nothing yet."""
    if word not in table and bare and is_built_in(word, table):
        return NO_COLUMN
    if name := table.find(word):
        return table[name].id
    return NO_COLUMN if bare and grammar.parameters else None


def _lone_column(
    text: str, known: Mapping[str, int], table: Table, grammar: Grammar, reserved: Collection[str]
) -> Binding | None:
    is_name = text in table and (table[text].kind == "text" or not _is_value(text, grammar))
    if (
        column := known.get(text, table[text].id if is_name and not known else NO_COLUMN)
    ) == NO_COLUMN:
        return None
    if column in table.by_id:
        text = table.by_id[column].name
        if text in reserved or _is_value(text, grammar):
            text = backticked(text)
    return Binding(text, {text: column})


def _is_value(text: str, grammar: Grammar) -> bool:
    """As an error, 5 is a value even if a column has that name. As an axis it is the column."""
    number = re.fullmatch(r"[\d.]+|[\d.e-]+ ?%", text)
    return bool(grammar.own) and (text in grammar.own or bool(number))


def gone(binding: Binding, table: Table) -> dict[int, str]:
    """The names of its columns that the table no longer has, by their ids."""
    return {
        column: word.strip("`")
        for word, column in binding.ids.items()
        if column != NO_COLUMN and column not in table.by_id
    }


def with_bound_columns(table: Table) -> Table:
    """With the formula of each computed column bound, and spelled with today's names."""
    for column in [column for column in table.columns if column.formula]:
        binding = bound(column.formula, column.binding, table, Grammar(), column.binding.reserved)
        if binding != column.binding:
            table = table.with_column(replace(column, formula=binding.text, binding=binding))
    return table
