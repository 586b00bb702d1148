"""Held coefficients and forced points, as linear constraints on the solution c."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.errors import InputError
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.conditioning import Conditioning
from regress_gui.formula.evaluation import Values
from regress_gui.formula.names import sources
from regress_gui.models import entries
from regress_gui.models.parameters import held_by_place
from regress_gui.table.rows import Floats


def forced_points(problem: Problem) -> Values | None:
    """The points that the curve must pass through, typed as the measured columns."""
    if not (text := problem.fit.model.through.strip(" ()")):
        return None
    table, axes = problem.table, problem.axes
    names = sources(table, axes.x.expression, *problem.basis.functions)
    names = (*names, *(name for name in sources(table, axes.y.expression) if name not in names))
    try:
        points = entries.table_of(text, [table[name] for name in names], table)
    except InputError as error:
        raise InputError(
            f"A point to pass through is given as {', '.join(names)}. {error}"
        ) from error
    return Values(points, slice(0, points.size))


@dataclass(frozen=True, eq=False)
class Restriction:
    """c = origin + directions·u for free u."""

    origin: Floats
    directions: Floats
    held: dict[int, float]

    @classmethod
    def of(cls, problem: Problem, conditioning: Conditioning) -> Restriction | None:
        labels = [term.label for term in problem.basis.terms]
        held = held_by_place(labels, problem.fit.model.settings)
        points = forced_points(problem)
        if not held and not points:
            return None
        rows, targets = conditioning.to_user[list(held)], np.array(list(held.values()))
        if points:
            design = conditioning.design(points)
            if conditioning.constraints is not None:
                design = design @ conditioning.constraints
            rows = np.vstack([rows, design])
            targets = np.append(targets, points.of(problem.axes.y.expression))
        if not (np.isfinite(rows).all() and np.isfinite(targets).all()):
            raise InputError("The model is undefined at a point that it must pass through.")
        sizes = np.abs(rows).max(axis=1)
        sizes[sizes == 0] = 1
        rows, targets = rows / sizes[:, None], targets / sizes
        left, singular_values, right = np.linalg.svd(rows)
        rank = int(np.count_nonzero(singular_values > 1e-13))
        origin = right[:rank].T @ (left[:, :rank].T @ targets / singular_values[:rank])
        if np.abs(rows @ origin - targets).max() > 1e-9 * max(
            np.abs(targets).max(), np.abs(origin).max()
        ):
            raise InputError("No curve of this basis meets all the held values and forced points.")
        return cls(origin, right[rank:].T, held)
