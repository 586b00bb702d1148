"""The lowest minimum of each curve, with any shared parameters standing still.

A few curves are searched from random draws. Their solutions are the pool from which all the others
take one start. A curve that then looks wrong gets more starts, and as a last resort the search that
it would have had alone, for as long as that is seen to help.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regress_gui.fitting.curves.batch.conventions import in_convention
from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.elimination import inverse_factor
from regress_gui.fitting.curves.batch.points import ROUNDING
from regress_gui.fitting.curves.batch.starts import Sites, cohorts_of
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.fitting.nonlinear.search.clues import Clues
from regress_gui.fitting.nonlinear.search.starts import RandomStarts
from regress_gui.fitting.nonlinear.search.trials import sample_of, search
from regress_gui.table.rows import NO_ROWS, Flags, Floats, Ids, in_runs

FIRST, FURTHER = Effort(2e-3, 10, 1e-4), Effort(2e-3, 30, 1e-3)
_RANKS = [0, 1, 3, 7, 15, 30]
"""Of the draws that are descended from. The very best tend to lie in one valley."""
_FEW = 24
"""So many curves are all given every start."""
_MOST_RETRIES, _MOST_IDLE = 6, 2
_LEAST_ROUGH = 20_000
"""Points, for single precision to gain anything."""
_MOST_PATTERNS, _COMMON = 4, 0.1
_MODELS = 4
"""The curves of a cohort whose data shape its draws."""


class Search:
    def __init__(self, batch: Batch, shared: Floats, starts: Floats, seed: int) -> None:
        """`starts` are θ × curves, and NaN where there is none."""
        self._batch, self._points, self._form = batch, batch.points, batch.points.form
        self._model, self._starts = self._form.own(shared), starts
        self._seed, self._random = seed, np.random.default_rng(seed)
        self._cohorts = cohorts_of(self._points, self._model)
        self._size = min(32 * len(starts) ** 2, 1_000)
        unknowns = np.zeros(batch.low.shape)
        unknowns[self._form.common] = shared[:, None]
        self.fits = Fits.blank(np.arange(len(self._cohorts)), unknowns)

    def begun(self) -> Search:
        """With one minimum for each curve."""
        curves = np.flatnonzero(np.isinf(self.fits.q))
        if not np.isnan(self._starts).any():
            self.keep(curves, self._starts[:, curves], FURTHER)
        elif len(curves):
            pilot = np.sort(self._random.permutation(curves)[: self._size])
            self.attempt(pilot, _RANKS[: 3 if len(self.fits.q) <= _FEW else 1], FIRST)
            if len(rest := np.setdiff1d(curves, pilot, assume_unique=True)):
                in_convention(self._batch, self.fits, self._starts)
                self.attempt(rest, [], FIRST)
        return self

    def mended(self) -> Search:
        """Those that look wrong are tried again, until few of them gain by it."""
        if not np.isnan(self._starts).any():
            return self
        self._try_other_signs()
        # Where the curve has corners, Q has a minimum between any two points.
        every = len(self.fits.q) <= _FEW or self._model.has_corners
        curves = np.flatnonzero(self._suspicious() | every)
        for _ in range(_MOST_RETRIES):
            if not len(curves) or self.attempt(curves, _RANKS, FURTHER).mean() < 0.02:
                break
            curves = curves[self._suspicious()[curves]]
        self._search_alone()
        return self

    def _try_other_signs(self) -> None:
        """Another sign of an exponent may give another curve that fits about as well, with nothing
        to show which is better. So each pattern of signs that is common is tried on all curves."""
        fits, tried = self.fits, list[int]()
        signed = [node not in self._form.placed for node in self._model.shapes]

        def patterns() -> Ids:
            return 2 ** np.arange(sum(signed)) @ (fits.unknowns[self._form.shapes][signed] < 0)

        if np.ptp(patterns()):
            in_convention(self._batch, fits, self._starts)
        for _ in range(_MOST_PATTERNS):
            own = patterns()
            kinds, counts = np.unique(
                own[fits.converged & ~np.isin(own, tried)], return_counts=True
            )
            if counts.max(initial=0) <= _COMMON * len(own):
                return
            tried.append(kind := kinds[counts.argmax()])
            if len(others := np.flatnonzero(own != kind)):
                self.attempt(others, [], FURTHER, own == kind)

    def attempt(
        self, curves: Ids, ranks: list[int], effort: Effort, donors: Flags | bool = True
    ) -> Flags:
        """From the best of the donors' solutions, and from these ranks of fresh draws."""
        fits, shapes = self.fits, self._form.shapes
        going = curves[np.isfinite(fits.q[curves]) & ~fits.converged[curves]]
        owners, thetas = [going], [fits.unknowns[shapes][:, going].T]
        solved = dict(
            self._by_cohort(self._random.permutation(np.flatnonzero(fits.converged & donors)))
        )
        for number, cohort in self._by_cohort(curves):
            known = fits.unknowns[shapes][:, solved.get(number, NO_ROWS)[: self._size]].T
            if not ranks and len(known) < (self._size / 2 if donors is True else 1):
                known = np.vstack([known, self._draws(cohort)])
            pools = [(known, [0])] if len(known) else []
            pools += [(self._draws(cohort), ranks)] if ranks else []
            for part in in_runs(cohort, 8_192):
                sites = Sites(self._points, self._model, part)
                for pool, wanted in pools:
                    owners.append(part.repeat(len(wanted)))
                    thetas.append(sites.best(pool, wanted))
        before, owned = fits.q[curves], np.concatenate(owners)
        starts = self._starts[:, owned]
        starts[:, : len(going)] = np.nan
        self.keep(owned, np.where(np.isnan(starts), np.vstack(thetas).T, starts), effort)
        return fits.q[curves] < before * (1 - 0.5 / self._points.counts[curves])

    def _by_cohort(self, curves: Ids) -> Iterator[tuple[int, Ids]]:
        order = curves[self._cohorts[curves].argsort(kind="stable")]
        for own in np.split(order, np.flatnonzero(np.diff(self._cohorts[order])) + 1):
            if len(own):
                yield int(self._cohorts[own[0]]), own

    def _draws(self, cohort: Ids) -> Floats:
        random, pools = self._random, []
        for curve in (models := random.permutation(cohort)[: _MODELS if self._form.placed else 2]):
            whole, starts = (
                self._points.projection(self._model, curve[None]),
                self._starts[:, curve],
            )
            sample = sample_of(whole, 320 if self._form.placed else 16, random)
            draws = RandomStarts(sample, Clues.first(whole), random, 4 * self._size // len(models))
            pools.append(draws.thetas(starts, np.isnan(starts)))
        return np.vstack(pools)

    def keep(self, curves: Ids, thetas: Floats, effort: Effort) -> None:
        """Descend from each of these, and keep each curve's lowest."""
        for places in in_runs(np.arange(len(curves))):
            unknowns = self.fits.unknowns[:, curves[places]]
            unknowns[self._form.shapes] = thetas[:, places]
            last = effort
            if self._points.counts[curves[places]].sum() > _LEAST_ROUGH:
                unknowns = self._batch.approach(curves[places], unknowns, effort, self.fits.q)
                last = replace(effort, steps=effort.steps // 3, damping=1e-6)
            found = self._batch.descend(
                self._batch.at(curves[places], unknowns), last, bars=self.fits.q
            )
            least = self.fits.q.copy()
            np.minimum.at(least, found.curves, found.q)
            best = found[(found.q == least[found.curves]) & np.isfinite(found.q)]
            self.fits[best.curves] = best

    def _structure(self) -> Floats:
        """How many standard deviations above chance the likeness of neighbouring residuals is."""
        fits, counts = self.fits, self._points.counts
        likeness = np.where(fits.q > 1e12 * ROUNDING * self._points.squares, fits.lags / fits.q, 0)
        return np.where(likeness > 0.1, likeness * np.sqrt(counts), 0)

    def _excess(self) -> Floats:
        """The same for the scatter, among that of all curves: as it is, or relative to y if that
        differs less between them."""
        counts, squares = self._points.counts, self._points.squares + 1e-280
        dof = np.maximum(counts - self._form.shapes.stop, 1)
        variances = np.maximum(self.fits.q, 1e12 * ROUNDING * squares) / dof
        logs = np.log([variances, variances * counts / squares]).clip(-1e3, 1e3)
        low, middle = np.quantile(logs[:, :: len(dof) // 500 + 1], [0.16, 0.5], axis=1)
        best = (middle - low).argmin()
        deviations: Floats = np.maximum(np.sqrt(2 / dof), 0.5 * (middle - low)[best])
        return (logs[best] - middle[best]) / deviations  # type: ignore[no-any-return]

    def _suspicious(self) -> Flags:
        """In a long curve a wrong minimum shows clearly, so more is asked of the signs of one."""
        fits, shapes, counts = self.fits, self._form.shapes, self._points.counts
        factor = inverse_factor(fits.grams, self._batch.free(fits)[: shapes.stop])[shapes]
        variances = np.einsum("ijc,ijc->ic", factor, factor) * fits.q / counts
        loose = ~(variances < fits.unknowns[shapes] ** 2)
        loose[[node in self._form.placed for node in self._model.shapes]] = False
        wrong = np.maximum(self._structure(), self._excess()) > 2.3 + np.minimum(counts / 100, 1)
        return ~fits.converged | wrong | loose.any(axis=0)  # type: ignore[no-any-return]

    def _search_alone(self) -> None:
        fits = self.fits
        # Among many curves, some look a little wrong by chance.
        limit = max(2.3, np.sqrt(2 * np.log(len(fits.q))) + 0.5)
        idle, tried = 0, np.zeros(len(fits.q), bool)
        while idle < _MOST_IDLE:
            badness = np.maximum(self._structure(), self._excess() / 1.5)
            badness[np.isinf(fits.q)] = np.inf
            if not len(wrong := np.flatnonzero((badness > limit) & ~tried)):
                return
            curve = wrong[[badness[wrong].argmax()]]
            projection, before = self._points.projection(self._model, curve), fits.q[curve[0]]
            thetas = search(projection, self._starts[:, curve[0]], self._seed)
            self.keep(curve, thetas[:1].T, FURTHER)
            tried[curve], idle = True, idle + 1
            if fits.q[curve[0]] < before * (1 - 1 / self._points.counts[curve[0]]):
                idle = 0
                self.attempt(wrong, [], FURTHER)
