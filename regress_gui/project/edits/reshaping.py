"""Edits that derive a data set, with a fit of its own: stacked columns, or means of replicates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regress_gui.errors import InputError
from regress_gui.formula.syntax import backticked
from regress_gui.project.edits import datasets
from regress_gui.project.project import Edit, Project
from regress_gui.project.rules import Averaged, StackedColumns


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
        project = datasets.derived(project.bound(), rule, "{}, stacked")
        fit = project.fit.with_columns(y=project.dataset.made("value"))
        if fit.series.more_y:
            fit = fit.with_series(more_y=(), unfitted=(), omitted=(), names=())
            fit = fit if fit.series.group else fit.with_columns(group=project.dataset.made("group"))
        x = fit.bindings.get("x")
        if x and set(x.ids.values()) & set(ids):
            fit = fit.with_series(x="")
        return project.with_fit(fit)

    return Edit("Stack Columns", apply)


def average_replicates() -> Edit:
    def apply(project: Project) -> Project:
        project = project.bound()
        rule = Averaged((project.dataset.id,), replace(project.fit, questions={}))
        project = datasets.derived(project, rule, "{}, averaged")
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
