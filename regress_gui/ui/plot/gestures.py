"""What the mouse does between a press and a release, on any plot."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from regress_gui.plotting.scene import Scale, Scene
from regress_gui.table.rows import NO_ROWS, Ids, among, as_ids, row_set, without
from regress_gui.ui.plot.navigation import Navigable
from regress_gui.ui.widgets import theme

Key, Modifier, Button = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton


class Gesture:
    """From a press to a release. Places are pixels from the plot's top left corner."""

    def __init__(self, canvas: Navigable, start: QPointF) -> None:
        self.canvas, self.session, self.start, self.frame = (
            canvas,
            canvas.session,
            start,
            canvas.frame,
        )
        self.token = object()
        """Makes the edits of this gesture one step to undo."""

    def click(self, modifiers: Qt.KeyboardModifier) -> None:
        """The pointer was released where it was pressed."""
        rows, selection = self.canvas.points_at(self.start), self.session.selection
        if modifiers & (Modifier.ControlModifier | Modifier.ShiftModifier):
            rows = (
                without(selection, rows)
                if among(selection, rows).any()
                else row_set(selection, rows)
            )
        if self.canvas.shows_rows:
            self.session.select(rows)

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None: ...

    def finish(self, keep: bool) -> None: ...

    def paint(self, painter: QPainter) -> None: ...


class Pan(Gesture):
    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
        self.canvas.pan(self.frame, place - self.start)


class RubberBand(Gesture):
    _box = QRectF()
    _adding = False

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self._box = QRectF(self.start, place).normalized()
        self._adding = bool(modifiers & Modifier.ControlModifier)
        self.canvas.viewport().update()

    def finish(self, keep: bool) -> None:
        if keep:
            before = self.session.selection if self._adding else NO_ROWS
            work = partial(self._enclosed, self.canvas.plotted, before)
            self.session.jobs.run("select", "Selecting", work, self.session.select)

    def _enclosed(self, scene: Scene, before: Ids) -> Ids:
        found, box = [before], self._box
        for points in scene.points:
            for rows in points.chunks() if points.are_rows else ():
                x, y = self.frame.pixels(*points.read(rows))
                inside = (
                    (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
                )
                ids = as_ids(rows)[inside]
                found.append(points.behind(ids) if points.behind else ids)
        return row_set(*found)

    def paint(self, painter: QPainter) -> None:
        colour = theme.role(theme.Role.Highlight)
        painter.setPen(colour)
        colour.setAlphaF(0.12)
        painter.setBrush(colour)
        painter.drawRect(self._box)


def to_pixel(scale: Scale, pixel: float) -> float:
    """The value at a pixel, without the digits that a pixel cannot resolve."""
    value = scale.at(pixel)
    step = abs(scale.at(pixel + 1) - value)
    return round(value, -int(np.floor(np.log10(step)))) + 0.0 if 0 < step < np.inf else value
