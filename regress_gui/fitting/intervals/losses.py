"""What each row adds to Q as its fitted value μ changes. The last axis runs over the rows."""

from __future__ import annotations

import numpy as np

from regress_gui.formula.evaluation import Values
from regress_gui.series.weighting import Weighting
from regress_gui.table.rows import Floats

_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(6)
_TRESPASS = 1e3
"""The charge for each σ by which the curve crosses an edge."""


class Squares:
    """w·(y − μ)², with fixed weights."""

    def __init__(self, y: Floats, start: Floats, root_weights: Floats) -> None:
        self._y, self._start, self._root_weights = y, start, root_weights

    def __call__(self, fitted: Floats) -> tuple[Floats, Floats, Floats]:
        """The rise from the start; and the √w and weighted residuals of a Gauss–Newton step."""
        start, y, root_weights = self._start, self._y, self._root_weights
        rises = (fitted - start) * (fitted + start - 2 * y) * root_weights**2
        return rises, root_weights[None], (y - fitted) * root_weights


class Deviance:
    """The quasi-deviance, whose minimum reweighting finds. A row whose own y has σ = 0, such as
    a count of zero, is an edge that the curve may touch but not cross."""

    @np.errstate(all="ignore")
    def __init__(
        self, weighting: Weighting, values: Values, y: Floats, start: Floats, typical: float
    ) -> None:
        """`typical` is the √w of an ordinary row."""
        self._weighting, self._values, self._y, self._typical = weighting, values, y, typical
        self._edges = np.isinf(weighting.root_weights_at(values, y))
        self._sides = np.sign(np.mean(start) + 1e-9 / typical - y)
        self._start = self._inside(start)

    def _inside(self, fitted: Floats) -> Floats:
        least = 1e-12 / self._typical
        beyond = self._edges & (self._sides * (fitted - self._y) < least)
        return np.where(beyond, self._y + self._sides * least, fitted)

    def __call__(self, fitted: Floats) -> tuple[Floats, Floats, Floats]:
        inside = self._inside(fitted)
        root_weights = self._weighting.root_weights_at(self._values, inside)
        scores = (self._y - inside) * root_weights**2
        rises = deviance_rises(self._weighting, self._values, self._y, self._start, inside)
        rises += _TRESPASS * self._typical * np.abs(inside - fitted)
        # Its weight grows without limit near the edge, but such a row has next to no curvature.
        root_weights = np.where(
            self._edges, np.minimum(root_weights, self._typical / 3), root_weights
        )
        return rises, root_weights, scores / root_weights

    def fences(self, fitted: Floats, slopes: Floats) -> Floats:
        """Batch × edges × [gradient | distance] of how far inside the curve is."""
        edges = self._edges
        rows = np.concatenate([slopes[:, :, edges], (fitted - self._y)[:, None, edges]], axis=1)
        return np.asarray(rows * (self._sides[edges] * self._typical)).swapaxes(1, 2)


@np.errstate(all="ignore")
def deviance_rises(
    weighting: Weighting, values: Values, y: Floats, start: Floats, end: Floats
) -> Floats:
    """For each row, 2·∫(μ − y)·w(μ) dμ from one fitted value to another. By Gauss–Legendre; in
    ln μ where it can be, since w is mostly a power of μ."""
    shares = ((_NODES + 1) / 2).reshape(-1, *[1] * end.ndim)
    logs = np.log(end / start)
    geometric = np.abs(logs) < 8
    means = np.where(geometric, start * np.exp(shares * logs), start + shares * (end - start))
    speeds = np.where(geometric, means * logs, end - start)
    slopes = (means - y) * weighting.root_weights_at(values, means) ** 2 * speeds
    return np.tensordot(_NODE_WEIGHTS, np.where(speeds == 0, 0, slopes), 1)
