"""Making a derived table again when its sources have changed, with what the user did to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regress_gui.errors import InputError
from regress_gui.project.carrying import carried
from regress_gui.project.derived.averaging import averaged
from regress_gui.project.derived.made import (
    Derivation,
    Input,
    Made,
    Role,
    emptied,
    exclusions,
    hollow,
)
from regress_gui.project.derived.results import analysed
from regress_gui.project.derived.stacking import stacked_columns, stacked_sets
from regress_gui.project.rules import Analysed, Averaged, Rule, StackedColumns
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids, locate, row_set, without
from regress_gui.table.table import Table


def make(rule: Rule, sources: Sequence[Input]) -> Made:
    for source in sources:
        if source.table.problem:
            raise InputError(source.table.problem)
    if isinstance(rule, Analysed):
        return analysed(rule, sources[0])
    if isinstance(rule, StackedColumns):
        return stacked_columns(rule, sources[0])
    return averaged(rule, sources[0]) if isinstance(rule, Averaged) else stacked_sets(rule, sources)


def continued(old: Table, derivation: Derivation, made: Made) -> tuple[Table, Derivation]:
    """The made table, with the renames, columns and exclusions of the `hollow` one before it."""
    by_role = {role: old.by_id[column] for role, column in derivation.columns.items()}
    pairs = {c.id: by_role.pop(r) for c in made.table.columns if (r := made.role(c.id)) in by_role}
    by_id = {column.id: column for column in by_role.values()}
    pairs |= {key: by_id.pop(key) for key in (made.table.by_id.keys() - pairs) & by_id.keys()}
    by_heading, earlier = {c.heading: c for c in by_id.values()}, dict(derivation.lost)
    for column in made.table.columns:
        if column.id not in pairs and column.name in by_heading:
            pairs[column.id] = by_heading.pop(column.name)
        elif column.id not in pairs and made.role(column.id) in earlier:
            pairs[column.id] = earlier.pop(made.role(column.id))
    lost = {role: c for role, c in by_role.items() if by_heading.get(c.heading) is c}
    old = replace(old, columns=tuple(c for c in old.columns if c not in lost.values()))
    # Unlike a file, a source can say that a column has no unit after all.
    pairs = {k: replace(c, unit="") if c.loaded_unit is None else c for k, c in pairs.items()}
    order = derivation.excluded.values.argsort()
    rows, found = locate(derivation.excluded.values[order].astype(np.int64), made.keys)
    places = np.full(old.size, -1)
    places[derivation.excluded.rows[order][found]] = rows
    columns = {made.role(c.id): pairs.get(c.id, c).id for c in made.table.columns}
    own, inherited = exclusions(old), _inherited(made, columns)
    for key in own.keys() & inherited.keys():
        inherited[key] = without(inherited[key], row_set(places[own[key]]))
    derivation = Derivation(columns, inherited, lost=earlier | lost)
    return carried(old, made.table, pairs, places), derivation


def _inherited(made: Made, columns: Mapping[Role, int]) -> dict[int, Ids]:
    """Its exclusions, by the ids that its columns have in their roles."""
    ids = {c.id: columns.get(made.role(c.id), c.id) for c in made.table.columns}
    return {ids.get(key, key): rows for key, rows in exclusions(made.table).items()}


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
        table = emptied(table, exclusions(table))
    return hollow(table, Derivation(columns, _inherited(made, columns)), made.keys)
