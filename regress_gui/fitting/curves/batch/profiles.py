"""Profiles of quantities of independent curves.

Most ends are a few Newton steps from the textbook's: each goes as far as the local paraboloid of Q
allows (Venzon and Moolgavkar). Any other is left to the careful walkers of a one-curve profile.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch
from regress_gui.fitting.curves.batch.elimination import diagonal, eliminated
from regress_gui.fitting.curves.batch.factors import triangles_of
from regress_gui.fitting.curves.batch.following import Deviances
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.intervals.formulas import Formulas
from regress_gui.fitting.intervals.profile import Ends, Profile
from regress_gui.fitting.intervals.profiling import NEARNESS
from regress_gui.fitting.intervals.surface import Surface
from regress_gui.fitting.nonlinear.marquardt import scaled_by
from regress_gui.fitting.qr.norms import lengths
from regress_gui.table.rows import Flags, Floats, Ids

_MOST_STEPS, _TOLERANCE = 10, 0.02
_REACH = 4
"""An end is easy if no unknown is further off there than so many times what the textbook says."""
_MOST_CONDITIONING = 1e5


def _rises(solved: Solved, curves: Ids, unknowns: Floats, q: Floats) -> Floats:
    if isinstance(solved.batch, Deviances):
        return solved.batch.rises(curves, unknowns)
    return q - solved.fits.q[curves]


class Surfaces(Surface):
    """Q of some curves, each for `each` quantities in turn."""

    def __init__(self, solved: Solved, scales: Flags, curves: Ids, each: int) -> None:
        self._solved, self._curves, self._each, self.scales = solved, curves, each, scales
        self.origin = solved.fits.unknowns.T[curves]
        self.low, self.high = solved.batch.low.T[curves], solved.batch.high.T[curves]

    def of(self, which: Ids) -> Surfaces:
        return Surfaces(self._solved, self.scales, self._curves[which // self._each], 1)

    def linearized(self, thetas: Floats) -> tuple[Floats, Floats, Floats]:
        free = (self.low < self.high).T
        triangles = triangles_of(self._solved.batch, self._curves, thetas.T, free)
        q = np.square(triangles[:, :, -1]).sum(axis=1)
        rises = _rises(self._solved, self._curves, thetas.T, q)
        undefined = ~np.isfinite(rises + np.square(triangles).sum(axis=(1, 2)))
        rises[undefined], triangles[undefined] = np.inf, 0
        return rises, triangles, np.empty((len(thetas), 0, triangles.shape[2]))


@dataclass(frozen=True, eq=False)
class OfCurves:
    """Formulas of the parameters, for each of some curves in turn."""

    batch: Batch
    formulas: Formulas
    curves: Ids

    def __call__(self, thetas: Floats, which: Ids) -> tuple[Floats, Floats]:
        owners, formulas = np.divmod(which, len(self.formulas.expressions))
        form, centres = self.batch.points.form, self.batch.points.centres[self.curves[owners]]
        values, slopes = self.formulas(form.parameters(centres, thetas.T).T, formulas)
        return values, form.by_unknowns(centres, slopes.T).T

    def every(self, thetas: Floats) -> Floats:
        each = len(self.formulas.expressions)
        own = np.arange(len(self.curves) * each).reshape(-1, each)
        which = own.repeat(len(thetas) // len(self.curves), axis=0).ravel()
        return self(thetas.repeat(each, axis=0), which)[0].reshape(-1, each)


@dataclass(frozen=True, eq=False)
class Profiles:
    """Quantities are numbered curve by curve."""

    solved: Solved
    quantities: OfCurves
    scales: Flags
    """The unknowns that keep their sign."""
    units: Floats
    """For each curve, the √(rise in Q) that matters."""

    @property
    def _each(self) -> int:
        return len(self.quantities.formulas.expressions)

    def intervals(self, stops: Floats, allowed: Floats, known: Floats | None) -> Ends:
        """As `Profile.intervals`, with `known` as curves × any × unknowns."""
        which, sides = np.arange(len(stops)).repeat(2), np.tile([-1.0, 1.0], len(stops))
        ends = self._easy(which, allowed[which], sides)
        if len(hard := np.unique(which[np.isnan(ends.values)] // self._each)):
            own = (hard[:, None] * self._each + np.arange(self._each)).ravel()
            walkers = (2 * own[:, None] + [0, 1]).ravel()
            begun = Ends(*(array[walkers] for array in vars(ends).values()))
            rivals = None if known is None else np.vstack(list(known[hard]))
            found = self._careful(hard).intervals(stops[own], allowed[own], rivals, begun)
            ends.values[walkers], ends.thetas[walkers] = found.values, found.thetas
        return ends

    def towards_zero(self, which: Ids, allowed: Floats) -> Ends:
        ends = self._easy(which, allowed, None)
        if len(left := np.flatnonzero(np.isnan(ends.values))):
            hard, places = np.unique(which[left] // self._each, return_inverse=True)
            own = places * self._each + which[left] % self._each
            found = self._careful(hard).walk(own, np.zeros(len(own)), allowed[left], NEARNESS)
            ends.values[left], ends.heights[left] = found.values, found.heights
        return ends

    def _careful(self, places: Ids) -> Profile:
        curves, formulas = self.quantities.curves[places], self.quantities.formulas
        surfaces = Surfaces(self.solved, self.scales, curves, self._each)
        quantities = OfCurves(self.solved.batch, formulas, curves)
        return Profile(surfaces, quantities, self.units[places].repeat(self._each))

    def _easy(self, which: Ids, allowed: Floats, sides: Floats | None) -> Ends:
        """To the allowed rise on these sides, or else to zero. NaN where that is not easy."""
        solved, curves = self.solved, self.quantities.curves[which // self._each]
        batch, verdicts, origins = solved.batch, solved.verdicts, solved.fits.unknowns[:, curves]
        sound = solved.fits.converged & (verdicts.conditioning < _MOST_CONDITIONING).all(axis=0)
        sound &= (~verdicts.vague & (verdicts.spent | (batch.low == batch.high))).all(axis=0)
        ends = Ends(np.full(len(which), np.nan), np.zeros(len(which)), origins.T.copy())
        errors, active = lengths(solved.factors.own), np.flatnonzero(sound[curves])
        fits = solved.fits[curves[active]]
        for turn in range(_MOST_STEPS):
            own, most, thetas = curves[active], allowed[active], fits.unknowns
            values, gradients = self.quantities(thetas.T, which[active])
            newton, along = _directions(fits.grams, gradients.T, verdicts.spent[:, own])
            # After Newton's step, λ·along adds λ·variance to the value and λ²·variance to Q.
            rises = _rises(solved, own, thetas, fits.q) if turn else 0
            floor = rises - (newton * fits.grams[:-1, -1]).sum(axis=0)
            values, variances = (
                values + np.vecdot(newton.T, gradients),
                np.vecdot(along.T, gradients),
            )
            shifts = -values
            if sides is not None:
                shifts = sides[active] * np.sqrt(np.maximum(most**2 - floor, 0) * variances)
            multipliers = np.where(variances > 0, shifts / variances, 0)
            steps, heights = newton + multipliers * along, np.sqrt(floor + multipliers * shifts)
            tried = np.where(self.scales[:, None], scaled_by(thetas, steps), thetas + steps)

            scale = np.fmin(most, heights)
            near = np.abs(tried - origins[:, active]) <= _REACH * scale * errors[:, own]
            fine = (near & (batch.clipped(own, tried) == tried)).all(axis=0) & np.isfinite(floor)
            if sides is None:  # Zero may be beyond the allowed rise, or only to be approached.
                fine &= (heights < most) & (steps / thetas > -0.9)[self.scales].all(axis=0)
            moves = np.einsum("ic,ijc,jc->c", steps, fits.grams[:-1, :-1], steps)
            arrived = fine & (moves <= (_TOLERANCE * scale) ** 2) & (turn > 0)
            done, going = active[arrived], fine & ~arrived
            ends.values[done], ends.heights[done] = (values + shifts)[arrived], heights[arrived]
            ends.thetas[done] = tried.T[arrived]
            if not len(active := active[going]):
                break
            fits = batch.at(curves[active], tried[:, going], solve=False)
        return ends


def _directions(grams: Floats, gradients: Floats, free: Flags) -> tuple[Floats, Floats]:
    """(JᵀJ)⁻¹ times Jᵀr and times the gradients; NaN where J has nearly lost its rank."""
    size, squares = len(free), diagonal(grams)[:-1]
    solved = eliminated(np.concatenate([grams[:-1], gradients[:, None]], axis=1), free, squares)
    kept = diagonal(solved[:, :size]) > squares / _MOST_CONDITIONING**2
    return np.where((kept | ~free).all(axis=0), solved[:, size], np.nan), solved[:, size + 1]
