"""Weights that follow the fit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.points import Block
from regress_gui.fitting.intervals.losses import deviance_rises
from regress_gui.fitting.methods.quasi_likelihood import usable
from regress_gui.series.weighting import Weighting
from regress_gui.table.rows import Flags, Floats, Ids

_MOST_ROUNDS, _MOST_GROWTH = 40, 30


def reweighted(
    batch: Batch, fits: Fits, settle: Callable[[Batch, Fits], Fits], tolerance: float
) -> tuple[Batch, Fits, Flags]:
    """Fit, weigh by the fit, and repeat (Fisher's scoring); and which curves settled. One whose
    weights run away, as near σ = 0, keeps its last ones."""
    points, weighting = batch.points, batch.points.form.following
    assert weighting
    assert points.root_weights is not None
    now, owners = points.root_weights, fits.curves.repeat(points.counts)
    most = _MOST_GROWTH * np.maximum.reduceat(now, points.firsts)[owners]
    for _ in range(_MOST_ROUNDS):
        fitted = points.form.at(points.values, fits.unknowns[:, owners], points.centres[owners])
        following = weighting.root_weights_at(points.values, fitted)
        fine = np.logical_and.reduceat(usable(following) & (following < most), points.firsts)
        moving = np.maximum.reduceat(np.abs(following / now - 1), points.firsts) > tolerance
        if not (fine & moving).any():
            break
        now = np.where(fine[owners], following, now)
        batch = replace(batch, points=points.weighted(now))
        fits = settle(batch, batch.at(fits.curves, fits.unknowns))
    return batch, fits, fine & ~moving


def edged(batch: Batch) -> Flags:
    """The curves with a point whose own y has σ = 0, such as a count of zero. Their profiles have
    to keep to that edge."""
    points = batch.points
    if not (weighting := points.form.following):
        return np.zeros(len(points.counts), bool)
    edges = np.isinf(weighting.root_weights_at(points.values, points.y))
    return np.logical_or.reduceat(edges, points.firsts)


@dataclass(frozen=True, eq=False)
class Deviances(Batch):
    """For a profile. Q is the quasi-deviance, and J and r have the weights of the curve at hand."""

    weighting: Weighting
    minimum: Fits

    def columns(self, block: Block, unknowns: Floats, solve: Ids | None = None) -> list[Floats]:
        columns = super().columns(replace(block, root_weights=None), unknowns)
        values = self.points.on(block.measured)
        root_weights = self.weighting.root_weights_at(values, block.y - columns[-1])
        return [column * root_weights * block.real for column in columns]

    def rises(self, curves: Ids, unknowns: Floats) -> Floats:
        found, form = np.empty(len(curves)), self.points.form
        for places, block in self.points.blocks(curves, 4):
            values, centres = (
                self.points.on(block.measured),
                self.points.centres[curves[places], None],
            )
            ends = self.minimum.unknowns[:, curves[places], None], unknowns[:, places, None]
            start, end = (form.at(values, one, centres) + 0 * block.y for one in ends)
            rises = deviance_rises(self.weighting, values, block.y, start, end)
            found[places] = (rises * block.real).sum(axis=1)
        return np.where(np.isfinite(found), found, np.inf)
