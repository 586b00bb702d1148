"""One convention for equal minima throughout a batch."""

from __future__ import annotations

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch, Fits
from regress_gui.fitting.curves.batch.elimination import diagonal
from regress_gui.fitting.curves.batch.points import ROUNDING
from regress_gui.fitting.nonlinear.marquardt import Effort
from regress_gui.fitting.nonlinear.search.exchanges import exchanges
from regress_gui.fitting.nonlinear.search.symmetry import Conventions
from regress_gui.table.rows import Floats, Ids

_REFIT, _WITNESS = Effort(2e-3, 30, 1e-6), Effort(1e-6, 30, 1e-6)


def in_convention(batch: Batch, fits: Fits, starts: Floats) -> Fits:
    """In place. Of the θ that give the very same curve, each curve gets the one to report."""
    form, points = batch.points.form, batch.points
    curves, shapes = np.flatnonzero(np.isfinite(fits.q)), form.shapes
    if not len(curves) or shapes.start == shapes.stop:
        return fits
    model = form.own(fits.unknowns[form.common, 0])
    # The clearest curve tells which changes keep a curve as it is.
    clearness = (diagonal(fits.grams)[:-1] * fits.unknowns**2)[shapes].min(axis=0) / fits.q
    first = np.lexsort((np.nan_to_num(clearness[curves]), fits.converged[curves]))[-1]
    curves = np.roll(curves, -first)

    def moved(which: Ids, thetas: Floats) -> Fits:
        unknowns = fits.unknowns[:, which]
        unknowns[shapes] = thetas.T
        return batch.at(which, unknowns)

    def refit(places: Ids, thetas: Floats, fixed: list[int]) -> Floats:
        return batch.descend(moved(curves[places], thetas), _REFIT, fixed).unknowns[shapes].T

    if not all(exchange.relabels for exchange in exchanges(model)):  # Refits must gain nothing.
        fits[curves[:1]] = batch.descend(fits[curves[:1]], _WITNESS)
    before = fits.unknowns[shapes][:, curves].T
    thetas = Conventions(
        points.projection(model, curves[:1]),
        before.copy(),
        fits.unknowns[len(model.plain) : shapes.start, curves].T < 0,
        starts[:, curves].T,
        {variable: points.extent(variable)[curves] for variable in model.positions.values()},
    ).applied(refit)
    changed = (thetas != before).any(axis=1)
    others = moved(curves[changed], thetas[changed])
    others.converged = fits.converged[others.curves]
    rounding = 1e8 * ROUNDING * points.squares[others.curves]
    same = others.q <= fits.q[others.curves] * (1 + 1e-6) + rounding
    fits[others.curves[same]] = others[same]
    return fits
