"""How far the estimates of each curve fall from the truth: the `Law` of a batch."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from regress_gui import cancel
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.intervals.autocorrelation import (
    Bands,
    Noise,
    cosine_transform,
    may_be_correlated,
)
from regress_gui.fitting.intervals.law import LEAST_DOF, Law, overdispersion
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.sandwich import ties_shuffled
from regress_gui.table.rows import Floats, Ids

_MOST_SCREENED = 4_096
_MOST_COLUMNS = 120
"""Of the curves from which the noise of them all is told."""


class Laws:
    """Curves are numbered as in the batch. A quantity's direction is its gradient times the factor
    of the covariance, and the arrays of both are curves × quantities."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Problem, solved: Solved, dof: Floats, pooled: bool) -> None:
        """`dof` is that of each curve's textbook t."""
        self._problem, self._solved, weighting = problem, solved, problem.weighting
        q, left = solved.fits.q, solved.batch.points.counts - solved.verdicts.spends
        if pooled:
            q, left = (np.full(len(q), one[np.isfinite(q)].sum()) for one in (q, left))
        self.dof, self.excess = dof.copy(), np.ones(len(q))
        self.correlated: dict[int, Law] = {}
        self.covariances: Floats | None = None
        """Of one fit with one noise: each curve's, in the units of its directions."""
        if problem.fit.method.errors != "auto":
            return
        if weighting.counts_events(problem.axes.y.expression):
            self.excess = np.sqrt(overdispersion(q, left))
            self.dof = np.where(self.excess > 1, left, dof)
        curves = np.flatnonzero(solved.noisy & (left >= LEAST_DOF))
        misfits = np.sqrt(q / left) if weighting.sigma else np.ones(len(q))
        if pooled and len(curves):
            self.covariances = self._of_one_noise(curves)
            if self.covariances is not None:
                self.dof, self.excess = left, np.maximum(misfits, 1)
        for curve, noise in () if pooled else self._noises(curves):
            law = Law(np.eye(noise.grams.shape[1]), dof[curve], 1.0)
            self.correlated[curve] = law.correlated(noise, left[curve], misfits[curve])

    def quantiles(self, curves: Ids, level: float) -> Floats:
        from scipy.special import stdtrit

        dof, places = np.unique(self.dof[curves], return_inverse=True)
        found = stdtrit(dof, 0.5 + level / 2)[places]
        for place, law in self._among(curves):
            found[place] = law.quantile(level)
        return found  # type: ignore[no-any-return]

    def half_widths(self, curves: Ids, directions: Floats, level: float) -> Floats:
        found = self._errors(curves, directions) * self.quantiles(curves, level)[:, None]
        for place, law in self._among(curves):
            found[place] = law.half_widths(self._spent(curves[place], directions[place]), level)
        return found

    def p_values(self, curves: Ids, directions: Floats, t_values: Floats) -> Floats:
        """Two-sided, for distances in textbook standard errors."""
        from scipy.special import stdtr

        ratios = np.hypot.reduce(directions, axis=2, initial=0) / self._errors(curves, directions)
        found = 2 * stdtr(self.dof[curves, None], -np.abs(t_values) * np.fmin(ratios, 1))
        for place, law in self._among(curves):
            found[place] = law.p_values(
                self._spent(curves[place], directions[place]), t_values[place]
            )
        return found  # type: ignore[no-any-return]

    def _errors(self, curves: Ids, directions: Floats) -> Floats:
        variances = np.vecdot(directions, directions)
        if self.covariances is not None:
            variances = np.maximum(
                variances, np.vecdot(directions @ self.covariances[curves], directions)
            )
        return np.sqrt(variances) * self.excess[curves, None]  # type: ignore[no-any-return]

    def _among(self, curves: Ids) -> Iterator[tuple[int, Law]]:
        for place in np.flatnonzero(np.isin(curves, list(self.correlated))).tolist():
            cancel.progress(np.nan)
            yield place, self.correlated[curves[place]]

    def _spent(self, curve: int, directions: Floats) -> Floats:
        return directions[:, self._solved.verdicts.spent[:, curve]]

    def _whitened(self, curves: Ids) -> Iterator[tuple[Ids, Floats]]:
        """Runs of curves of one length, each with curves × [J·R⁻¹ | r] × points in order."""
        batch, fits = self._solved.batch, self._solved.fits
        points, factors = batch.points, self._solved.factors.whole * self._solved.verdicts.spent
        x, counts = points.values.of(self._problem.axes.x.expression), points.counts[curves]
        for count in np.unique(counts).tolist():
            for places, block in points.blocks(alike := curves[counts == count]):
                own, steps = alike[places], np.arange(count)
                columns = np.stack(
                    np.broadcast_arrays(*batch.columns(block, fits.unknowns[:, own])), 1
                )
                columns[:, :-1] = factors[:, :, own].T @ columns[:, :-1]
                if not np.diff(along := x[points.firsts[own, None] + steps]).all():
                    order = ties_shuffled(along, np.lexsort((columns[:, -1], along)))
                    columns = np.take_along_axis(columns, order[:, None], 2)
                yield own, np.nan_to_num(columns)

    def _noises(self, curves: Ids) -> Iterator[tuple[int, Noise]]:
        for own, columns in self._whitened(curves):
            if columns.shape[2] <= _MOST_SCREENED:
                suspect = may_be_correlated(cosine_transform(columns))
                own, columns = own[suspect], columns[suspect]
            for curve, rows in zip(own.tolist(), columns.swapaxes(1, 2), strict=True):
                if noise := _noise_of(
                    np.column_stack([self._spent(curve, rows[:, :-1]), rows[:, -1]])
                )[0]:
                    yield curve, noise

    def _of_one_noise(self, curves: Ids) -> Floats | None:
        """Its spectrum is told from some curves, end to end. Through the cosine transform, that
        gives the covariance of each curve's own columns and of its part of the shared ones."""
        from scipy.linalg import block_diag

        form, spent = self._solved.batch.points.form, self._solved.verdicts.spent
        first = form.common.start
        sample = np.random.default_rng(0).permutation(curves)[: _MOST_COLUMNS // first + 1]
        rows = {
            k: one.T for own, run in self._whitened(sample) for k, one in zip(own, run, strict=True)
        }
        design = block_diag(*(one[:, :first][:, spent[:first, k]] for k, one in rows.items()))
        residuals = np.concatenate([one[:, -1] for one in rows.values()])
        noise, bands = _noise_of(np.column_stack([design, residuals]))
        if noise is None:
            return None
        found = np.zeros((spent.shape[1], len(spent), len(spent)))
        for own, columns in self._whitened(curves):
            cosines, count = cosine_transform(columns[:, :-1]), columns.shape[2]
            frequencies = np.pi * np.arange(count) / count
            spectrum = np.interp(frequencies, bands.frequencies, noise.chances @ noise.spectra)
            found[own] = (cosines * spectrum) @ cosines.swapaxes(1, 2)
        found[:, form.common, form.common] = found[:, form.common, form.common].sum(axis=0)
        return found


def _noise_of(rows: Floats) -> tuple[Noise | None, Bands]:
    rows[:, -1] /= np.abs(rows[:, -1]).max()
    bands = Bands.of(rows.__getitem__, len(rows))
    try:
        return Noise.of(bands), bands
    except np.linalg.LinAlgError:  # The residuals are rounding, and lie within the model.
        return None, bands
