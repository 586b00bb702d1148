"""Points brought down to what a page can show: a few markers, or a count for each pixel."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regress_gui import cancel
from regress_gui.plotting.scene import Frame, Points
from regress_gui.table.rows import NO_ROWS, Floats, Ids, as_ids

MOST_MARKERS = 3_000


@dataclass(frozen=True, eq=False)
class Raster:
    frame: Frame
    rows: Ids
    """Every point in view or, where there are `counts`, one for each pixel that has any."""
    across: Floats
    down: Floats
    counts: NDArray[np.int32] | None = None
    """Height × width."""

    @classmethod
    def of(cls, points: Points, frame: Frame) -> Raster:
        width, height = int(frame.x.pixels) + 1, int(frame.y.pixels) + 1
        found: list[tuple[Ids, Floats, Floats]] = [(NO_ROWS, np.empty(0), np.empty(0))]
        grids, total = None, 0
        for rows in points.chunks():
            cancel.progress(np.nan)
            across, down = frame.pixels(*points.read(rows))
            ids = as_ids(rows)
            seen = (across >= 0) & (across < width) & (down >= 0) & (down < height)
            if not seen.all():
                ids, across, down = ids[seen], across[seen], down[seen]
            found.append((ids, across, down))
            total += len(ids)
            if total > MOST_MARKERS:
                grids = grids or (
                    np.zeros(width * height, np.int32),
                    np.empty(width * height, np.int64),
                )
                while found:
                    ids, across, down = found.pop()
                    cells = down.astype(np.int64) * width + across.astype(np.int64)
                    np.add.at(grids[0], cells, np.int32(1))
                    grids[1][cells] = ids
        if grids is None:
            ids, across, down = (np.concatenate(parts) for parts in zip(*found, strict=True))
            return cls(frame, ids, across, down)
        cells = np.flatnonzero(grids[0])
        counts = grids[0].reshape(height, width)
        down, across = np.add(np.divmod(cells, width), 0.5)
        return cls(frame, grids[1][cells], across, down, counts)

    def nearest(self, across: float, down: float, reach: float) -> tuple[float, int]:
        """The distance to the nearest point within `reach`, and its row; else infinity and −1."""
        # Pixels come in order of their line, so only a few lines need to be searched.
        first, last = (
            (0, None)
            if self.counts is None
            else self.down.searchsorted((down - reach, down + reach))
        )
        distances = np.hypot(self.across[first:last] - across, self.down[first:last] - down)
        if not len(distances) or distances.min() > reach:
            return np.inf, -1
        return float(distances.min()), int(self.rows[first + distances.argmin()])

    def spread(self, most: int) -> Ids:
        """At most `most` of the rows in view."""
        if len(self.rows) <= most:
            return self.rows
        return self.rows[np.random.default_rng(0).choice(len(self.rows), most, replace=False)]

    def opacity(self) -> Floats:
        """From 0 to 1 for each pixel, by the logarithm of its count. A lone point is 3 × 3."""
        assert self.counts is not None
        padded = np.pad(self.counts, 1)
        lines = padded[:-2] + padded[1:-1] + padded[2:]
        near = (lines[:, :-2] + lines[:, 1:-1] + lines[:, 2:]).astype(np.float32)
        density = np.log(np.maximum(near, 1)) / np.log(max(float(near.max()), 8))
        return np.where(near > 0, 0.5 + 0.5 * density, 0)
