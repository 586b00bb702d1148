"""Normal equations of many small problems. The last axis runs over the problems, so that each step
is one long array operation; LAPACK would take longer to be called than to work."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from regress_gui.table.rows import Flags, Floats

_LOST = 1e-14
"""A column is left out if those before it leave less than this share of its square."""


def gram_of(columns: Sequence[Floats]) -> Floats:
    """Each column is problems × points; all but the last may have one row for all problems."""
    gram = np.empty((len(columns), len(columns), len(columns[-1])))
    for i, j in combinations_with_replacement(range(len(columns)), 2):
        gram[i, j] = gram[j, i] = np.vecdot(columns[i], columns[j])
    return gram


def diagonal(gram: Floats) -> Floats:
    return np.einsum("ii...->i...", gram)  # type: ignore[no-any-return]


def eliminated(gram: Floats, free: Flags, sizes: Floats | None = None) -> Floats:
    """Gauss–Jordan on the first k = len(free) columns, where they are free. Then [:k, k:] holds
    the coefficients of the other columns on them, and [k:, k:] the products of what is left.
    `sizes` are the squares by which to judge the pivots."""
    gram, least = gram.copy(), _LOST * (diagonal(gram) if sizes is None else sizes)
    for k in range(len(free)):
        row = gram[k, k + 1 :] / np.where(free[k] & (gram[k, k] > least[k]), gram[k, k], np.inf)
        gram[:, k + 1 :] -= gram[:, k, None] * row
        gram[k, k + 1 :] = row
    return gram


def inverse_factor(gram: Floats, free: Flags) -> Floats:
    """R⁻¹, with RᵀR the Gram matrix of the free columns; NaN where that is singular."""
    count = len(free)
    reduced = eliminated(gram[:count, :count], free)
    upper = np.triu(np.ones((count, count)), 1)[:, :, None]
    # Each column kept its coefficients on those before it when its own turn came.
    factor = np.eye(count)[:, :, None] - upper * reduced
    return factor / np.sqrt(np.where(free, diagonal(reduced), np.inf))
