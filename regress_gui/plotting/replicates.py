"""The points of a curve that have the same x, shown as their mean. The fit still uses each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from regress_gui.plotting.data import PlotData
from regress_gui.plotting.scene import Pair, Points
from regress_gui.series.usage import SAMPLE
from regress_gui.table.rows import Flags, Floats, Ids, Rows, among, as_ids, row_set

SHOWN_AS = {"points": "points", "mean ± SD": "sd", "mean ± SEM": "sem"}


def has_replicates(data: PlotData) -> bool:
    """Whether most points have one, as far as a sample shows. A few ties are no replicates."""
    if data.against_fitted or data.axes.y.classes or not data.usage.n:
        return False
    points = data.usage.sample
    if data.listing.several and data.usage.n > SAMPLE:
        points = data.listing.members(int(data.curve_of(points[:1])[0]))[:SAMPLE]
    places = data.abscissas(points) + 1j * data.curve_of(points)
    counts = np.unique(places[np.isfinite(places)], return_counts=True)[1]
    return bool(counts[counts > 1].sum() >= max(counts.sum() / 2, 1))


@dataclass(frozen=True, eq=False)
class _Sets:
    of_point: Ids
    """For each point its set of replicates, or −1."""
    leads: Flags
    """Whether a point stands for its set. One that was changed comes first."""
    means: Floats
    errors: Floats


@dataclass(frozen=True, eq=False)
class Means:
    data: PlotData

    @cached_property
    def _sets(self) -> _Sets:
        data, points = self.data, np.flatnonzero(self.data.usage.used)
        (x, y), curves = data.observed(points), data.curve_of(points)
        order = np.lexsort((~among(data.changed, points), x, curves))
        points, x, y, curves = points[order], x[order], y[order], curves[order]
        first = (np.diff(curves, prepend=-2) != 0) | (np.diff(x, prepend=np.nan) != 0)
        sets = first.cumsum() - 1
        counts = np.bincount(sets)
        with np.errstate(all="ignore"):
            means = np.bincount(sets, y) / counts
            variances = np.bincount(sets, (y - means[sets]) ** 2) / (counts - 1)
        errors = np.sqrt(variances / counts if data.view.replicates == "sem" else variances)
        of_point, leads = np.full(data.table.size, -1), np.zeros(data.table.size, bool)
        of_point[points], leads[points[first]] = sets, True
        return _Sets(of_point, leads, np.append(means, np.nan), np.append(errors, np.nan))

    def shown(self, points: Points) -> Points:
        """A layer with a mean in place of each set. A point that is left out stays as it is."""
        chunks = partial(self._leading, points)
        return replace(points, chunks=chunks, read=self._read, bars=self._bars, behind=self._behind)

    def _leading(self, points: Points) -> Iterator[Ids]:
        sets = self._sets
        for ids in map(as_ids, points.chunks()):
            yield ids[sets.leads[ids] | (sets.of_point[ids] < 0)]

    def _read(self, rows: Rows) -> Pair:
        (x, y), sets = self.data.observed(rows), self._sets.of_point[rows]
        return x, np.where(sets < 0, y, self._sets.means[sets])

    def _bars(self, rows: Rows) -> Pair:
        tall = self._sets.errors[self._sets.of_point[rows]]
        return np.full(len(tall), np.nan), tall

    def _behind(self, points: Ids) -> Ids:
        sets = self._sets.of_point
        chosen = sets[points]
        return row_set(points, np.flatnonzero(np.isin(sets, chosen[chosen >= 0])))
