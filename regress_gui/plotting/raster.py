"""Points brought down to what a page can show: a few markers, or a count for each pixel."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from regress_gui import cancel
from regress_gui.errors import counted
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
    lost: int = 0
    """How many points have no place on a logarithmic axis."""

    @classmethod
    def of(cls, points: Points, frame: Frame) -> Raster:
        width, height = int(frame.x.pixels) + 1, int(frame.y.pixels) + 1
        found: list[tuple[Ids, Floats, Floats]] = [(NO_ROWS, np.empty(0), np.empty(0))]
        grids, total, lost = None, 0, 0
        for rows in points.chunks():
            cancel.progress(np.nan)
            x, y = points.read(rows)
            pixel_x, pixel_y = frame.pixels(x, y)
            if (frame.x.log or frame.y.log) and (points.are_rows or points.fit is not None):
                lost += int((((x <= 0) & frame.x.log) | ((y <= 0) & frame.y.log)).sum())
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
            return cls(frame, ids, pixel_x, pixel_y, lost=lost)
        cells = np.flatnonzero(grids[0])
        counts = grids[0].reshape(height, width)
        pixel_y, pixel_x = np.add(np.divmod(cells, width), 0.5)
        return cls(frame, grids[1][cells], pixel_x, pixel_y, counts, lost)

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

    def image(self, points: Points, dark: bool) -> NDArray[np.uint8]:
        """Red, green, blue and opacity for each pixel. The opacity goes by the logarithm of its
        count, and a lone point is 3 × 3."""
        assert self.counts is not None
        near = _around(self.counts, np.add).astype(np.float32)
        density = np.log(np.maximum(near, 1)) / np.log(max(float(near.max()), 8))
        looks, places = zip(*replace(points, shade=None).looks(self.rows), strict=True)
        words = b"".join(bytes.fromhex(look.colours[dark][1:] + "00") for look in looks)
        colours, kinds = np.frombuffer(words, np.uint32), np.zeros(near.shape, np.int32)
        for kind, own in enumerate(places[1:], 1):
            kinds[self.pixel_y[own].astype(int), self.pixel_x[own].astype(int)] = kind
        pixels = colours[_around(kinds, np.maximum) if len(looks) > 1 else kinds]
        image = pixels.view(np.uint8).reshape(*near.shape, 4)
        image[..., 3] = np.where(near > 0, (1 + density) * (127.5 * looks[0].opacity), 0)
        return image


def about_lost(rasters: Iterable[Raster]) -> str:
    lost = sum(raster.lost for raster in rasters)
    return f"Not shown on the log axis: {counted(lost, 'point')} at or below 0." if lost else ""


def _around(grid: NDArray[np.int32], join: np.ufunc) -> NDArray[np.int32]:
    """Each cell joined with its eight neighbours."""
    padded = np.pad(grid, 1)
    lines = join(join(padded[:-2], padded[1:-1]), padded[2:])
    return join(join(lines[:, :-2], lines[:, 1:-1]), lines[:, 2:])  # type: ignore[no-any-return]
