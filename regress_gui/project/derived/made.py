"""What a rule is given, what it gives, and what is remembered of that."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from regress_gui.errors import counted
from regress_gui.project.rules import Rule
from regress_gui.table.column import Layer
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

    def role(self, column: int) -> Role:
        return self.roles.get(column, column)


@dataclass(frozen=True, eq=False)
class Derivation:
    """How a derived table was last made. It is not saved."""

    columns: Mapping[Role, int]
    """The ids of the columns that the rule made. The others are the user's."""
    inherited: Ids = field(default_factory=lambda: NO_ROWS)
    """The rows that are excluded only because they are so in a source."""
    excluded: Layer = field(default_factory=Layer)
    """While the table is `hollow`: the keys of the rows that the user excluded."""
    headings: object = None
    """Of the sources."""
    tables: tuple[Table, ...] = ()
    """Of the sources. Empty while it waits to be made again."""


def hollow(table: Table, derivation: Derivation, keys: Ids) -> tuple[Table, Derivation]:
    """With nothing but what the user did to it, which is all that it takes to make it again."""
    own = without(table.excluded, derivation.inherited)
    columns = tuple(column.without_cells() for column in table.columns)
    table = replace(table.including(derivation.inherited), columns=columns, added=NO_ROWS)
    excluded = Layer(own, keys[own].astype(float))
    return table, Derivation(derivation.columns, NO_ROWS, excluded, derivation.headings)
