"""One row for each set of used rows that agree in every predictor and in their group. Each mean
keeps its count and deviation, so β and its errors stay those of the measurements."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from regress_gui.errors import InputError, listed
from regress_gui.fitting.problem import Problem
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE, column, write
from regress_gui.formula.names import sources
from regress_gui.project.derived.made import KEYS, Input, Made, Role
from regress_gui.project.rules import Averaged
from regress_gui.series.groups import grouping
from regress_gui.series.usage import name_rows
from regress_gui.table.column import Column, Layer
from regress_gui.table.joining import joined
from regress_gui.table.rows import Floats, Ids, among, row_set
from regress_gui.table.table import Table

if TYPE_CHECKING:
    import polars as pl


def averaged(rule: Averaged, source: Input) -> Made:
    import polars as pl

    fit = rule.fit.bound_to(source.table)
    if fit.series.more_y or fit.series.ranges:
        raise InputError("Replicates are averaged for one y at a time, and without ranges.")
    problem = Problem.of(source.table, fit)
    table = problem.table
    y, weighting, keys = problem.axes.y, problem.weighting, _replicate_keys(problem)
    rows = np.flatnonzero(problem.usage.used)
    if not keys or not len(rows):
        raise InputError("There are no rows with a value of x to average.")
    if weighting.count or weighting.sigma_x:
        kind = "are means already" if weighting.count else "have errors in x"
        raise InputError(f"These rows {kind}, so they cannot be averaged.")
    problem.require_errors()
    # A formula of the keys still holds for the means. Any other becomes a column.
    read = {name for part in weighting.formulas for name in part.columns()}
    holds = not weighting.root or (y.column and read <= {key.name for key in keys})
    if weighting.follows_fit and not holds:
        raise InputError("These errors depend on both the fit and the row, so no mean has them.")
    values = Values(table, rows)
    cells = pl.DataFrame(
        [_cells(key, table, rows).alias(str(place)) for place, key in enumerate(keys)]
    )
    groups = cells.to_struct().rank("dense").to_numpy().astype(np.int64) - 1
    leaders = np.unique(groups, return_index=True)[1]
    firsts = rows[leaders]
    weights = np.ones(len(rows)) if holds else values.of(weighting.root or ONE) ** 2
    # A point that was moved along x is no measurement of the replicates that it has joined.
    along = sources(table, *(column(key.name) for key in keys))
    strays = row_set(table.added, table.moved(n for n in along if table[n].kind != "text"))
    measured = Values(table.as_measured(), rows).of(y.expression)
    measured = np.where(among(strays, rows), np.nan, measured)
    unit = table[y.column].unit if y.column else ""

    def summary(of: Floats) -> dict[str, Column]:
        mean, deviation, count, weight = _moments(groups, of, weights, len(firsts))
        found = {
            "y": Column(y.name, mean, unit=unit),
            "error": Column("standard error", deviation / np.sqrt(count), unit=unit),
            "deviation": Column("deviation", deviation, unit=unit),
            "count": Column("count", count),
        }
        if holds:
            return found
        if weighting.sigma:
            return found | {"sigma": Column("σ", weight**-0.5, unit=unit)}
        return found | {"weights": Column("weight", weight)}

    columns = [
        Column(key.name, Values(table, firsts).column(key.name), unit=key.unit, id=key.id)
        if key.formula
        else joined(key.name, [(key, firsts)])
        for key in keys
    ]
    roles: dict[int, Role] = {}
    now = summary(values.of(y.expression))
    for role, before in summary(measured).items():
        columns.append(before.changed(Layer(np.arange(len(firsts)), now[role].loaded)))
        roles[before.id] = role
    return Made(
        replace(rule, fit=fit),
        replace(Table.of(columns), clock=table.clock),
        (cells[leaders].hash_rows().to_numpy() % KEYS).astype(np.int64),
        roles,
        (*_notes(source, problem, keys), *source.deletions()),
    )


def _cells(key: Column, table: Table, rows: Ids) -> pl.Series:
    """Without the sign of zero, which no comparison sees."""
    import polars as pl

    if key.kind == "text":
        return key.texts(rows)
    return pl.Series(Values(table, rows).column(key.name) + 0.0)


def _notes(source: Input, problem: Problem, keys: list[Column]) -> Iterator[str]:
    table, series = problem.table, problem.fit.series
    parts = [f"These are means of {problem.axes.y.name} in {source.name}"]
    parts.append(f"for each {listed([key.name for key in keys])}")
    if series.where:
        parts.append(f"where {series.where}")
    if series.x_range:
        parts.append("with x from {:g} to {:g}".format(*series.x_range))
    yield f"{', '.join(parts)}: {problem.usage.summary()}."
    if len(excluded := problem.usage.excluded):
        reasons = listed(
            list(dict.fromkeys(filter(None, map(table.explained.get, excluded.tolist()))))
        )
        why = f" ({reasons})" if reasons else ""
        rows = name_rows(table, excluded)
        yield f"Excluded before averaging: {rows} of {source.name}{why}."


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
    if group := problem.fit.series.group.strip():
        reads.append(grouping(problem.names, group))
    if found := [part for one in reads for part in one.walk() if part.aggregate]:
        raise InputError(f"{write(found[0])} would change with the means. Make it a column first.")
    names = [name for expression in reads for name in expression.columns()]
    return [problem.table[name] for name in dict.fromkeys(names)]
