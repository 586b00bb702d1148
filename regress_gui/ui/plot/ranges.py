"""The Range tool. One range restricts the fit, and several are a curve each."""

from __future__ import annotations

import numpy as np
from PySide6.QtCore import QPointF, Qt

from regress_gui.project.edits import fits
from regress_gui.ui.plot.gestures import Gesture, to_pixel
from regress_gui.ui.plot.navigation import REACH, Navigable


class SetRange(Gesture):
    def __init__(self, canvas: Navigable, start: QPointF, further: bool) -> None:
        """A drag from an end moves that. Any other replaces a lone range, unless it is to be a
        `further` one."""
        super().__init__(canvas, start)
        self._ranges = ranges = self.session.state.fit.series.spans
        self._anchor = to_pixel(self.frame.x, start.x())
        self._place = len(ranges) if further or len(ranges) > 1 else 0
        distances = np.abs(self.frame.x.place(np.array(ranges, float)) - start.x())
        if not further and np.fmin.reduce(distances, None, initial=np.inf) <= REACH:
            self._place, end = divmod(int(np.nanargmin(distances)), 2)
            self._anchor = ranges[self._place][1 - end]

    def click(self, modifiers: Qt.KeyboardModifier) -> None:
        """Of several, only the one that is clicked goes."""
        x, ranges = self.frame.x.at(self.start.x()), self._ranges
        kept = [(low, high) for low, high in ranges if not low <= x <= high]
        if len(ranges) == 1 or len(kept) < len(ranges):
            self.session.apply(fits.set_ranges(kept if len(ranges) > 1 else ()))

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        low, high = sorted((self._anchor, to_pixel(self.frame.x, place.x())))
        ranges = list(self._ranges)
        ranges[self._place : self._place + 1] = [(low, high)]
        self.session.apply(fits.set_ranges(ranges), self.token)

    def finish(self, keep: bool) -> None:
        if not keep:
            self.session.retract(self.token)
