"""Edits that derive a data set, with a fit of its own: stacking, and averaging replicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regress_gui.errors import InputError
from regress_gui.formula.syntax import backticked
from regress_gui.project.dataset import DataSet, Source
from regress_gui.project.derived.made import Derivation
from regress_gui.project.edits import datasets
from regress_gui.project.project import Edit, Project
from regress_gui.project.rules import Averaged, Rule, StackedColumns, StackedSets
from regress_gui.table.table import Table, unique_names


def _derived(project: Project, rule: Rule, done: str) -> Project:
    """With the rule's data set, and on it a copy of the current fit."""
    names = [*(one.name for one in project.datasets), f"{project.dataset.name}, {done}"]
    source = Source(unique_names(names)[-1])
    new = DataSet(Table((), 0), source, id=project.free_id, rule=rule, derivation=Derivation({}))
    project = replace(project, datasets=(*project.datasets, new))
    return _made(project.with_new_fit(project.fit.with_series(dataset=new.id)))


def _made(project: Project) -> Project:
    if (project := project.followed()).table.problem:
        raise InputError(project.table.problem)
    return project


def stack_columns(names: Sequence[str]) -> Edit:
    """Replicate columns one under another, with a column that says which each row came from."""

    def apply(project: Project) -> Project:
        table = project.table
        if len(names) < 2:
            raise InputError("Choose at least two columns to stack.")
        if computed := [name for name in names if table[name].formula]:
            raise InputError(f"{computed[0]} is computed. Stack the columns it comes from.")
        ids = tuple(table[name].id for name in names)
        rule = StackedColumns((project.dataset.id,), ids, tuple(names))
        project = _derived(project.bound(), rule, "stacked")
        fit = project.fit.with_columns(y=project.dataset.made("value"))
        x = fit.bindings.get("x")
        if x and set(x.ids.values()) & set(ids):
            fit = fit.with_series(x="")
        return project.with_fit(fit)

    return Edit("Stack Columns", apply)


def stack_files(others: Sequence[Project]) -> Edit:
    """Further tables as data sets, and one of them all under the current one, matched by the
    columns' headings, with a column for the file. On such a stack, they go under it."""

    def apply(project: Project) -> Project:
        project = project.bound()
        start, current = project.dataset, project.current
        stack = start.rule if isinstance(start.rule, StackedSets) else None
        rule = stack or StackedSets((start.id,), (), (start.name,))
        first, before = project.dataset_with(rule.sources[0]).table, len(rule.sources)
        for other in others:
            if not (part := next((d for d in project.datasets if _same_file(d, other)), None)):
                project = datasets.add(other.with_table(_with_codes(other.table, first))).apply(
                    project
                )
                part = project.dataset
            if part.id not in rule.sources:
                labels = unique_names([*rule.labels, part.name])
                rule = replace(rule, sources=(*rule.sources, part.id), labels=tuple(labels))
        if len(rule.sources) == before:
            raise InputError(f"{start.name} holds these rows already. Choose another file.")
        project = replace(project, current=current)
        if not stack:
            return _derived(project, rule, "stacked")
        # It goes behind its new sources, and so does whatever is derived from it.
        project = project.changed(rule=rule)
        ordered = sorted(project.datasets, key=lambda one: _rests_on(project, one, start.id))
        return _made(replace(project, datasets=tuple(ordered)))

    return Edit("Stack Files", apply)


def _rests_on(project: Project, dataset: DataSet, key: int) -> bool:
    above = (one for one in project.datasets if one.id in dataset.sources)
    return dataset.id == key or any(_rests_on(project, one, key) for one in above)


def _same_file(dataset: DataSet, other: Project) -> bool:
    here, there = dataset.source, other.source
    if not (here.path and there.path and here.sheet == there.sheet):
        return False
    return here.path.resolve() == there.path.resolve()


def _with_codes(table: Table, like: Table) -> Table:
    """With the codes for missing values that the other's columns have."""
    codes = {h: c.missing for c in like.columns if c.missing for h in (c.name, c.heading)}
    for column in table.columns:
        if column.heading in codes:
            missing = tuple(sorted({*column.missing, *codes[column.heading]}))
            table = table.with_column(replace(column, missing=missing))
    return table


def average_replicates() -> Edit:
    def apply(project: Project) -> Project:
        project = project.bound()
        rule = Averaged((project.dataset.id,), replace(project.fit, questions={}))
        project = _derived(project, rule, "averaged")
        means, fit = project.dataset, project.fit.with_series(where="", test="")
        if (means.made("count").values(slice(0, means.table.size)) == 1).all():
            raise InputError("There are no replicates: no two rows have the same x.")
        assert means.derivation
        own = {p: means.made(p) for p in ("sigma", "weights") if p in means.derivation.columns}
        fit = fit.with_columns(y=means.made("y"), **own)
        if not fit.method.kind.has_link:
            counts = {place: means.made(place) for place in ("count", "deviation")}
            return project.with_fit(fit.with_columns(mean=means.made("y"), **counts))
        # A share's weight is its trials.
        factors = [backticked(column.name) for column in (means.made("count"), *own.values())]
        if fit.series.weights and not own:
            weights = fit.series.weights
            factors.append(backticked(weights) if weights in means.table else f"({weights})")
        return project.with_fit(fit.with_series(weights="*".join(factors)))

    return Edit("Average Replicates", apply)
