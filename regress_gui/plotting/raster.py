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
    pixel_x: Floats
    pixel_y: Floats
    counts: NDArray[np.int32] | None = None
    """Height × width."""

    @classmethod
    def of(cls, points: Points, frame: Frame) -> Raster:
        width, height = int(frame.x.pixels) + 1, int(frame.y.pixels) + 1
        found: list[tuple[Ids, Floats, Floats]] = [(NO_ROWS, np.empty(0), np.empty(0))]
        grids, total = None, 0
        for rows in points.chunks():
            cancel.progress(np.nan)
            pixel_x, pixel_y = frame.pixels(*points.read(rows))
            ids = as_ids(rows)
            seen = (pixel_x >= 0) & (pixel_x < width) & (pixel_y >= 0) & (pixel_y < height)
            if not seen.all():
                ids, pixel_x, pixel_y = ids[seen], pixel_x[seen], pixel_y[seen]
            found.append((ids, pixel_x, pixel_y))
            total += len(ids)
            if total > MOST_MARKERS:
                grids = grids or (
                    np.zeros(width * height, np.int32),
                    np.empty(width * height, np.int64),
                )
                while found:
                    ids, pixel_x, pixel_y = found.pop()
                    cells = pixel_y.astype(np.int64) * width + pixel_x.astype(np.int64)
                    np.add.at(grids[0], cells, np.int32(1))
                    grids[1][cells] = ids
        if grids is None:
            ids, pixel_x, pixel_y = (np.concatenate(parts) for parts in zip(*found, strict=True))
            return cls(frame, ids, pixel_x, pixel_y)
        cells = np.flatnonzero(grids[0])
        counts = grids[0].reshape(height, width)
        pixel_y, pixel_x = np.add(np.divmod(cells, width), 0.5)
        return cls(frame, grids[1][cells], pixel_x, pixel_y, counts)

    def nearest(self, pixel_x: float, pixel_y: float, reach: float) -> tuple[float, int]:
        """The distance to the nearest point within `reach`, and its row; else infinity and −1."""
        # Pixels come in order of their line, so only a few lines need to be searched.
        first, last = (
            (0, None)
            if self.counts is None
            else self.pixel_y.searchsorted((pixel_y - reach, pixel_y + reach))
        )
        distances = np.hypot(self.pixel_x[first:last] - pixel_x, self.pixel_y[first:last] - pixel_y)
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
