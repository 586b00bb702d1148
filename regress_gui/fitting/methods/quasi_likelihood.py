"""Wedderburn's quasi-likelihood, for errors σ that depend on the fitted value μ.

A row's score is (y − μ)/σ(μ)². With σ = √μ that is the slope of Poisson's log-likelihood.

A row whose own y has σ = 0, such as a count of zero, lies on an *edge*: it draws the curve to
where σ vanishes, and the maximum may be on that boundary. Keeping its σ above a floor turns the
boundary into a quadratic penalty, which grows steeper as the floor is lowered.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.system import Working
from regress_gui.formula.calculus import derivative
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import FIT
from regress_gui.series.usage import FitError, name_rows
from regress_gui.table.rows import NO_ROWS, Flags, Floats, Ids
from regress_gui.table.table import Table

MOST_DAMPING, _LEAST_DAMPING = 0.1, 1e-3
"""The least curvature of a row, as a share of 1/σ². A zero count has none of its own."""


def usable(root_weights: Floats) -> Flags:
    return (root_weights > 0) & np.isfinite(root_weights)


def unusable_errors(table: Table, rows: Ids) -> FitError:
    return FitError(
        f"The errors depend on the fit, which makes them zero, negative or undefined in "
        f"{name_rows(table, rows)}. Choose a model that stays positive there.",
        rows,
    )


@dataclass(frozen=True, eq=False)
class QuasiLikelihood:
    """Its arrays have a value for each of `rows`: the used ones, or those drawn in a resample."""

    problem: Problem
    rows: Ids
    values: Values
    y: Floats
    counts: Floats | float
    edges: Ids = field(default_factory=lambda: NO_ROWS)
    """Places among the rows."""
    edge_root_weights: Floats = field(default_factory=lambda: np.empty(0))
    floor: float = 0.1
    """The least σ of an edge row, as a share of 1/`edge_root_weights`."""

    @classmethod
    def of(cls, problem: Problem) -> QuasiLikelihood:
        used, counts = problem.usage.used, problem.counts
        rows = np.flatnonzero(used if counts is None else used & (counts > 0))
        values = Values(problem.table, slice(0, len(used)) if len(rows) == len(used) else rows)
        y = values.of(problem.axes.y.expression)
        if not np.isfinite(y).all():
            problem.usage.require(problem.axes.y.expression)
        return cls(problem, rows, values, y, 1.0 if counts is None else counts[rows])

    def root_weights(self, fitted: Floats) -> Floats:
        return self.problem.weighting.root_weights_at(self.values, fitted)

    def start(self) -> Floats:
        """The measurements, where they give every row a usable error; else their mean."""
        y = self.y
        if usable(self.root_weights(y)).all():
            return y
        starts = (
            [np.full(len(y), np.mean(y)), (y + np.mean(y)) / 2] if np.ptp(y) else [y + 0.5, y - 0.5]
        )
        for fitted in starts:
            if (fine := usable(self.root_weights(fitted))).all():
                return fitted
        raise unusable_errors(self.values.table, self.rows[~fine])

    def with_edges(self, start: Floats, scale: float) -> QuasiLikelihood:
        """An edge row takes the σ of a curve that is one σ away from it, as in Wilson's interval:
        1 for a count. Where there is no such curve, as with σ = 10%, there is no maximum on the
        boundary either, and the row is no edge. `scale` is the σ of a unit weight."""
        edges = np.flatnonzero(np.isinf(self.root_weights(self.y)))
        values, y = Values(self.problem.table, self.rows[edges]), self.y[edges]
        side, distance = np.sign(start[edges] - y), np.abs(start[edges] - y)
        for _ in range(60):
            root_weights = self.problem.weighting.root_weights_at(values, y + side * distance)
            last, distance = distance, scale / root_weights
            if (settled := np.abs(distance - last) < 1e-6 * last).all():
                break
        return replace(self, edges=edges[settled], edge_root_weights=root_weights[settled])

    def floored(self, fitted: Floats) -> tuple[Floats, Ids]:
        """√w with σ kept above the floor, and the places where that matters."""
        root_weights, most = self.root_weights(fitted).copy(), self.edge_root_weights / self.floor
        own = root_weights[self.edges]
        low = ~((own > 0) & (own < most))
        root_weights[self.edges[low]] = most[low]
        return root_weights, self.edges[low]

    def scores(self, fitted: Floats) -> Floats:
        """NaN where σ is unusable."""
        root_weights = self.floored(fitted)[0]
        scores = (self.y - fitted) * root_weights * root_weights * self.counts
        return np.where(usable(root_weights), scores, np.nan)

    def curvature(self, fitted: Floats, root_weights: Floats, low: Ids, damping: float) -> Floats:
        """−∂score/∂μ as a share of its expected value, 1/σ²."""
        root = self.problem.weighting.root
        assert root
        slope = self.values.given({FIT: fitted}).of(derivative(root, FIT))
        shares: Floats = 1 - 2 * (self.y - fitted) * slope / root_weights
        shares[~np.isfinite(shares)] = 1
        least = np.full(len(shares), MOST_DAMPING)
        nearness = np.minimum(1, self.edge_root_weights / root_weights[self.edges])
        least[self.edges] = np.maximum(damping, _LEAST_DAMPING * nearness**2)
        np.maximum(shares, least, out=shares)
        shares[low] = 1
        return shares

    def working(self, root_weights: Floats, response: Floats | None = None) -> Working:
        if self.problem.counts is not None:
            root_weights = root_weights * np.sqrt(self.counts)
        return Working(
            self._by_id(root_weights), None if response is None else self._by_id(response)
        )

    def _by_id(self, values: Floats) -> Floats:
        if len(values) == self.problem.table.size:
            return values
        every = np.zeros(self.problem.table.size)
        every[self.rows] = values
        return every
