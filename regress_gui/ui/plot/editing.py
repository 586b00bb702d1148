"""The gestures that change the project: moving a point, adding one, and setting the fit range."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from regress_gui.errors import InputError
from regress_gui.plotting.data import PlotData
from regress_gui.project import edits
from regress_gui.series.placing import cell_for, handle
from regress_gui.ui.plot import painting
from regress_gui.ui.plot.gestures import Gesture, Modifier, Pan, RubberBand, to_pixel
from regress_gui.ui.plot.handles import Handles
from regress_gui.ui.plot.interaction import Interactive
from regress_gui.ui.plot.navigation import REACH, Navigable
from regress_gui.ui.session import LOCKED

TOOLS = {
    "move": "Drag a point to see the fit follow. Drag the background to pan; scroll to zoom.",
    "add": "Click the plot to add a point.",
    "select": "Drag a box around points, then exclude (E) or delete them.",
    "range": "Drag across the plot to fit only that range of x. Click to fit all again.",
}
Shape = Qt.CursorShape


def cells_for(
    plot_data: PlotData, row: int | None, x: float | None, y: float | None
) -> tuple[dict[str, float | str], str]:
    """The cells that put a point at x and y, and why any of those cannot be reached."""
    table, axes, obstacle = plot_data.table, plot_data.axes, ""
    cells: dict[str, float | str] = {}
    if plot_data.against_fitted and x is not None:
        x, obstacle = (
            None,
            "With several predictors the horizontal axis is the fit, "
            "so points move up and down only.",
        )
    for axis, target in ((axes.x, x), (axes.y, y)):
        if target is None:
            continue
        if axis.classes and axis.column:  # A class is one or the other.
            cells[axis.column] = axis.classes[target > 0.5]
            continue
        try:
            name = handle(table, axes, axis)
        except InputError as error:
            obstacle = str(error)
            continue
        if math.isfinite(value := cell_for(table, row, axis, name, target)):
            cells[name] = value
            if row is not None:
                table = edits.moved(table, row, {name: value})
        else:
            obstacle = f"No value of {name} puts {axis.name} there."
    return cells, obstacle


class MovePoint(Gesture):
    def __init__(self, canvas: Navigable, start: QPointF, plot_data: PlotData, row: int) -> None:
        super().__init__(canvas, start)
        self._plot_data, self._row, self._home = plot_data, row, canvas.place_of(row)
        self._begun, self._obstacle = False, ""

    def cells(self, by: QPointF) -> dict[str, float | str]:
        """The point keeps its distance from the pointer. An axis not moved along is unchanged."""
        place, frame = self._home + by, self.frame
        x = to_pixel(frame.x, place.x()) if abs(by.x()) >= 1 else None
        y = to_pixel(frame.y, frame.y.pixels - place.y()) if abs(by.y()) >= 1 else None
        cells, obstacle = cells_for(self._plot_data, self._row, x, y)
        if obstacle:
            self._obstacle = obstacle
            self.session.hinted.emit(obstacle)
        return cells

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if not self._begun:
            self._begun = True
            self.canvas.setCursor(Shape.ClosedHandCursor)
            self.session.hinted.emit("Shift keeps one axis still. Esc cancels.")
            self.session.begin_drag(self._row)
        by = place - self.start
        if modifiers & Modifier.ShiftModifier:
            by = QPointF(by.x(), 0) if abs(by.x()) > abs(by.y()) else QPointF(0, by.y())
        if drag := self.session.drag:
            drag.to(self.cells(by))

    def finish(self, keep: bool) -> None:
        self.session.hinted.emit(self._obstacle)
        self.session.end_drag(keep)
        if keep:
            self.session.select(np.array([self._row]))

    def paint(self, painter: QPainter) -> None:
        if self.session.state.dragged == self._row:
            inside = QRectF(QPointF(), self.canvas.area.size())
            painting.note(
                painter,
                self.canvas.describe(self._row)[1:3],
                self.canvas.place_of(self._row),
                inside,
            )


class Refused(Gesture):
    """On a point that follows its source. A click still selects it."""

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        self.canvas.setCursor(Shape.ForbiddenCursor)

    def finish(self, keep: bool) -> None:
        if keep:
            self.session.check_cells()


class AddPoint(Pan):
    def click(self, modifiers: Qt.KeyboardModifier) -> None:
        if not (plot_data := self.session.plot_data):
            return
        frame, place = self.frame, self.start
        x, y = to_pixel(frame.x, place.x()), to_pixel(frame.y, frame.y.pixels - place.y())
        cells, obstacle = cells_for(plot_data, None, x, y)
        if plot_data.against_fitted:
            self.session.warn(
                "A point needs a value for every predictor. Add it as a row of the table."
            )
        elif obstacle:
            self.session.warn(obstacle)
        else:
            self.session.apply(edits.add_point(cells))


class SetRange(Gesture):
    def __init__(self, canvas: Navigable, start: QPointF) -> None:
        super().__init__(canvas, start)
        self._before = self.session.state.fit.series.x_range
        self._anchor = to_pixel(self.frame.x, start.x())
        for grabbed, other in zip(self._before, self._before[::-1], strict=True):
            if abs(self.frame.x.place(np.array([grabbed]))[0] - start.x()) <= REACH:
                self._anchor = other

    def click(self, modifiers: Qt.KeyboardModifier) -> None:
        self.session.specify("Clear Fit Range", x_range=())

    def move(self, place: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        ends = sorted((self._anchor, to_pixel(self.frame.x, place.x())))
        self.session.specify("Set Fit Range", self.token, x_range=tuple(ends))

    def finish(self, keep: bool) -> None:
        if not keep:
            self.session.retract(self.token)


class Editor:
    """Turns presses on the fit's plot into gestures, by the tool in hand."""

    def __init__(self, canvas: Interactive) -> None:
        self._canvas, self._session = canvas, canvas.session
        self.tool = "move"
        self._nudging = object()
        canvas.begin, canvas.pointer_shape, canvas.nudge = self._begin, self._shape, self._nudge
        self.handles = Handles(canvas)
        canvas.decorate = self.handles.paint

    @property
    def _handling(self) -> bool:
        return self.tool == "move" or self.handles.placing.family is not None

    def holds(self, tool: str) -> bool:
        return self.tool == tool

    def begin_selecting(self, canvas: Navigable) -> Callable[..., Gesture | None]:
        """For another plot of the rows, on which they can be selected but not moved."""
        return lambda place, _: RubberBand(canvas, place) if self.tool == "select" else None

    def _begin(self, place: QPointF, _: Qt.KeyboardModifier) -> Gesture | None:
        canvas, plot_data = self._canvas, self._session.plot_data
        if self._handling and (gesture := self.handles.begin(place)):
            return gesture
        if self.tool == "select":
            return RubberBand(canvas, place)
        if self.tool == "range" and plot_data and not plot_data.against_fitted:
            return SetRange(canvas, place)
        if plot_data and (row := canvas.row_at(place)) is not None:
            if self._session.project.dataset.rule:
                return Refused(canvas, place)
            if not self._session.locked:
                return MovePoint(canvas, place, plot_data, row)
            self._session.hinted.emit(LOCKED)
        return AddPoint(canvas, place) if self.tool == "add" else None

    def _shape(self, place: QPointF) -> Qt.CursorShape | None:
        if self._handling and (shape := self.handles.pointer_shape(place)):
            return shape
        if self.tool == "range":
            return Shape.SplitHCursor
        if self.tool != "select" and self._canvas.row_at(place) is not None:
            fixed = self._session.locked or self._session.project.dataset.rule
            return Shape.PointingHandCursor if fixed else Shape.OpenHandCursor
        return None if self.tool == "move" else Shape.CrossCursor

    def _nudge(self, dx: int, dy: int, repeated: bool) -> bool:
        """A key that is held down makes one step to undo."""
        session, plot_data = self._session, self._session.plot_data
        if len(session.selection) != 1:
            return False
        self._nudging = self._nudging if repeated else object()
        row = int(session.selection[0])
        if plot_data and not self._canvas.stale and self._canvas.shows_rows:
            mover = MovePoint(self._canvas, QPointF(), plot_data, row)
            if cells := mover.cells(QPointF(dx, dy)):
                session.apply(edits.move_point(row, cells), self._nudging)
        return True
