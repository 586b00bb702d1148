"""Noise that is alike in neighbouring rows: whether there is any, and what it does to the errors.

A noise model is an AR(1) process plus a share of white noise. A cosine transform makes each one's
covariance diagonal, with its spectrum f(ω) there. So all that any of them needs of the rows is the
Gram matrix of the whitened [J | r] in each of a few dozen bands of frequency, and one pass serves
a whole grid of models. They are weighed by their restricted likelihood.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from regress_gui.data import cancel
from regress_gui.data.rows import Floats, Ids, Rows, runs

_BLOCK = 4_096
_TIMES = 18
"""Correlation times, from half a row to the whole table."""
_SHARES = np.array([1, 0.8, 0.55, 0.3, 0.1, 0.02])
"""Of the variance that is correlated."""
_ODDS = 4.0
"""By which the grid must beat white noise. Independent rows pass about one time in sixty."""
_NEGLIGIBLE = 1e-5


@dataclass(frozen=True, eq=False)
class Bands:
    frequencies: Floats
    """The mean ω of each, in radians a row."""
    counts: Floats
    grams: Floats
    """Bands × columns × columns; the last column is the residuals."""

    @classmethod
    def of(cls, read: Callable[[Rows], Floats], n: int) -> Bands:
        """`read` gives the columns on a run of places in order of x. Each block of rows is
        transformed alone, and then the blocks' means are, which keeps the whole orthonormal."""
        from scipy.fft import dct

        count = math.ceil(4 * math.log(n)) + 2
        edges = np.append(0, np.geomspace(0.5 / n, 1, count))
        sums, grams = np.zeros((2, count)), None

        def add(cosines: Floats, frequencies: Floats) -> None:
            nonlocal grams
            if grams is None:
                grams = np.zeros((count, cosines.shape[1], cosines.shape[1]))
            for band, (start, stop) in enumerate(pairwise(frequencies.searchsorted(edges))):
                if start < stop:
                    grams[band] += cosines[start:stop].T @ cosines[start:stop]
                    sums[:, band] += stop - start, frequencies[start:stop].sum()

        means = []
        for run in runs(n, _BLOCK):
            cancel.progress(run.start / n)
            cosines = dct(read(run), axis=0, norm="ortho")
            means.append(cosines[0].copy())
            add(cosines[1:], np.arange(1, len(cosines)) / len(cosines))
        add(dct(np.array(means), axis=0, norm="ortho"), np.arange(len(means)) / n)
        assert grams is not None
        filled = sums[0] > 0
        return cls(np.pi * sums[1, filled] / sums[0, filled], sums[0, filled], grams[filled])

    @classmethod
    def of_residuals(cls, residuals: Floats) -> Bands:
        """With no terms, which is a quick first look at a long table."""
        from scipy.fft import dct

        whole = len(residuals) // _BLOCK * _BLOCK
        cosines = dct(residuals[:whole].reshape(-1, _BLOCK), norm="ortho")
        slow = dct(cosines[:, 0], norm="ortho")
        fast = np.einsum("ij,ij->j", cosines[:, 1:], cosines[:, 1:])
        return cls(
            np.pi * np.append(np.arange(len(slow)) / whole, np.arange(1, _BLOCK) / _BLOCK),
            np.append(np.ones(len(slow)), np.full(len(fast), len(slow))),
            np.append(slow**2, fast)[:, None, None],
        )


@dataclass(frozen=True, eq=False)
class Noise:
    """The noise models that the residuals allow."""

    chances: Floats
    spectra: Floats
    """Models × bands, in units of the residuals' mean square."""
    variance: float
    """Of one row's noise, in the same units. The fit has absorbed some of it."""
    grams: Floats
    """Of the whitened Jacobian, by band. They add up to the identity."""

    @classmethod
    def of(cls, bands: Bands) -> Noise | None:
        """None unless the residuals are clearly autocorrelated."""
        n, terms = bands.counts.sum(), bands.grams.shape[1] - 1
        decay = np.exp(-1 / np.geomspace(0.5, n, _TIMES))[:, None, None]
        # 1 − 2ρ·cos ω + ρ², written so that it keeps its digits as ρ nears 1.
        distance = (1 - decay) ** 2 + 4 * decay * np.sin(bands.frequencies / 2) ** 2
        correlated = _SHARES[:, None] * (1 - decay**2) / distance
        spectra = (correlated + 1 - _SHARES[:, None]).reshape(-1, len(bands.counts))
        # The last pivot is the generalized least-squares Q, and the others give det JᵀV⁻¹J.
        size = max(1, 2_000_000 // bands.grams[0].size)
        pivots = np.concatenate(
            [
                _pivots(np.tensordot(1 / spectra[run], bands.grams, 1))
                for run in runs(len(spectra), size)
            ]
        )
        scales = pivots[:, -1] ** 2 / bands.grams[:, -1, -1].sum()
        with np.errstate(all="ignore"):
            determinants = np.log(spectra) @ bands.counts + 2 * np.log(pivots[:, :-1]).sum(axis=1)
            log_ratios = -(determinants + (n - terms) * np.log(scales)) / 2
        log_ratios[~np.isfinite(log_ratios)] = -1e300
        chances = np.exp(log_ratios - log_ratios.max())
        if not log_ratios.max() + math.log(chances.mean()) > math.log(_ODDS):
            return None
        kept = chances > _NEGLIGIBLE
        return cls(
            chances[kept] / chances[kept].sum(),
            spectra[kept] * scales[kept, None],
            float(np.average(scales, weights=chances)),
            bands.grams[:, :-1, :-1],
        )

    def inflation(self, directions: Floats) -> Floats:
        """Quantities × models: how many times its textbook error each one's true error is.
        A quantity's direction is its gradient in the whitened parameters."""
        shares = np.column_stack([((directions @ g) * directions).sum(axis=1) for g in self.grams])
        with np.errstate(all="ignore"):
            ratios = (shares @ self.spectra.T) / shares.sum(axis=1)[:, None]
        return np.asarray(np.sqrt(np.fmax(ratios, 1e-30)))


def _pivots(matrices: Floats) -> Floats:
    """The diagonals of their Cholesky factors."""
    places = np.arange(matrices.shape[1])
    matrices[:, places, places] *= 1 + 1e-12
    return np.linalg.cholesky(matrices)[:, places, places]


def is_long(order: Ids) -> bool:
    """Whether a look at the residuals alone is both quicker and as good."""
    return len(order) >= 4 * _BLOCK
