"""What a rule is given, what it gives, and what is remembered of that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from regress_gui.errors import counted
from regress_gui.fitting.fit import Fit
from regress_gui.project.rules import Rule
from regress_gui.table.column import NO_COLUMN, Column, Layer
from regress_gui.table.rows import NO_ROWS, Ids, without
from regress_gui.table.table import Table

KEYS = 2**53
"""Keys of rows lie below this, so that a float holds them."""
Role = int | str
"""What a made column is: the id of the column that it comes from, or a word such as "count"."""


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    table: Table
    keys: Ids
    """For each row, a number by which it is known however often the table is read or made."""
    fit: Fit | None = None
    """The one that the rule follows, if it follows any."""

    def deletions(self) -> Iterator[str]:
        if deleted := len(without(self.table.deleted, self.table.added)):
            yield f"{counted(deleted, 'measured row')} deleted in {self.name}."


@dataclass(frozen=True, eq=False)
class Made:
    rule: Rule
    """Brought up to date with its sources."""
    table: Table
    keys: Ids
    roles: Mapping[int, Role]
    """By id, of the columns that come from no one column of a source."""
    notes: tuple[str, ...]
    fitted: object = None
    """The result that it was made of."""

    def role(self, column: int) -> Role:
        return self.roles.get(column, column)


@dataclass(frozen=True, eq=False)
class Derivation:
    """How a derived table was last made. It is not saved."""

    columns: Mapping[Role, int]
    """The ids of the columns that the rule made. The others are the user's."""
    inherited: Mapping[int, Ids] = field(default_factory=dict)
    """The rows that are excluded only because they are so in a source, as in `exclusions`."""
    excluded: Layer = field(default_factory=Layer)
    """While the table is `hollow`: the keys of the rows in which the user excluded anything."""
    headings: object = None
    """Of the sources."""
    tables: tuple[Table, ...] = ()
    """Of the sources. Empty while it waits to be made again."""
    fit: Fit | None = None
    fitted: object = None
    """The fit that the rule follows, and its result, which stays known while this holds it."""
    lost: Mapping[Role, Column] = field(default_factory=dict)
    """Columns that the rule once made, without their cells. One that returns is the same again."""

    def is_of(self, tables: Sequence[Table], fit: Fit | None) -> bool:
        same_fit = not fit or bool(self.fit and self.fit.is_like(fit))
        return same_fit and self.tables == tuple(tables)


def exclusions(table: Table) -> dict[int, Ids]:
    """The rows of the excluded cells by their column's id, and whole rows under `NO_COLUMN`."""
    cells = {column.id: column.excluded for column in table.columns if len(column.excluded)}
    return {NO_COLUMN: table.excluded, **cells}


def emptied(table: Table, freed: Mapping[int, Ids]) -> Table:
    """Without its cells, and without these of its `exclusions`."""
    kept = (column.including(freed.get(column.id, NO_ROWS)) for column in table.columns)
    columns = (replace(c.without_cells(), excluded=c.excluded, reasons=c.reasons) for c in kept)
    return replace(table.including(freed.get(NO_COLUMN, NO_ROWS)), columns=tuple(columns))


def hollow(table: Table, derivation: Derivation, keys: Ids) -> tuple[Table, Derivation]:
    """With nothing but what the user did to it, which is all that it takes to make it again."""
    table = replace(emptied(table, derivation.inherited), added=NO_ROWS)
    own = table.any_excluded
    excluded = Layer(own, keys[own].astype(float))
    return table, replace(derivation, inherited={}, excluded=excluded, tables=(), fitted=None)
