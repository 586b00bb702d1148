"""Synthetic data from a formula and seeded noise, with fresh points to test a fit on."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.formula.evaluation import Values
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import tokens
from regress_gui.options import fit_of, with_options
from regress_gui.project.dataset import Source
from regress_gui.project.examples import example_name
from regress_gui.project.project import Edit, Project
from regress_gui.project.recipe import Recipe
from regress_gui.project.view import View
from regress_gui.table.column import Column
from regress_gui.table.table import Table

_TEST_POINTS = 30
_FRANKE = (
    "0.75*exp(-((9x - 2)^2 + (9z - 2)^2)/4) + 0.75*exp(-(9x + 1)^2/49 - (9z + 1)/10)"
    " + 0.5*exp(-((9x - 7)^2 + (9z - 3)^2)/4) - 0.2*exp(-(9x - 4)^2 - (9z - 7)^2)"
)
LESSONS = {
    "line": ("A noisy line", Recipe("2 + 3x", 0, 5, 20, 1.5), "poly(x, 1)", ("make-data",)),
    "overfitting": (
        "Overfitting: 20 noisy points",
        Recipe(),
        "poly(x, 3)",
        ("make-data", "degree-sweep"),
    ),
    "runge": (
        "Runge's function",
        Recipe("1/(1 + 25x^2)", -1, 1, 15, 0),
        "poly(x, 10)",
        ("make-data",),
    ),
    "franke": (
        "Franke's surface",
        Recipe(_FRANKE, 0, 1, 300, 0.05),
        "poly(x, z, 5)",
        ("make-data",),
    ),
}
"""A title, the recipe, a basis, and the tools that open with it."""


def _variables(recipe: Recipe) -> list[str]:
    return ["x", "z"] if any(token.word == "z" for token in tokens(recipe.formula)) else ["x"]


def table_of(recipe: Recipe) -> Table:
    """Each column has its own stream of draws, so a point stays put while others are added."""
    if not recipe.low < recipe.high:
        raise InputError("The range must run from low to high.")
    names, count = _variables(recipe), recipe.count
    limits.check_table(count + _TEST_POINTS, 4)

    def streams(column: int) -> list[tuple[np.random.Generator, int]]:
        return [
            (np.random.default_rng([recipe.seed, column, part]), size)
            for part, size in enumerate((count, _TEST_POINTS))
        ]

    columns = []
    for place, name in enumerate(names, 1):
        values = np.concatenate(
            [random.uniform(recipe.low, recipe.high, size) for random, size in streams(place)]
        )
        if recipe.even and len(names) == 1:
            values[:count] = np.linspace(recipe.low, recipe.high, count)
        columns.append(Column(name, values))
    inputs = Table.of(columns)
    y = Values(inputs, slice(0, inputs.size)).of(Names(inputs).formula(recipe.formula))
    y = y + recipe.noise * np.concatenate(
        [random.standard_normal(size) for random, size in streams(0)]
    )
    return Table.of(
        [*columns, Column("y", y), Column("test", (np.arange(inputs.size) >= count).astype(float))]
    )


def generated(recipe: Recipe, basis: str = "", tools: tuple[str, ...] = ()) -> Project:
    basis = basis or f"poly({', '.join(_variables(recipe))}, 3)"
    fit = fit_of(x="x", y="y", basis=basis, test="test", truth=recipe.formula)
    project = Project.of(table_of(recipe), Source("generated (synthetic data)"), fit)
    layout = "surface" if _variables(recipe)[1:] else "together"
    return replace(project.changed(recipe=recipe), view=View(tools=tools, layout=layout))


def lesson(name: str) -> Project:
    _, recipe, basis, tools = LESSONS[name]
    return generated(recipe, basis, tools).changed(source=Source(example_name(name)))


def remake(recipe: Recipe) -> Edit:
    def apply(project: Project) -> Project:
        fresh = generated(recipe)
        own = [fit for fit in project.fits if fit.series.dataset == project.dataset.id]
        if project.table.names != fresh.table.names:  # Its fits may name columns that are gone.
            project.require_spare(project.table.columns)
            table, start = fresh.table, fresh.fit.with_series(dataset=project.dataset.id)
            fits = {fit.name: replace(start, name=fit.name, id=fit.id) for fit in own}
        else:
            pairs = zip(fresh.table.columns, project.table.columns, strict=True)
            columns = tuple(replace(new, id=old.id) for new, old in pairs)
            table = replace(fresh.table, columns=columns)
            fits = {fit.name: with_options(fit, truth=recipe.formula) for fit in own}
        changed = tuple(fits.get(fit.name, fit) for fit in project.fits)
        return replace(project.changed(table=table, recipe=recipe), fits=changed)

    return Edit("Remake Data", apply, changes_data=True)
