"""Gradient descent on Q/(2n), in the standardized coefficients that ridge uses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.analyses.sheet import Sheet
from regress_gui.analyses.teaching.algebra import Quadratic
from regress_gui.errors import InputError
from regress_gui.fitting.methods.shrinkage import Shrinkage
from regress_gui.fitting.result import Result
from regress_gui.table.rows import Floats, Ids

MOST_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Descent:
    """β = `to_user`·θ, and Q = ‖target − design·θ‖²."""

    result: Result
    quadratic: Quadratic
    to_user: Floats
    design: Floats
    target: Floats
    scale: float
    """Makes the weights average one."""

    @classmethod
    def of(cls, result: Result) -> Descent:
        quadratic = Quadratic.of(result)
        shrinkage = Shrinkage.of(quadratic.system, quadratic.factor, result.n)
        to_user = np.zeros((len(result.terms),) * 2)
        varying = np.flatnonzero(shrinkage.penalized)
        to_user[varying, varying] = 1 / shrinkage.scales
        if shrinkage.constant:
            index, value = shrinkage.constant
            to_user[index] = -shrinkage.means[:-1] @ to_user / value
            to_user[index, index] = 1 / value
        full = quadratic.system.restored(quadratic.factor)
        return cls(
            result,
            quadratic,
            to_user,
            quadratic.design @ to_user,
            full[:, -1],
            result.n / full[0, 0] ** 2,
        )

    @cached_property
    def hessian(self) -> Floats:
        return self.design.T @ self.design * (self.scale / self.result.n)

    @cached_property
    def stable_rate(self) -> float:
        """Batch descent diverges above 2 over the largest curvature."""
        return 2 / float(np.linalg.eigvalsh(self.hessian)[-1])

    @cached_property
    def best(self) -> Floats:
        return np.linalg.lstsq(self.design, self.target)[0]

    @property
    def least(self) -> float:
        """The fit's own conditioned solver can get lower than these raw functions do."""
        return min(float(self.q(self.best)), self.result.q)

    def q(self, thetas: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.square(self.target - thetas @ self.design.T).sum(axis=-1)  # type: ignore[no-any-return]

    @cached_property
    def _rows(self) -> Ids:
        return np.flatnonzero(self.result.problem.usage.used)

    def walk(
        self, steps: int, rate: float, batch: int, start: Floats | None = None, taken: int = 0
    ) -> Floats:
        """θ at the start and after each step, on `batch` random rows a step or with 0 on all.
        It ends early where it has plainly diverged. `taken` steps went before, for the seed."""
        system, n = self.quadratic.system, self.result.n
        path = [np.zeros(len(self.to_user)) if start is None else start]
        for step in range(taken, taken + steps):
            design, target, count = self.design, self.target, n
            if 0 < batch < n:
                drawn = np.random.default_rng([self.result.fit.method.seed, step]).choice(
                    n, batch, replace=False
                )
                rows = system.rows(self.result.table, self._rows[drawn])
                design, target, count = (
                    rows[:, 1:-1] @ self.to_user,
                    rows[:, -1] + system.offset * rows[:, 0],
                    batch,
                )
            path.append(
                path[-1] + rate * self.scale / count * (design.T @ (target - design @ path[-1]))
            )
            if self.diverged(path[-1]):
                break
        return np.array(path)

    def diverged(self, theta: Floats) -> bool:
        return not self.q(theta) <= 1e12 * float(self.target @ self.target)

    def verdict(self, path: Floats, rate: float, batch: int) -> str:
        first, last, least = self.q(path[0]), self.q(path[-1]), self.least
        if rate > self.stable_rate or last > 10 * first:
            noisy = ", and steps on a few rows need less" if batch else ""
            return (
                "It diverges: each step overshoots the valley. "
                f"The largest stable rate is {self.stable_rate:.3g}{noisy}."
            )
        return (
            f"Step {len(path) - 1:,}: Q = {last:.6g}; the least is {least:.6g}. "
            f"Stable up to a rate of {self.stable_rate:.3g}."
        )


def descent(result: Result, learning_rate: float, batch: int, steps: int) -> Sheet:
    if not (0 <= steps <= MOST_STEPS and learning_rate > 0):
        raise InputError(f"Descent takes a rate above zero and at most {MOST_STEPS:,} steps.")
    landscape = Descent.of(result)
    path = landscape.walk(steps, learning_rate, batch)
    betas = {
        f"β of {term}": values
        for term, values in zip(result.terms, landscape.to_user @ path.T, strict=True)
    }
    verdict = landscape.verdict(path, learning_rate, batch)
    return Sheet(
        "Gradient descent",
        {"step": np.arange(len(path)), "q": landscape.q(path), **betas},
        (verdict,),
    )
