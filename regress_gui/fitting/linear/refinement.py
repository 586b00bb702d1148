"""Iterative refinement, with residuals and gradient computed beyond double precision.

Each factor is split into a coarse part on a fixed binary grid and a small rest. Products of
coarse parts, and their sums, fit in 53 bits and so are exact in ordinary matrix products; only
the small rest is rounded.
"""

from __future__ import annotations

import numpy as np

from regress_gui.fitting.qr.norms import norm
from regress_gui.table.rows import Floats

MOST_ROWS = 10_000
MOST_CELLS = 1_000_000


def _coarse(values: Floats, bits: int) -> Floats:
    """Rounded to `bits` bits below the largest value."""
    largest = max(values.max(), -values.min())
    shift = np.ldexp(1.5, int(np.frexp(largest)[1]) + 52 - bits)
    coarse: Floats = values + shift
    coarse -= shift
    return coarse


def refine(design: Floats, y: Floats, inverse: Floats, solution: Floats) -> tuple[Floats, float]:
    """The correction to `solution`, and the norm of the corrected residuals.

    `inverse` is R⁻¹ of `design`, whose columns must be of similar size.
    """
    bits = (52 - int(np.log2(max(design.shape)) + 1)) // 2
    design_coarse = _coarse(design, bits)
    design_fine = design - design_coarse
    solution_coarse = _coarse(solution, bits)
    fitted = design_coarse @ solution_coarse
    # The residuals are `high + low`: y − fitted with its rounding error, less the small products.
    high = y - fitted
    taken = high - y
    low = (y - (high - taken)) - (fitted + taken)
    low -= design_coarse @ (solution - solution_coarse) + design_fine @ solution
    coarse = _coarse(high, bits)
    low += high - coarse
    gradient = design_coarse.T @ coarse + design_fine.T @ coarse
    correction = np.zeros_like(solution)
    rest = low
    for _ in range(2):
        correction += inverse @ (inverse.T @ (gradient + design.T @ rest))
        rest = low - design @ correction
    return correction, norm(coarse + rest)
