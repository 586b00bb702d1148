"""What a method is, and what the methods share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from regress_gui.data.formula.evaluation import Values
from regress_gui.data.rows import Floats, Rows
from regress_gui.data.table import Table
from regress_gui.model.factor import fold
from regress_gui.model.norms import norm
from regress_gui.model.problem import Problem
from regress_gui.model.result import Result
from regress_gui.model.system import System, Working

MOST_ROUNDS = 300


class Step(Protocol):
    def __call__(self, working: Working | None, near: Result | None) -> Result:
        """One least-squares fit, linear or not. A search may start `near` an earlier result."""


@dataclass(frozen=True)
class Method:
    title: str
    description: str
    solve: Callable[[Problem, Step, Result | None], Result]
    """Given an earlier result of a similar problem, if there is one."""
    from_factor: Callable[[System, Floats, Table, int], Result] | None = None
    """For a method that needs only R, and so can follow a drag at any size."""
    plain: bool = False
    """Whether it works on the terms as they were written, with no conditioning."""
    settings: tuple[str, ...] = ()
    """Those of the options that not every method takes."""


def rescored(result: Result) -> Result:
    """With Q and the spread of y computed from the rows, by the problem's own weights."""
    y = result.problem.axes.y.expression

    def fill(rows: Rows, out: Floats) -> None:
        values = Values(result.table, rows)
        out[:, 0], out[:, 1] = 1, values.of(y)
        np.subtract(out[:, 1], result.curve.at(values), out=out[:, 2])
        if (root_weights := result.root_weights(values)) is not None:
            out *= root_weights[:, None]

    factor = fold(list(result.problem.usage.chunks(result.chunk)), 3, fill)
    return replace(result, residual_norm=norm(factor[:, 2]), spread_norm=abs(float(factor[1, 1])))


def jacobian_factor(result: Result) -> Floats:
    """R of the Jacobian on the used rows, by the problem's own weights."""

    def fill(rows: Rows, out: Floats) -> None:
        values = Values(result.table, rows)
        out[:] = result.curve.jacobian(values)
        if (root_weights := result.root_weights(values)) is not None:
            out *= root_weights[:, None]

    return fold(list(result.problem.usage.chunks(result.chunk)), result.to_user.shape[1], fill)
