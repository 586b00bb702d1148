"""Edits that make a new table of the old: stacking, and averaging replicates.

What was moved, added or excluded stays so, and no reshaping passes it off as measured.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.fitting.problem import Problem
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE
from regress_gui.formula.names import formula_of
from regress_gui.formula.syntax import backticked
from regress_gui.options import with_options
from regress_gui.project.edits.columns import free_name
from regress_gui.project.project import Edit, Project
from regress_gui.series.axes import columns_in
from regress_gui.table.column import Column, Layer
from regress_gui.table.rows import Floats, Ids, among, locate, row_set
from regress_gui.table.table import Table


def _joined(name: str, parts: Sequence[tuple[Column | None, Ids]]) -> Column:
    """Rows of several columns end to end. None stands for a column that a part lacks."""
    import polars as pl

    present = [column for column, _ in parts if column]
    first = present[0]
    if first.formula:
        return replace(first, name=name)
    for other in present:
        if other.kind != first.kind or (other.unit and first.unit and other.unit != first.unit):
            kinds = (f"{column.label}, a {column.kind}" for column in (first, other))
            raise InputError(
                f"{' and '.join(kinds)}, cannot be stacked: they differ in kind or unit."
            )
    values, texts, moved, start = [], [], Layer(), 0
    for part, rows in parts:
        column = part or Column(name)
        home, shift = replace(column, moved=Layer()), column.origin - first.origin
        values.append(home.values(rows) + shift if shift else home.values(rows))
        texts.append(home.texts(rows))
        places, cells = locate(column.moved.rows, rows)
        words = {
            start + int(p): column.moved.text[int(rows[p])]
            for p in places
            if int(rows[p]) in column.moved.text
        }
        moved = moved.under(Layer(start + places, column.moved.values[cells] + shift, words))
        start += len(rows)
    text = pl.concat(texts)
    has_text = text.null_count() < len(text)
    return Column(
        name,
        np.concatenate(values),
        text if has_text else None,
        first.kind,
        first.unit,
        first.origin,
        moved=moved,
        id=first.id,
    )


def _labels(name: str, labels: Sequence[str], counts: Sequence[int]) -> Column:
    import polars as pl

    text = pl.Series(labels).gather(np.repeat(np.arange(len(labels)), counts))
    return Column(name, np.broadcast_to(np.nan, len(text)), text, "text")


def _stacked(columns: list[Column], parts: Sequence[tuple[Table, Ids]]) -> Table:
    def flagged(kind: str) -> Ids:
        return np.flatnonzero(np.concatenate([among(getattr(t, kind), rows) for t, rows in parts]))

    table = Table.of(columns)
    clock = parts[0][0].clock or table.clock
    reasons: dict[int, str] = {}
    start = 0
    for part, rows in parts:
        places = locate(row_set(list(part.reasons)), rows)[0].tolist()
        reasons |= {start + place: part.reasons[int(rows[place])] for place in places}
        start += len(rows)
    return replace(
        table, excluded=flagged("excluded"), added=flagged("added"), reasons=reasons, clock=clock
    )


def _reshaped(project: Project, table: Table, **settings: Any) -> Project:
    project = project.changed(table=table, source=replace(project.source, reshaped=True))
    return project.with_fit(with_options(project.fit, **settings))


def _still_computable(columns: list[Column]) -> list[Column]:
    """Without the computed columns whose inputs are gone."""
    for column in columns:
        try:
            if column.formula:
                formula_of(Table(tuple(columns), 0), column)
        except InputError:
            return _still_computable([other for other in columns if other is not column])
    return columns


def stack_columns(names: Sequence[str]) -> Edit:
    """Replicate columns one under another, with a column that says which each row came from."""

    def apply(project: Project) -> Project:
        table = project.table
        if len(names) < 2:
            raise InputError("Choose at least two columns to stack.")
        if computed := [name for name in names if table[name].formula]:
            raise InputError(f"{computed[0]} is computed. Stack the columns it comes from.")
        rows = np.flatnonzero(table.present())
        limits.check_table(len(rows) * len(names), len(table.columns) - len(names) + 2)
        value, group = free_name(table, "value"), free_name(table, "group")
        kept = _still_computable([column for column in table.columns if column.name not in names])
        columns = [_joined(column.name, [(column, rows)] * len(names)) for column in kept]
        joined = _joined(value, [(table[name], rows) for name in names])
        columns.append(replace(joined, id=Column(value).id))
        columns.append(_labels(group, names, [len(rows)] * len(names)))
        x = "" if project.fit.series.x in names else project.fit.series.x
        stacked = _stacked(columns, [(table, rows)] * len(names))
        return _reshaped(project, stacked, x=x, y=value)

    return Edit("Stack Columns", apply)


def stack_files(others: Sequence[Project]) -> Edit:
    """Further tables under this one, matched by the columns' names, with a column for the file."""

    def apply(project: Project) -> Project:
        documents = [project, *others]
        parts = [(d.table, np.flatnonzero(d.table.present())) for d in documents]
        known = {column.loaded_as or column.name: column.name for column in project.table.columns}
        tables = [
            {
                column.name if d is project else known.get(column.name, column.name): column
                for column in d.table.columns
            }
            for d in documents
        ]
        for other, columns in zip(others, tables[1:], strict=True):
            if not columns.keys() & tables[0].keys():
                raise InputError(
                    f"{other.source.name} has no column with a name that this table has."
                )
        again = bool(project.source.others) and "file" in project.table
        group = (
            "file"
            if again
            else free_name(Table.of([c for t in tables for c in t.values()]), "file")
        )
        for own, (_, rows), d in zip(tables, parts, documents, strict=True):
            own.setdefault(group, _labels(group, [d.source.name], [len(rows)]))
        names = dict.fromkeys(name for columns in tables for name in columns)
        limits.check_table(sum(len(rows) for _, rows in parts), len(names))
        stacked = [
            _joined(
                name, [(own.get(name), rows) for own, (_, rows) in zip(tables, parts, strict=True)]
            )
            for name in names
        ]
        paths = [path for other in others for path in other.source.paths]
        notes = [f"{other.source.name}: {note}" for other in others for note in other.source.notes]
        source = project.source
        source = replace(source, others=(*source.others, *paths), notes=(*source.notes, *notes))
        return _reshaped(project.changed(source=source), _stacked(stacked, parts))

    return Edit("Stack Files", apply)


def _moments(groups: Ids, values: Floats, weights: Floats, size: int) -> tuple[Floats, ...]:
    """Each group's weighted mean, the standard deviation of a measurement of its mean weight, its
    count, and that mean weight."""
    known = np.isfinite(values)
    groups, values, weights = groups[known], values[known], weights[known]
    with np.errstate(all="ignore"):
        count, total = np.bincount(groups, minlength=size), np.bincount(groups, weights, size)
        mean = np.bincount(groups, weights * values, size) / total
        mean += np.bincount(groups, weights * (values - mean[groups]), size) / total
        squares = np.bincount(groups, weights * (values - mean[groups]) ** 2, size)
        deviation = np.where(count > 1, np.sqrt(squares / (total / count) / (count - 1)), np.nan)
        return mean, deviation, count.astype(float), total / count


def _replicate_keys(problem: Problem) -> list[Column]:
    """The columns in which rows must agree to be replicates: the predictors and the group."""
    reads = [problem.axes.x.expression, *(v for item in problem.items for v in item.variables)]
    reads += [problem.formula] if problem.formula else []
    names = [name for expression in reads for name in expression.columns()]
    names += columns_in(problem.table, problem.fit.series.group.strip())
    return [problem.table[name] for name in dict.fromkeys(names)]


def average_replicates() -> Edit:
    """One row for each set of used rows that agree in every predictor and in their group. Each
    mean keeps its count and deviation, so β and its errors stay those of the measurements."""

    def apply(project: Project) -> Project:
        import polars as pl

        table, problem = project.table, Problem.of(project.table, project.fit)
        y, weighting, keys = problem.axes.y, problem.weighting, _replicate_keys(problem)
        rows = np.flatnonzero(problem.usage.used)
        if not keys or not len(rows):
            raise InputError("There are no rows with a value of x to average.")
        if table.moved(key.name for key in keys).size:
            raise InputError("Some points were moved along x. Revert them before averaging.")
        if weighting.count or weighting.sigma_x:
            kind = "are means already" if weighting.count else "have errors in x"
            raise InputError(f"These rows {kind}, so they cannot be averaged.")
        problem.require_errors()
        # A formula of the keys still holds for the means. Any other becomes a column.
        read = {name for part in weighting.formulas for name in part.columns()}
        holds = not weighting.root or (y.column and read <= {key.name for key in keys})
        if weighting.follows_fit and not holds:
            raise InputError(
                "These errors depend on both the fit and the row, so no mean has them."
            )
        values = Values(table, rows)
        cells = pl.DataFrame(
            {
                k.name: k.texts(rows) if k.kind == "text" else values.column(k.name) + 0.0
                for k in keys
            }
        )
        groups = cells.to_struct().rank("dense").to_numpy().astype(np.int64) - 1
        firsts = rows[np.unique(groups, return_index=True)[1]]
        if len(firsts) == len(rows):
            raise InputError("There are no replicates: no two rows have the same x.")
        weights = np.ones(len(rows)) if holds else values.of(weighting.root or ONE) ** 2
        measured = Values(table.as_measured(), rows).of(y.expression)
        measured = np.where(among(table.added, rows), np.nan, measured)
        unit = table[y.column].unit if y.column else ""

        def summary(of: Floats) -> list[Column]:
            mean, deviation, count, weight = _moments(groups, of, weights, len(firsts))
            own = (
                Column("σ", weight**-0.5, unit=unit)
                if weighting.sigma
                else Column("weight", weight)
            )
            return [
                Column(y.name, mean, unit=unit),
                Column("standard error", deviation / np.sqrt(count), unit=unit),
                Column("deviation", deviation, unit=unit),
                Column("count", count),
                *([] if holds else [own]),
            ]

        columns = [
            Column(key.name, Values(table, firsts).column(key.name), unit=key.unit, id=key.id)
            if key.formula
            else _joined(key.name, [(key, firsts)])
            for key in keys
        ]
        columns += [
            before.changed(Layer(np.arange(len(firsts)), now.loaded))
            for before, now in zip(summary(measured), summary(values.of(y.expression)), strict=True)
        ]
        averaged = replace(Table.of(columns), clock=table.clock)
        mean, _, deviation, count, *own = averaged.names[len(keys) :]
        settings = {"y": mean, "where": "", "test": "", "count": count, "deviation": deviation}
        if own:
            settings["sigma" if weighting.sigma else "weights"] = own[0]
        if project.fit.method.kind.has_link:  # A share's weight is its trials.
            trials = "*".join(map(backticked, (count, *own)))
            if holds and weighting.weights:
                trials += f"*({project.fit.series.weights})"
            settings |= {"count": "", "deviation": "", "weights": trials}
        return _reshaped(project, averaged, **settings)

    return Edit("Average Replicates", apply)
