"""The factor of the covariance, and the Gauss–Newton step, of all the unknowns of all curves.

With shared parameters the Jacobian is a block arrow. Each curve's QR leaves a few rows that hold
only the shared columns, and those rows of all curves are one small problem.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.elimination import diagonal, inverse_factor
from regress_gui.table.rows import Flags, Floats, Ids

_MOST_INFLATION = 1e6
"""Of a variance, for the normal equations to give it to ten digits."""
_LOOSE = 1e-13
"""The weight of rows that keep a singular triangle invertible, by the lengths of its columns."""


@dataclass(frozen=True, eq=False)
class Factors:
    """The first axis runs over the unknowns, and the last over the curves."""

    free: Flags
    own: Floats
    """R⁻¹ of each curve's own unknowns, were the shared ones fixed."""
    own_step: Floats
    coupling: Floats
    """How each unknown follows each shared parameter."""
    triangle: Floats
    """Of the shared columns and the residuals, once every curve's own are eliminated."""

    @classmethod
    def of(cls, batch: Batch, fits: Fits) -> Factors:
        common, free = batch.points.form.common, batch.free(fits)
        first, width, count = common.start, common.stop, len(fits.q)
        own, step = np.zeros((width, first, count)), np.zeros((width, count))
        coupling, exact = np.zeros((width, width - first, count)), np.isfinite(fits.q)
        if first == width:
            own = inverse_factor(fits.grams, free)
            step = (own * (own * fits.grams[:-1, -1, None]).sum(axis=0)).sum(axis=1)
            exact &= ~(inflation(fits, own).max(axis=0, initial=0) < _MOST_INFLATION)
        which = np.flatnonzero(exact)
        triangles = triangles_of(batch, which, fits.unknowns[:, which], free[:, which])
        inverses = np.linalg.inv(triangles[:, :first, :first]) * free[:first, which].T[:, :, None]
        solved = (inverses @ triangles[:, :first, first:]).transpose(1, 2, 0)
        own[:first, :, which], step[:first, which] = inverses.transpose(1, 2, 0), solved[:, -1]
        coupling[:first, :, which] = -solved[:, :-1]
        coupling[common] = np.eye(width - first)[:, :, None]
        sizes = np.sqrt(diagonal(fits.grams)[common][:, which].sum(axis=1))
        ridge = np.diag(np.append(np.where(sizes > 0, _LOOSE * sizes, 1), 0))
        rows = triangles[:, first:, first:].reshape(-1, len(ridge))
        triangle = np.asarray(np.linalg.qr(np.vstack([rows, ridge]), mode="r"))
        return cls(free, own, step, coupling, triangle)

    @cached_property
    def common(self) -> Floats:
        """The columns of the factor that all curves have in common."""
        count = self.coupling.shape[1]
        inverse = np.linalg.inv(self.triangle[:-1, :-1]) * self.free[len(self.free) - count :, :1]
        return np.einsum("psc,st->ptc", self.coupling, inverse)  # type: ignore[no-any-return]

    @cached_property
    def whole(self) -> Floats:
        return np.concatenate([self.own, self.common], axis=1)

    @property
    def step(self) -> Floats:
        return self.own_step + (self.common * self.triangle[:-1, -1:]).sum(axis=1)  # type: ignore[no-any-return]


def inflation(fits: Fits, factor: Floats) -> Floats:
    """How many times larger each variance is for the other unknowns being free."""
    return diagonal(fits.grams)[:-1] * np.einsum("ijc,ijc->ic", factor, factor)  # type: ignore[no-any-return]


def triangles_of(batch: Batch, curves: Ids, unknowns: Floats, free: Flags) -> Floats:
    """Curves × R of the weighted [J | residuals], without the columns that are not free."""
    width, own = len(unknowns) + 1, np.arange(batch.points.form.shapes.stop)
    found = np.empty((len(curves), width, width))
    for places, block in batch.points.blocks(curves):
        stack = np.zeros((len(places), width, width + block.y.shape[1]))
        for place, column in enumerate(batch.columns(block, unknowns[:, places])):
            stack[:, place, width:] = column
        stack[:, :-1][~free[:, places].T] = 0
        sizes = np.sqrt(np.vecdot(stack, stack)[:, own])
        stack[:, own, own] = np.maximum(_LOOSE * sizes, 1e-100 * (sizes == 0))
        found[places] = np.linalg.qr(stack.swapaxes(1, 2), mode="r")
    return found
