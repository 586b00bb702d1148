"""What residuals suggest: where a feature lies, how often a wave turns, and whether anything is
left to find."""

from __future__ import annotations

import math
from copy import copy

import numpy as np

from regress_gui.fitting.nonlinear.projection import Projection, measured_parts
from regress_gui.fitting.periodogram import periodogram
from regress_gui.fitting.qr.norms import norm
from regress_gui.fitting.sampling import chances_by
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Floats

_PADDING = 8
_MOST_CYCLES, _CYCLES_PER_ROW = 25_000, 25


class Clues:
    def __init__(self, projection: Projection, misses: Floats, reach: int = 0) -> None:
        """Waves are looked for up to the frequency that the usual gap between rows resolves.
        Uneven rows resolve faster ones, which count up to `reach` cycles over their range."""
        self._projection, self._reach = projection, reach
        self._misses = np.nan_to_num(misses / (np.abs(misses).max() or 1))
        self.size = norm(misses)
        self._spectra: dict[Expression, tuple[Floats, int]] = {}

    @classmethod
    def first(cls, projection: Projection) -> Clues:
        """From what the plain part and a constant leave of y."""
        design = projection.root_weights[:, None]
        if plain := projection.plain:
            design = np.column_stack([design, plain.jacobian(projection.values) * design])
        y = projection.y * projection.root_weights
        return cls(projection, y - design @ np.linalg.lstsq(design, y)[0])

    def reaching(self, reach: int) -> Clues:
        other = copy(self)
        other._reach, other._spectra = reach, {}
        return other

    def chances(self) -> Floats:
        return chances_by(self._misses**2 + 1e-30)

    def chances_on(self, sample: Projection) -> Floats:
        chances = self.chances()[self._projection.rows.searchsorted(sample.rows)]
        return chances / chances.sum()  # type: ignore[no-any-return]

    def has_structure(self) -> bool:
        """Whether neighbours miss alike, more than chance would have them."""
        for variable in dict.fromkeys(measured_parts(self._projection.model.formula)):
            misses = self._misses[self._projection.values.of(variable).argsort(kind="stable")]
            least = max(0.1, 2.3 / math.sqrt(len(misses)))
            if misses[1:] @ misses[:-1] > least * (misses @ misses):
                return True
        return False

    def fast_wave_competes(self, variable: Expression) -> bool:
        """Whether a wave too fast for the usual gap is about as strong as any slower one."""
        power, usual = self._spectrum(variable)
        return bool(power[usual:].max(initial=0) > 0.4 * power[:usual].max())

    def fast_wave_stands_out(self, variable: Expression) -> bool:
        """Whether such a wave is stronger than noise would give at any of these frequencies."""
        power, usual = self._spectrum(variable)
        return bool(power[usual:].max(initial=0) > math.log(len(power)) + 3)

    def cycles(
        self, sample: Projection, variable: Expression, random: np.random.Generator, count: int
    ) -> Floats:
        """Over the sample's range of `variable`: most at peaks of the spectrum, and the rest
        anywhere."""
        power, _ = self._spectrum(variable)
        # A peak that stands out from its neighbours counts even beside a far stronger trend.
        summits = np.flatnonzero((power >= np.roll(power, 1)) & (power >= np.roll(power, -1)))
        # Of aliases, which are equally strong, the slowest comes first.
        strongest = summits[np.argsort(-power[summits] / (1.0 + summits) ** 0.1)[:40]]
        ranks = (len(strongest) + 1) ** random.random(count) ** 2 - 1
        chosen = (strongest[ranks.astype(int)] + random.normal(0, 0.7, count)) / _PADDING
        most = len(power) / _PADDING
        anywhere = 0.2 * (most / 0.2) ** random.random(count)
        own, whole = (np.ptp(rows.values.of(variable)) for rows in (sample, self._projection))
        cycles = np.clip(np.where(random.random(count) < 0.7, chosen, anywhere), 0.1, most)
        return cycles * (own / whole if own > 0 else 1)  # type: ignore[no-any-return]

    def _spectrum(self, variable: Expression) -> tuple[Floats, int]:
        """The periodogram, and how much of it the usual gap resolves."""
        if variable not in self._spectra:
            u = self._projection.values.of(variable)
            self._spectra[variable] = _resolved_spectrum(u, self._misses, self._reach)
        return self._spectra[variable]


def usual_cycles(u: Floats) -> float:
    """Over the range of u, of the fastest wave that the median gap resolves."""
    gaps = np.diff(np.unique(u[np.isfinite(u)]))
    return float(min(gaps.sum() / np.median(gaps) / 2, 10 * len(gaps))) if len(gaps) else 0.0


def _resolved_spectrum(u: Floats, misses: Floats, reach: int) -> tuple[Floats, int]:
    distinct = np.unique(u[np.isfinite(u)])
    if len(distinct) < 3:
        return np.ones(_PADDING), _PADDING
    span, gaps = distinct[-1] - distinct[0], np.diff(distinct)
    steps = gaps / np.median(gaps)
    cycles = usual = min(usual_cycles(distinct), _MOST_CYCLES)
    if np.abs(steps - steps.round()).max() > 1e-3 or steps.min() < 0.5:
        cycles = max(usual, min(reach, _CYCLES_PER_ROW * len(distinct)))
    shares = np.nan_to_num((u - distinct[0]) / span).clip(0, 1)
    power = periodogram(shares, misses, 2 ** math.ceil(math.log2(4 * cycles)), _PADDING)
    return power[: int(_PADDING * cycles) + 1], int(_PADDING * usual) + 1
