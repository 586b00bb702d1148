"""How strong a wave of each frequency is, in rows that need not be evenly spaced."""

from __future__ import annotations

import numpy as np

from regress_gui.table.rows import Floats


def periodogram(shares: Floats, residuals: Floats, cells: int, padding: int) -> Floats:
    """Schuster's, in which noise has a mean of 1. `shares` place the rows from 0 to 1, and entry
    k is the power at k/`padding` cycles over that range. Rows are gathered into even `cells`, so
    that one FFT gives every frequency up to half as many cycles."""
    residuals = residuals - residuals.mean()
    sums = np.bincount(np.rint(shares * cells).astype(int), residuals)
    waves = np.fft.rfft(sums, padding * cells)
    return np.asarray((waves.real**2 + waves.imag**2) / (residuals @ residuals or 1))
