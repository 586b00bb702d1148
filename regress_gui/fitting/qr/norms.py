"""Euclidean norms that are safe from overflow in the squares."""

from __future__ import annotations

import numpy as np

from regress_gui.table.rows import Floats


def norm(vector: Floats) -> float:
    """Safe from underflow too."""
    largest = float(np.abs(vector).max(initial=0))
    return largest * float(np.linalg.norm(vector / largest)) if largest else 0.0


def lengths(array: Floats) -> Floats:
    """Along the second axis: for a matrix, of its rows."""
    return np.hypot.reduce(array, axis=1, initial=0)  # type: ignore[no-any-return]
