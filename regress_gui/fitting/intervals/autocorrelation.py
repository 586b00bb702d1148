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

from regress_gui import cancel
from regress_gui.table.rows import Flags, Floats, Ids, Rows, runs

_BLOCK = 4_096
_TIMES = 18
"""Correlation times, from half a row to half the table."""
_SHARES = np.array([1, 0.8, 0.55, 0.3, 0.1, 0.02])
"""Of the variance that is correlated."""
_ODDS = 4.0
"""By which the grid must beat white noise. Independent rows pass about one time in sixty."""
_MOST_ZOOMS, _ENOUGH_MODELS = 2, 3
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
        count = len(edges := _edges(n)) - 1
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
            cosines = cosine_transform(read(run).T).T
            means.append(cosines[0].copy())
            add(cosines[1:], np.arange(1, len(cosines)) / len(cosines))
        add(cosine_transform(np.array(means).T).T, np.arange(len(means)) / n)
        assert grams is not None
        filled = sums[0] > 0
        return cls(np.pi * sums[1, filled] / sums[0, filled], sums[0, filled], grams[filled])

    @classmethod
    def of_residuals(cls, residuals: Floats) -> Bands:
        """With no terms, which is a quick first look at a long table."""
        whole = len(residuals) // _BLOCK * _BLOCK
        blocks, means, fast = residuals[:whole].reshape(-1, _BLOCK), [], np.zeros(_BLOCK - 1)
        for run in runs(len(blocks), 16):
            cosines = cosine_transform(blocks[run])
            means.append(cosines[:, 0].copy())
            fast += np.einsum("ij,ij->j", cosines[:, 1:], cosines[:, 1:])
        slow = cosine_transform(np.concatenate(means))
        frequencies = np.append(np.arange(len(slow)) / whole, np.arange(1, _BLOCK) / _BLOCK)
        counts = np.append(np.ones(len(slow)), np.full(_BLOCK - 1, len(slow)))
        squares = np.append(slow**2, fast)
        starts = np.unique(frequencies.searchsorted(_edges(whole)[:-1]))
        counts, moments, squares = np.add.reduceat(
            [counts, counts * frequencies, squares], starts, 1
        )
        return cls(np.pi * moments / counts, counts, squares[:, None, None])


def cosine_transform(values: Floats) -> Floats:
    """The orthonormal DCT-II along the last axis, by Makhoul's reordering. Importing `scipy.fft`
    would take longer than a whole fit."""
    n = values.shape[-1]
    spectrum = np.fft.rfft(
        np.concatenate([values[..., ::2], values[..., 1::2][..., ::-1]], axis=-1)
    )
    spectrum *= math.sqrt(2 / n) * np.exp(-0.5j * np.pi / n * np.arange(n // 2 + 1))
    spectrum[..., 0] /= math.sqrt(2)
    return np.concatenate([spectrum.real, -spectrum.imag[..., (n - 1) // 2 : 0 : -1]], axis=-1)


def _edges(n: int) -> Floats:
    """Of the bands, in units of π. Each is about a quarter higher than the last."""
    return np.append(0, np.geomspace(0.5 / n, 1, math.ceil(4 * math.log(n)) + 2))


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
        times = np.geomspace(0.5, bands.counts.sum() / 2, _TIMES)
        places = np.arange(_TIMES, dtype=float), np.arange(len(_SHARES), dtype=float)
        spacing = 1.0
        for zoom in range(_MOST_ZOOMS + 1):
            spectra = _spectra(
                bands.frequencies,
                np.exp(np.interp(places[0], np.arange(_TIMES), np.log(times))),
                np.interp(places[1], np.arange(len(_SHARES)), _SHARES),
            )
            log_ratios, scales = _likelihoods(bands, spectra)
            chances = np.exp(log_ratios - log_ratios.max())
            if not (zoom or log_ratios.max() + math.log(chances.mean()) > math.log(_ODDS)):
                return None
            if chances.sum() > _ENOUGH_MODELS:
                break
            # A long table tells neighbours on the grid apart, so the truth may lie between them.
            best = np.unravel_index(chances.argmax(), tuple(map(len, places)))
            spacing /= 3
            around = spacing * np.arange(-5, 6)
            places = (
                np.unique((places[0][best[0]] + around).clip(0, _TIMES - 1)),
                np.unique((places[1][best[1]] + around).clip(0, len(_SHARES) - 1)),
            )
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


def _spectra(frequencies: Floats, times: Floats, shares: Floats) -> Floats:
    """(Times × shares) × frequencies, for noise of unit variance."""
    decay = np.exp(-1 / times)[:, None, None]
    # 1 − 2ρ·cos ω + ρ², written so that it keeps its digits as ρ nears 1.
    distance = (1 - decay) ** 2 + 4 * decay * np.sin(frequencies / 2) ** 2
    spectra: Floats = shares[:, None] * (1 - decay**2) / distance + 1 - shares[:, None]
    return spectra.reshape(-1, len(frequencies))


def _likelihoods(bands: Bands, spectra: Floats) -> tuple[Floats, Floats]:
    """Each model's restricted log-likelihood less that of white noise, and its variance in units
    of the residuals' mean square."""
    dof = bands.counts.sum() - (bands.grams.shape[1] - 1)
    batches = runs(len(spectra), max(1, 2_000_000 // bands.grams[0].size))
    # The last pivot is the generalized least-squares Q, and the others give det JᵀV⁻¹J.
    pivots = np.concatenate(
        [_pivots(np.tensordot(1 / spectra[run], bands.grams, 1)) for run in batches]
    )
    scales = pivots[:, -1] ** 2 / bands.grams[:, -1, -1].sum()
    determinants = np.log(spectra) @ bands.counts + 2 * np.log(pivots[:, :-1]).sum(axis=1)
    # One curve of a joint fit has only its part of J, which is neither orthonormal nor normal to r.
    white = _pivots(bands.grams.sum(axis=0)[None])[0]
    determinants -= 2 * np.log(white[:-1]).sum()
    return -(determinants + 2 * dof * np.log(pivots[:, -1] / white[-1])) / 2, scales


def _pivots(matrices: Floats) -> Floats:
    """The diagonals of their Cholesky factors."""
    places = np.arange(matrices.shape[1])
    matrices[:, places, places] *= 1 + 1e-12
    return np.linalg.cholesky(matrices)[:, places, places]


def may_be_correlated(cosines: Floats) -> Flags:
    """For a batch of the cosine transforms of the whitened [J | r], batch × columns × n: a quick
    look that passes over most independent rows. Each frequency's leverage stands in for J."""
    n, power = cosines.shape[2], cosines[:, -1] ** 2
    spectra = _spectra(np.pi * np.arange(n) / n, np.geomspace(0.5, n / 2, _TIMES), _SHARES)
    left = 1 - np.einsum("bij,bij->bj", cosines[:, :-1], cosines[:, :-1])
    scales = power @ (1 / spectra.T) / power.sum(axis=1, keepdims=True)
    log_ratios = -(left @ np.log(spectra.T) + left.sum(axis=1, keepdims=True) * np.log(scales)) / 2
    return np.exp(log_ratios.clip(max=50)).mean(axis=1) > _ODDS / 2  # type: ignore[no-any-return]


def is_long(order: Ids) -> bool:
    """Whether a look at the residuals alone is both quicker and as good."""
    return len(order) >= 4 * _BLOCK
