"""Making a derived table again when its sources have changed, with what the user did to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.errors import InputError
from regress_gui.project.carrying import carried
from regress_gui.project.derived.averaging import averaged
from regress_gui.project.derived.made import Derivation, Input, Made, hollow
from regress_gui.project.derived.stacking import stacked_columns, stacked_sets
from regress_gui.project.rules import Averaged, Rule, StackedColumns
from regress_gui.table.column import Column
from regress_gui.table.rows import locate, without
from regress_gui.table.table import Table


def make(rule: Rule, sources: Sequence[Input]) -> Made:
    for source in sources:
        if source.table.problem:
            raise InputError(source.table.problem)
    if isinstance(rule, StackedColumns):
        return stacked_columns(rule, sources[0])
    return averaged(rule, sources[0]) if isinstance(rule, Averaged) else stacked_sets(rule, sources)


def continued(old: Table, derivation: Derivation, made: Made) -> tuple[Table, Derivation]:
    """The made table, with the renames, columns and exclusions of the `hollow` one before it."""
    by_role = {role: old.by_id[column] for role, column in derivation.columns.items()}
    pairs = {c.id: by_role.pop(r) for c in made.table.columns if (r := made.role(c.id)) in by_role}
    by_heading = {column.heading: column for column in by_role.values()}
    for column in made.table.columns:
        if column.id not in pairs and column.name in by_heading:
            pairs[column.id] = by_heading.pop(column.name)
    lost = {column.id for column in by_heading.values()}
    old = replace(old, columns=tuple(column for column in old.columns if column.id not in lost))
    # Unlike a file, a source can say that a column has no unit after all.
    pairs = {k: replace(c, unit="") if c.loaded_unit is None else c for k, c in pairs.items()}
    order = derivation.excluded.values.argsort()
    rows, found = locate(derivation.excluded.values[order].astype(np.int64), made.keys)
    places = np.full(old.size, -1)
    places[derivation.excluded.rows[order][found]] = rows
    columns = {made.role(c.id): pairs.get(c.id, c).id for c in made.table.columns}
    inherited = without(made.table.excluded, rows)
    return carried(old, made.table, pairs, places), Derivation(columns, inherited)


def resumed(table: Table, made: Made) -> tuple[Table, Derivation]:
    """The `hollow` form of a table that was saved as `made` gives it, but for the user's part."""
    by_heading: dict[tuple[str, bool], Column] = {
        (column.heading, bool(column.formula)): column for column in reversed(table.columns)
    }
    columns = {
        made.role(column.id): before.id
        for column in made.table.columns
        if (before := by_heading.get((column.name, bool(column.formula))))
    }
    # Whatever else is not computed was made by the rule once, and goes.
    stale = (c.id for c in table.columns if not c.formula and c.id not in columns.values())
    columns |= {f"was {column}": column for column in stale}
    if table.size != made.table.size:
        table = table.including(table.excluded)
    return hollow(table, Derivation(columns, made.table.excluded), made.keys)
