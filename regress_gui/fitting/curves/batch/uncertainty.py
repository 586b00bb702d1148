"""The intervals and p-values of the curves in a batch."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

import numpy as np

from regress_gui.fitting.curves.batch.following import Deviances
from regress_gui.fitting.curves.batch.laws import Laws
from regress_gui.fitting.curves.batch.profiles import OfCurves, Profiles
from regress_gui.fitting.curves.batch.solver import Solved
from regress_gui.fitting.intervals.formulas import Formulas, coefficient
from regress_gui.fitting.intervals.profiling import paired, profiled_p_values, stops_of
from regress_gui.formula.expression import Expression
from regress_gui.table.rows import Flags, Floats, Ids, runs

_CURVES = 2_048
"""Profiled at a time."""


class BatchUncertainty:
    """Of some curves, numbered as in the batch. Its tables are [value, error, the error to quote,
    low, high] × curves × quantities."""

    def __init__(
        self,
        solved: Solved,
        laws: Laws,
        curves: Ids,
        factors: Floats,
        scatters: Floats,
        level: float,
        signed: Collection[Expression],
    ) -> None:
        """`factors` are of their parameters' covariances. The `signed` ones keep their sign."""
        if weighting := (batch := solved.batch).points.form.following:
            deviances = Deviances(batch.points, batch.low, batch.high, weighting, solved.fits)
            solved = replace(solved, batch=deviances)
        self._solved, self.laws, self._curves, self._level = solved, laws, curves, level
        self._factors, self._scatters, self._form = factors, scatters, solved.batch.points.form
        centres, unknowns = solved.batch.points.centres[curves], solved.fits.unknowns[:, curves]
        self._values = self._form.parameters(centres, unknowns).T
        self._own = Formulas([coefficient(k) for k in range(factors.shape[1])], factors.shape[1])
        self._scales = np.array([node in signed for node in self._form.nodes])
        self._known: Floats | None = None

    @np.errstate(all="ignore")
    def of_parameters(self, profiled: bool) -> Floats:
        table = self._symmetric(self._values, self._factors)
        if profiled:
            self._known = self._profiled(table, self._own, self._factors, self._stops)
            tangled = np.zeros(self._values.shape, bool)
            tangled[:, self._form.places] = self._solved.verdicts.tangled.T[self._curves]
            table[3:, tangled] = self._stops[tangled].T
        return table

    @np.errstate(all="ignore")
    def of_formulas(self, formulas: Formulas, profiled: bool) -> Floats:
        (count, size), each = self._values.shape, len(formulas.expressions)
        values, slopes = formulas(
            self._values.repeat(each, axis=0), np.tile(np.arange(each), count)
        )
        slopes = slopes.reshape(count, each, size)
        directions = slopes @ np.nan_to_num(self._factors)
        # One parameter's error may be undefined where a quantity does not rest on it.
        directions[((slopes != 0) & np.isnan(self._factors[:, None, :, 0])).any(axis=2)] = np.nan
        table = self._symmetric(values.reshape(count, each), directions)
        if profiled:
            self._profiled(
                table, formulas, directions, np.tile([-np.inf, np.inf], (count, each, 1))
            )
        return table

    @np.errstate(all="ignore")
    def p_values(self, table: Floats, profiled: bool) -> Floats:
        values, errors, _, *ends = table
        laws, curves, size = self.laws, self._curves, values.shape[1]
        chances = laws.p_values(
            curves, self._factors, np.where(errors == 0, np.nan, values / errors)
        )

        def towards_zero(which: Ids, level: float) -> tuple[Floats, Flags]:
            own, places = np.unique(which // size, return_inverse=True)
            walkers, t_values = places * size + which % size, np.zeros((len(own), size))
            allowed = self._allowed(own, self._factors[own], level).ravel()[walkers]
            ends = self._profiles(self._own, own).towards_zero(walkers, allowed)
            t_values.flat[walkers] = ends.heights / self._scatters[own[places]]
            return laws.p_values(curves[own], self._factors[own], t_values).flat[
                walkers
            ], ends.values == 0

        if not profiled:
            return chances
        stops = np.where(
            ((errors == 0) | ~(self._scatters[:, None] > 0))[:, :, None], np.nan, self._stops
        )
        intervals = np.reshape(ends, (2, -1)).T
        found = profiled_p_values(
            chances.flatten(), intervals, stops.reshape(-1, 2), self._level, towards_zero
        )
        return np.where(np.isnan(stops[:, :, 0]), chances, found.reshape(-1, size))

    @cached_property
    def _stops(self) -> Floats:
        batch, places = self._solved.batch, self._form.places
        stops = np.tile([-np.inf, np.inf], (*self._values.shape, 1))
        bounds = batch.low.T[self._curves], batch.high.T[self._curves]
        stops[:, places] = stops_of(self._values[:, places], *bounds, self._scales)
        return stops

    def _symmetric(self, values: Floats, directions: Floats) -> Floats:
        errors = np.hypot.reduce(directions, axis=2, initial=0)
        half = self.laws.half_widths(self._curves, directions, self._level)
        quoted = half / self.laws.quantiles(self._curves, self._level)[:, None]
        quoted = np.where(quoted > errors * (1 + 1e-9), quoted, errors)
        return np.array([values, errors, quoted, values - half, values + half])

    def _units(self, places: Ids, level: float) -> Floats:
        curves = self._curves[places]
        return (
            self.laws.quantiles(curves, level) * self.laws.excess[curves] * self._scatters[places]
        )

    def _allowed(self, places: Ids, directions: Floats, level: float) -> Floats:
        """The √(rise in Q) that would give the law's own half widths if the model were linear."""
        half = self.laws.half_widths(self._curves[places], directions, level)
        allowed = (
            half / np.hypot.reduce(directions, axis=2, initial=0) * self._scatters[places, None]
        )
        return np.where(
            np.isfinite(allowed) & (allowed > 0), allowed, self._units(places, level)[:, None]
        )

    def _profiles(self, formulas: Formulas, places: Ids) -> Profiles:
        quantities = OfCurves(self._solved.batch, formulas, self._curves[places])
        return Profiles(self._solved, quantities, self._scales, self._units(places, self._level))

    def _profiled(
        self, table: Floats, formulas: Formulas, directions: Floats, stops: Floats
    ) -> Floats:
        """Write the ends into the table, and give the unknowns there: curves × ends × unknowns."""
        each, noisy = table.shape[2], np.flatnonzero(self._scatters > 0)
        thetas = np.zeros((len(self._curves), 2 * each, len(self._scales)))
        for places in (noisy[run] for run in runs(len(noisy), _CURVES)):
            allowed = self._allowed(places, directions[places], self._level).ravel()
            known = None if self._known is None else self._known[places]
            ends = self._profiles(formulas, places).intervals(
                stops[places].reshape(-1, 2), allowed, known
            )
            table[3:, places] = paired(ends.values, bool(self._form.following)).T.reshape(
                2, -1, each
            )
            thetas[places] = ends.thetas.reshape(len(places), 2 * each, -1)
        table[3:, ~np.isfinite(table[0])] = np.nan
        return thetas
