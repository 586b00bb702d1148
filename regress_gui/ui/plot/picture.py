"""The points of a scene as one cached image, so that a frame costs the same at any size."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from regress_gui.plotting.raster import Raster
from regress_gui.plotting.scene import Frame, Points, Scene
from regress_gui.plotting.styles import MOST_CAPPED
from regress_gui.table.rows import NO_ROWS, Floats, Ids, among
from regress_gui.ui.plot import painting
from regress_gui.ui.widgets import theme

_FOLLOWING = 1_500
"""How many points that shift with the fit are redrawn on each frame of a drag."""
_MOST_BARS = 1_000


@dataclass(frozen=True, eq=False)
class Survey:
    """A scene's points in one frame. It is made off the window's thread."""

    frame: Frame
    layers: tuple[tuple[Points, Raster], ...]
    selection: Ids
    caps: bool

    @classmethod
    def of(cls, scene: Scene, frame: Frame, selection: Ids) -> Survey:
        layers = list(scene.points)
        if len(selection) and (rows := next((p for p in layers if p.are_rows), None)):
            shown = scene.visible(selection) if scene.visible else selection
            layers.append(_rings(rows).only(shown))
        rasters = tuple((points, Raster.of(points, frame)) for points in layers)
        return cls(frame, rasters, selection, scene.style.caps)

    @property
    def rasters(self) -> list[Raster]:
        return [raster for points, raster in self.layers if points.style != "selected"]

    def point_at(self, pixel_x: float, pixel_y: float, reach: float) -> tuple[Points, int] | None:
        """Of this fit or of another. Of points in one place, the uppermost is taken."""
        found = [
            (*raster.nearest(pixel_x, pixel_y, reach), points)
            for points, raster in self.layers[::-1]
            if points.are_rows or points.fit is not None
        ]
        _, row, points = min(found, key=lambda one: one[0], default=(0, -1, None))
        return (points, row) if points and row >= 0 else None

    def crowding(self, points: Points) -> float:
        """A crowd does not make the markers in front of it smaller."""
        counts = (
            len(raster.rows)
            for other, raster in self.layers
            if other.style != "crowd" or points.style == "crowd"
        )
        return painting.crowding(max(counts, default=0))


def _rings(points: Points) -> Points:
    return replace(points, style="selected", bars=None, shade=None, series=None)


def _with_caps(bars: Floats, half: float) -> Floats:
    """Each is a row x₁, y₁, x₂, y₂, and is upright or level."""
    x, y = (half * (bars[:, k] != bars[:, k + 2]) for k in (1, 0))
    across = np.column_stack([-x, -y, x, y])
    bars, across = (part[np.isfinite(bars).all(axis=1)] for part in (bars, across))
    return np.concatenate([bars, *(np.tile(end, 2) + across for end in np.hsplit(bars, 2))])


def blank_image(frame: Frame, ratio: float) -> QImage:
    size = int(frame.x.pixels * ratio) + 1, int(frame.y.pixels * ratio) + 1
    image = QImage(*size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    return image


class Picture:
    def __init__(
        self, survey: Survey, ratio: float, zoom: float, dragged: int | None = None
    ) -> None:
        """During a drag it holds only what stays still, and `paint_moving` adds the rest."""
        self.survey, self.dragged, self._zoom = survey, dragged, zoom
        frame = survey.frame
        self._image = blank_image(frame, ratio)
        self._following: dict[str, Ids] = {}
        with QPainter(self._image) as painter:
            for points, raster in survey.layers:
                keep = raster.rows != (dragged if points.are_rows else None)
                if dragged is not None and points.follows_fit:
                    rows = raster.spread(_FOLLOWING)
                    self._following[points.style] = rows[rows != dragged]
                elif raster.counts is not None:
                    painter.drawImage(QPointF(), painting.density(raster, points))
                else:
                    self._draw(painter, points, raster.rows[keep], frame)

    def paint(self, painter: QPainter, frame: Frame) -> None:
        """While a new picture is on its way, this one is stretched to where its points now are."""
        old = self.survey.frame
        if frame == old:
            painter.drawImage(QPointF(), self._image)
        elif (frame.x.log, frame.y.log) == (old.x.log, old.y.log):
            x, y = (
                old.x.value(np.array([0, old.x.pixels])),
                old.y.value(np.array([old.y.pixels, 0])),
            )
            (left, right), (top, bottom) = frame.near_pixels(x, y)
            painter.drawImage(QRectF(left, top, right - left, bottom - top), self._image)

    def paint_crowd(self, painter: QPainter, scene: Scene, frame: Frame) -> None:
        """During a drag, if it shifts with the fit."""
        for points in scene.points:
            if points.follows_fit and points.style == "crowd":
                self._draw(painter, points, self._following.get("crowd", NO_ROWS), frame)

    def paint_moving(self, painter: QPainter, scene: Scene, frame: Frame) -> None:
        assert self.dragged is not None
        row = np.array([self.dragged])
        for points in scene.points:
            if points.style == "ghost":  # The drag may have made one.
                rows = np.concatenate([self._following.get(points.style, NO_ROWS), row])
                self._draw(painter, points, rows, frame)
            elif points.follows_fit and points.style != "crowd":
                self._draw(painter, points, self._following.get(points.style, NO_ROWS), frame)
        if points_of_rows := next((p for p in scene.points if p.are_rows), None):
            selected = self._following.get("selected", NO_ROWS)
            if among(self.survey.selection, row)[0]:
                selected = np.concatenate([selected, row])
            # The used points' own error bars, if they have any.
            bare = replace(
                next(
                    (p for p in scene.points if p.style == "point" and p.are_rows), points_of_rows
                ),
                shade=None,
            )
            self._draw(painter, replace(bare, style="changed"), row, frame)
            self._draw(painter, _rings(bare), selected, frame)

    def _draw(self, painter: QPainter, points: Points, rows: Ids, frame: Frame) -> None:
        if not len(rows):
            return
        x, y = points.read(rows)
        pixel_x, pixel_y = frame.near_pixels(x, y)
        few = points.style in ("changed", "selected", "ghost") and len(rows) < 30
        zoom = self._zoom * (1 if few else self.survey.crowding(points))
        zoom = max(zoom, 0.8) if points.shade else zoom
        looks = list(points.looks(rows))
        if points.bars and len(rows) <= _MOST_BARS:
            wide, tall = points.bars(rows)
            for first, last in (((x - wide, y), (x + wide, y)), ((x, y - tall), (x, y + tall))):
                start = (
                    np.maximum(v, 1e-300) if s.log else v
                    for v, s in zip(first, (frame.x, frame.y), strict=True)
                )
                ends = np.column_stack([*frame.near_pixels(*start), *frame.near_pixels(*last)])
                capped = self.survey.caps and len(rows) <= MOST_CAPPED
                for look, own in looks:
                    faint = replace(look, opacity=(1 if capped else 0.7) * look.opacity)
                    lines = _with_caps(ends[own], 3 * zoom) if capped else ends[own]
                    painting.segments(painter, lines, theme.colour(faint))
        for look, own in looks:
            painting.markers(painter, pixel_x[own], pixel_y[own], look, zoom)
