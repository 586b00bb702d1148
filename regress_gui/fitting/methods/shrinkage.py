"""Ridge, lasso and truncated SVD on the small factor R of [1 | X | y].

The penalty spares the constant and acts on the other functions scaled to unit standard deviation
or, with no constant, to unit root mean square. Weights are scaled to average one.
"""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.fitting.qr.conditioning import EPSILON
from regress_gui.fitting.qr.system import System
from regress_gui.formula.evaluation import Values
from regress_gui.table.rows import Flags, Floats

PATH_POINTS = 100


def constant_term(system: System) -> tuple[int, float] | None:
    """Which term is the constant, and its value."""
    basis = system.problem.basis
    for index, (term, polynomial) in enumerate(zip(basis.terms, basis.polynomials, strict=True)):
        if list(polynomial) == [()]:
            return index, float(
                Values(system.problem.table, system.problem.usage.sample[:1]).of(term.expression)[0]
            )
    return None


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """The standardized problem ‖target − design·b‖², and the way from b back to β."""

    design: Floats
    target: Floats
    n: int
    penalized: Flags
    scales: Floats
    means: Floats
    """Of the functions, and last of y."""
    constant: tuple[int, float] | None

    @classmethod
    def of(cls, system: System, factor: Floats, n: int) -> Shrinkage:
        full = system.restored(factor)
        full *= np.sqrt(n) / abs(full[0, 0])
        constant = constant_term(system)
        body = full[1:, 1:] if constant else full[:, 1:]
        scales = np.hypot.reduce(np.abs(body[:, :-1]), axis=0) / np.sqrt(n)
        means = full[0, 1:] / full[0, 0]
        penalized = scales > 8 * EPSILON * np.abs(means[:-1])  # A function that is flat stays at 0.
        if constant:
            penalized[constant[0]] = False
        design = body[:, :-1][:, penalized] / scales[penalized]
        return cls(design, body[:, -1], n, penalized, scales[penalized], means, constant)

    def coefficients(self, standardized: Floats) -> Floats:
        """β for each row of standardized coefficients."""
        beta = np.zeros((len(standardized), len(self.penalized)))
        beta[:, self.penalized] = standardized / self.scales
        if self.constant:
            beta[:, self.constant[0]] = (self.means[-1] - beta @ self.means[:-1]) / self.constant[1]
        return beta

    @cached_property
    def _svd(self) -> tuple[Floats, Floats, Floats]:
        left, values, right = np.linalg.svd(self.design, full_matrices=False)
        values[values < 4 * EPSILON * len(values) * values.max(initial=0)] = 0
        return left.T @ self.target, values, right

    def grid(self, method: str) -> Floats:
        """Penalties from next to none up to one that leaves little but the constant."""
        if method == "ridge":
            return self.n * np.logspace(-10, 3, PATH_POINTS)
        largest = np.abs(self.design.T @ self.target).max(initial=0) / self.n
        return (largest or 1) * np.logspace(-5, 0, PATH_POINTS)

    def path(self, method: str, penalties: Floats) -> tuple[Floats, Floats]:
        """The standardized coefficients, and the effective number of parameters, for each λ."""
        if method == "lasso":
            knots, corners = self._lasso_corners
            path = (
                np.array([np.interp(penalties, knots, one) for one in corners])
                .reshape(-1, len(penalties))
                .T
            )
            return path, np.count_nonzero(path, axis=1) + float(bool(self.constant))
        projected, values, right = self._svd
        with np.errstate(all="ignore"):
            gains = np.nan_to_num(values / (values**2 + penalties[:, None]))
        return (gains * projected) @ right, (gains * values).sum(axis=1) + bool(self.constant)

    def solution(self, method: str, penalty: float) -> tuple[Floats, float]:
        path, counts = self.path("ridge" if not penalty else method, np.array([penalty]))
        if method != "lasso" or not penalty:
            return path[0], float(counts[0])
        exact = self._polished(path[0], penalty)
        return exact, int(np.count_nonzero(exact)) + bool(self.constant)

    @cached_property
    def _lasso_corners(self) -> tuple[Floats, Floats]:
        """The lasso is piecewise linear in λ. LARS has fixed tolerances, so it gets columns of
        unit length and a target of a set size."""
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import lars_path

        size = np.linalg.norm(self.target) / 1e6
        if not size or not self.design.size:
            return np.zeros(1), np.zeros((self.design.shape[1], 1))
        root = np.sqrt(self.n)
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)  # What it misses is polished.
            alphas, _, corners = lars_path(
                self.design / root, self.target / size, method="lasso", max_iter=5000
            )
        return (alphas * (len(self.target) * size / root))[::-1], corners[:, ::-1] * (size / root)

    def _polished(self, b: Floats, penalty: float) -> Floats:
        """LARS drifts on nearly dependent functions. From its answer, an active-set search goes on
        until the conditions for the optimum hold."""
        design, target, threshold = self.design, self.target, self.n * penalty
        b, signs = b.copy(), np.sign(b)
        for _ in range(20 * len(b) + 1):
            if len(on := np.flatnonzero(signs)):
                left, values, right = np.linalg.svd(design[:, on], full_matrices=False)
                values = np.maximum(values, 1e-14 * values[0])
                best = right.T @ (
                    (left.T @ target - threshold * (right @ signs[on]) / values) / values
                )
                if (crossed := best * signs[on] < 0).any():
                    shares = np.where(crossed, b[on] / np.where(crossed, b[on] - best, 1), np.inf)
                    b[on] += shares.min() * (best - b[on])
                    b[on[shares.argmin()]] = signs[on[shares.argmin()]] = 0
                    continue
                b[on] = best
            gradient = np.where(signs == 0, design.T @ (target - design @ b), 0)
            if np.abs(gradient).max(initial=0) <= threshold * (1 + 1e-9):
                break
            signs[np.abs(gradient).argmax()] = np.sign(gradient[np.abs(gradient).argmax()])
        return b
