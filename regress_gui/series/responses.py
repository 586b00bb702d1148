"""Which columns are fitted as y: a curve for each, or for each set of replicates."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from regress_gui.errors import InputError
from regress_gui.formula.expression import column, renamed
from regress_gui.formula.names import Names, sources
from regress_gui.formula.syntax import backticked, tokens
from regress_gui.series.axes import Axes, columns_in, guess
from regress_gui.series.series import Series
from regress_gui.table.column import Column
from regress_gui.table.table import Table

EVERY = "*"
_WITH_UNIT = re.compile(r"(.*[^\d\s]) (\([^()\d]+\)|\[[^\[\]\d]+\])")


@dataclass(frozen=True)
class Response:
    key: str
    """The heading that it came with, which no renaming changes."""
    name: str
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, columns: tuple[Column, ...]) -> Response:
        first = columns[0]
        key = first.over if columns[1:] else first.heading
        return cls(key, first.name if first.loaded_as or not columns[1:] else key, columns)


def spelled_out(table: Table, series: Series, taken: Collection[str]) -> Series:
    """With * replaced by every column of numbers that is neither x nor `taken`."""
    texts = [series.y, *series.more_y]
    if EVERY not in texts or EVERY in table:
        return series
    x = at_position(table, series.x) or guess(table)[0]
    reads = columns_in(table, x)
    seen, others = {*reads, *sources(table, *map(column, reads)), *taken}, []
    seen.update(one.name for text in texts if text in table for one in table.replicates(text))
    for one in table.columns:
        if one.kind == "number" and one.name not in seen and not one.holds_errors:
            seen.update(replicate.name for replicate in table.replicates(one.name))
            others.append(one.name)
    place = texts.index(EVERY)
    texts = [text for text in (*texts[:place], *others, *texts[place:]) if text != EVERY]
    if not texts:
        raise InputError("There is no other column of numbers for * to stand for.")
    return replace(series, x=x, y=texts[0], more_y=tuple(texts[1:]))


def at_position(table: Table, text: str) -> str:
    """The name of the column that `text` numbers, if it does that."""
    numbers = text not in table and text.isdecimal() and 1 <= int(text[:9]) <= len(table.columns)
    return table.names[int(text) - 1] if numbers else text


def _is_alone(table: Table, text: str) -> bool:
    """A position is one column, without its replicates. So is a name in parentheses."""
    if text in table:
        return False
    words = list(tokens(text))
    return text.isdecimal() or ([word.word for word in words[::2]] == ["(", ")"] and not words[3:])


def settled(table: Table, text: str, name: str) -> str:
    """What stays a y that is this column, whatever is added to the table."""
    alone = _is_alone(table, text) and name in table and table.replicates(name)[1:]
    return f"({backticked(name)})" if alone else name


def responses(names: Names, axes: Axes, series: Series) -> list[Response]:
    """Empty if y reads no column of its own."""
    table, first = names.table, axes.varied(names.table, series.more_y)
    if not first and not series.more_y:
        return []
    measured = [(first, series.y)]
    measured += [(_measured(names, axes, series, text), text) for text in series.more_y]
    found: list[Response] = []
    seen: set[str] = set()
    for name, text in measured:
        columns = (table[name],) if _is_alone(table, text) else table.replicates(name)
        columns = tuple(c for c in columns if c.name == name or c.name != axes.x.column)
        if again := seen.intersection(one.name for one in columns):
            raise InputError(f"The column {min(again)} is listed twice as y.")
        seen.update(one.name for one in columns)
        found.append(Response.of(columns))
    return _without_common_unit(found)


def _without_common_unit(found: list[Response]) -> list[Response]:
    """In 'midpoint_WT (%)', y's unit would pass for the parameter's. In '5 (µM)' it is not y's."""
    matches = [match for one in found if (match := _WITH_UNIT.fullmatch(one.name))]
    if len(found) < 2 or len(matches) < len(found) or len({match[2] for match in matches}) > 1:
        return found
    return [replace(one, name=match[1]) for one, match in zip(found, matches, strict=True)]


def _measured(names: Names, axes: Axes, series: Series, text: str) -> str:
    """The column of a further y, which has the first one's form."""
    first = axes.y
    if first.column and text in names.table and names.table[text].kind != "text":
        return text
    x = axes.x.column or axes.x.name
    other = Axes.of(names, replace(series, x=x, y=text), two_classes=bool(first.classes)).y
    if first.column and other.column:
        return other.column
    like, wanted = axes.varied(names.table, series.more_y), renamed(other.expression, {})
    for own in other.expression.columns() if like else ():
        if renamed(first.expression, {like: own}) == wanted:
            return own
    raise InputError(
        f"{first.name} and {other.name} differ in form. With several y, each must be a column, "
        "or the same formula of one. Add a computed column."
    )
