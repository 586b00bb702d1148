"""The reasons to doubt each curve's minimum. They are those of a fit of one curve."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.elimination import diagonal
from regress_gui.fitting.curves.batch.factors import Factors
from regress_gui.fitting.nonlinear.judgement import vague_among
from regress_gui.fitting.qr.conditioning import RANK_TOLERANCE
from regress_gui.table.rows import Flags, Floats, Ids, in_runs

_CLEAR = 0.15
"""A relative error. A curve all of whose scales are known better than this is not looked into."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Each array is unknowns × curves."""

    spent: Flags
    """Those that take up a degree of freedom."""
    tangled: Flags
    """Those that can change with no change in the curves."""
    vague: Flags
    conditioning: Floats
    """How many times larger each error is for the other unknowns being free."""
    spends: Floats
    """The degrees of freedom that each curve takes up, with its part of the shared ones."""

    @classmethod
    def of(cls, batch: Batch, fits: Fits, factors: Factors, vague: Flags | None = None) -> Verdicts:
        """Which are `vague` is found out, unless that is known."""
        form, factor = batch.points.form, factors.whole
        sizes = np.sqrt(diagonal(fits.grams)[:-1])
        sizes[form.common] = np.hypot.reduce(sizes[form.common], axis=1, keepdims=True)
        errors = np.sqrt(np.einsum("ijc,ijc->ic", factor, factor))
        lost = ~(np.abs(diagonal(factor)) * sizes < 1 / RANK_TOLERANCE) | (sizes == 0)
        spent = factors.free & ~lost
        tangled = factors.free & (lost | ~(errors * sizes < 1e-2 / RANK_TOLERANCE))
        tangled &= (factors.free & lost).any(axis=0)

        good = np.isfinite(fits.q)
        spends = spent[: form.shapes.stop].sum(axis=0) + spent[form.common].sum(axis=0) / good.sum()
        dof = batch.points.counts - spends
        scatters = np.sqrt(fits.q / np.maximum(dof, 1))
        if form.shared:
            scatters[:] = np.sqrt(fits.q[good].sum() / max(dof[good].sum(), 1))
        loose = ~(errors * scatters < _CLEAR * np.abs(fits.unknowns)) & good
        if vague is None:
            vague = _vague(batch, fits, factor * spent * scatters, loose)
        return cls(spent, tangled, vague & factors.free, errors * sizes, spends)


def _vague(batch: Batch, fits: Fits, factor: Floats, loose: Flags) -> Flags:
    """A curve's own θ are judged with the shared parameters fixed, and those over all curves."""
    form, vague = batch.points.form, np.zeros(loose.shape, bool)
    shapes, own = form.shapes, factor[form.shapes, : form.shapes.stop]
    scales = np.array([node not in form.placed for node in form.nodes[shapes]], bool)
    doubtful = np.flatnonzero(loose[shapes][scales | ~scales.any()].any(axis=0))
    for curves in in_runs(doubtful, 4_096):
        answers, thetas = partial(_answers, batch, fits, curves), fits.unknowns[shapes, curves].T
        vague[shapes, curves] = vague_among(answers, thetas, own[:, :, curves].transpose(2, 0, 1)).T
    shared = [form.nodes.index(node) for node in form.shared if node in form.model.shapes]
    if loose[shared].any():
        answers, thetas = partial(_shared_answers, batch, fits, shared), fits.unknowns[shared, 0]
        vague[shared] = vague_among(answers, thetas[None], factor[shared, form.common, 0][None]).T
    return vague


def _answers(batch: Batch, fits: Fits, curves: Ids, thetas: Floats) -> Floats:
    """The lengths of J's columns at each of these θ, were the data to lie on the fitted curves."""
    shapes, found = batch.points.form.shapes, np.empty(thetas.shape)
    trials = thetas.shape[1]
    for places, block in batch.points.blocks(curves, trials):
        owners = curves[places]
        residuals = batch.columns(block, fits.unknowns[:, owners])[-1]
        noise = residuals if block.root_weights is None else residuals / block.root_weights
        exact = replace(block, y=block.y - np.nan_to_num(noise))
        exact = exact.part(np.arange(len(places)).repeat(trials), noise.shape[1])
        unknowns = fits.unknowns[:, owners := owners.repeat(trials)]
        unknowns[shapes] = thetas[places].reshape(len(owners), -1).T
        *columns, residuals = batch.columns(exact, batch.clipped(owners, unknowns), owners)
        defined = np.isfinite(np.vecdot(residuals, residuals))
        sizes = [np.where(defined, np.sqrt(np.vecdot(one, one)), -1) for one in columns[shapes]]
        found[places] = np.transpose(sizes).reshape(len(places), trials, -1)
    return found


def _shared_answers(batch: Batch, fits: Fits, places: list[int], thetas: Floats) -> Floats:
    """The same over all the curves, for the shared parameters in these places."""
    found, good = [], fits[np.isfinite(fits.q)]
    for theta in thetas[0]:
        good.unknowns[places] = theta[:, None]
        moved = batch.at(good.curves, good.unknowns)
        sizes = np.sqrt(diagonal(moved.grams)[places].sum(axis=1))
        found.append(np.where(np.isfinite(moved.q).all(), sizes, -1))
    return np.array([found])
