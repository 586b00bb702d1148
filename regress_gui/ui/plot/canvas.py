"""A pyqtgraph view that paints a scene. pyqtgraph gives the axes; the marks are mapped to
pixels here, in double precision, so that log axes and x near 1e9 or 1e-18 need no special case."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter
from PySide6.QtWidgets import QGraphicsView

from regress_gui import cancel
from regress_gui.plotting.placing import emptiest, ink_of
from regress_gui.plotting.raster import about_lost
from regress_gui.plotting.scene import BREAK, Entry, Frame, Line, Scale, Scene
from regress_gui.plotting.ticks import Ticks, number_ticks, with_zero
from regress_gui.project.style import Note
from regress_gui.table.rows import NO_ROWS, Floats, Ids
from regress_gui.ui.jobs import Jobs
from regress_gui.ui.plot import lettering, painting
from regress_gui.ui.plot.dates import DateTicks
from regress_gui.ui.plot.picture import Picture, Survey, blank_image
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.faults import surviving

_QUIET_SECONDS = 0.03
_PAUSES_IN_MOTION = 5
"""Of that length, once a survey has been overtaken: it must outwait a slow frame."""
Framing = Callable[[Scene, Frame], Frame]
"""Chooses the view for a scene, given the present one."""


Words = str | int | Entry
"""The title or the legend by that word, a note by its number, or an entry of the legend."""


def everything(scene: Scene, _: Frame) -> Frame:
    return scene.frame()


def widened(scene: Scene, frame: Frame) -> Frame:
    """The axes hold still unless a point has left them, or the points now fill little of them."""
    wanted = scene.frame()
    for new, old in ((wanted.x, frame.x), (wanted.y, frame.y)):
        span = new.high - new.low
        inside = old.low <= new.low + span / 19 and new.high - span / 19 <= old.high
        if not inside or span < (old.high - old.low) / 2:
            return wanted
    return frame


@surviving
class Canvas(pg.PlotWidget):  # type: ignore[misc]
    framed = Signal()

    def __init__(self, jobs: Jobs, name: str) -> None:
        self._ready = False
        super().__init__(enableMenu=False)
        self.setAccessibleName(name)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setMinimumSize(160, 90)
        self.setAcceptDrops(False)
        self._jobs = jobs
        self.plotted = Scene()
        self.placeholder = ""
        self.stale = False
        """Whether what is shown waits for a newer fit."""
        self.picture: Picture | None = None
        self.selection: Ids = NO_ROWS
        self.titled = True
        """Whether the x axis has its title; of two plots that share it, one is enough."""
        self._scales = Scale(0, 1), Scale(0, 1)
        self._wanted: tuple[Scene, Framing | None] | None = None
        self._dragged: int | None = None
        self._backdrop: tuple[object, QImage] | None = None
        """The faint lines and points that are not in the picture, and what it was made for."""
        self._backdrop_of = self.plotted
        self._grid: tuple[list[float], list[float]] = [], []
        self._grid_lines: tuple[object, Floats] = None, np.empty((0, 4))
        self._dates = DateTicks(self.fontMetrics())
        self._axes_shown: object = None
        self._lettered: object = None
        self._emptiest: tuple[object, tuple[float, float]] = None, (0, 0)
        self.boxes: dict[Words, QRectF] = {}
        """Where its words were last painted, the uppermost last."""
        item = self.getPlotItem()
        item.hideButtons()
        self._box = item.getViewBox()
        self._box.disableAutoRange()
        self._box.sigResized.connect(self._resized)
        self._box.sigRangeChanged.connect(self._ranged)
        self._ready = True
        self._renew()

    @property
    def area(self) -> QRectF:
        """Where the marks go, in the widget's pixels."""
        return self._box.mapRectToScene(self._box.rect())  # type: ignore[no-any-return]

    @property
    def frame(self) -> Frame:
        area = self.area
        x, y = self._scales
        return Frame(
            Scale(x.low, x.high, max(area.width(), 1.0), x.log),
            Scale(y.low, y.high, max(area.height(), 1.0), y.log),
        )

    @property
    def large(self) -> bool:
        """Whether there are too many points to survey within a frame."""
        return False

    @property
    def zoom(self) -> float:
        """Marks grow with the type, as they do for a presentation."""
        return max(1.0, self.fontMetrics().height() / 17)

    @property
    def lettering(self) -> QFont:
        return lettering.font_of(self.plotted.style, self.font())

    def present(self, scene: Scene, framing: Framing | None = None) -> None:
        """Show `scene` once its points have been surveyed, which for many takes a while."""
        if self._wanted and framing in (
            None,
            widened,
        ):  # A framing that was overtaken still counts.
            framing = self._wanted[1] or framing
        now, selection = self.frame, self.selection
        if (scene.log_x, scene.log_y) != (now.x.log, now.y.log) and framing in (None, widened):
            framing = everything
        pauses = _PAUSES_IN_MOTION if self._wanted else 1
        self._wanted = scene, framing

        large = self.large

        def work() -> Survey:
            # While a slider or the view moves, frames come first and the survey waits.
            for _ in range(pauses if large else 0):
                time.sleep(_QUIET_SECONDS)
                cancel.progress(np.nan)
            frame = framing(scene, now) if framing else now
            x, y = replace(frame.x, pixels=now.x.pixels), replace(frame.y, pixels=now.y.pixels)
            return Survey.of(scene, Frame(x, y), selection)

        def done(survey: Survey) -> None:
            self.plotted, self.stale, self._wanted, self._dragged = scene, False, None, None
            self._backdrop_of = scene
            self.picture = Picture(survey, self.devicePixelRatioF(), self.zoom)
            self._set_frame(survey.frame if framing else self.frame)

        if not self.isVisible():
            self._jobs.drop(self)
            return
        patience = 0 if large else None
        if (
            not self._jobs.run(self, "", work, done, patience=patience)
            and framing is not everything
        ):
            # The lines need no survey, so they do not wait for it.
            self.plotted, self._dragged = scene, None
            self.stale |= any(points.follows_fit and points.are_rows for points in scene.points)
            self.viewport().update()

    def follow(self, scene: Scene, row: int, stale: bool, crowd: bool) -> None:
        """Show one frame of a drag. The axes and the cached points hold still, and so does a
        faint crowd unless it is asked for."""
        if crowd or self._dragged != row:
            self._backdrop_of = scene
        if self._wanted:
            self._jobs.drop(self)
            self._wanted = None
        if self.picture and self._dragged != row:
            self.picture = Picture(self.picture.survey, self.devicePixelRatioF(), self.zoom, row)
        self.plotted, self.stale, self._dragged = scene, stale, row
        self.viewport().update()

    def redraw(self, scene: Scene) -> None:
        """For a scene with the same points as the last."""
        if self._wanted:
            self.present(scene, self._wanted[1])
        else:
            self.plotted = scene
            self.viewport().update()

    def refresh(self) -> None:
        if self._dragged is None or self._wanted:
            self.present(*(self._wanted or (self.plotted, None)))

    def wipe(self) -> None:
        """For when the rows that are shown mean nothing any more."""
        self._jobs.drop(self)
        self.plotted, self.picture, self.selection = Scene(), None, NO_ROWS
        self._wanted = self._dragged = self._backdrop = None
        self._backdrop_of = self.plotted
        self.viewport().update()

    def wait(self) -> None:
        self.stale = True
        self.viewport().update()

    def highlight(self, rows: Ids) -> None:
        self.selection = rows
        self.refresh()

    def look_at(self, x: Scale, y: Scale) -> None:
        self._set_frame(Frame(x, y))
        stale = self.stale
        self.refresh()
        self.stale &= stale

    def share_x(self, x: Scale) -> None:
        """Take the x axis of a linked plot, also for a scene that is still on its way."""
        if self._wanted and (framing := self._wanted[1]):
            self._wanted = self._wanted[0], lambda scene, now: Frame(x, framing(scene, now).y)
        self.look_at(x, self.frame.y)

    def _set_frame(self, frame: Frame) -> None:
        moved = [(s.low, s.high, s.log) for s in (frame.x, frame.y)] != [
            (s.low, s.high, s.log) for s in self._scales
        ]
        self._scales = frame.x, frame.y
        self._box.setRange(
            xRange=(frame.x.low, frame.x.high), yRange=(frame.y.low, frame.y.high), padding=0
        )
        self._label_axes()
        self.viewport().update()
        if moved:
            self.framed.emit()

    def _ranged(self, _: object, ends: list[list[float]]) -> None:
        """Follow a range that was set through pyqtgraph's own interface."""
        pairs = list(zip(self._scales, ends, strict=True))
        if any(
            abs(s.low - a) + abs(s.high - b) > 1e-3 * (s.high - s.low) + 1e-14 * abs(a)
            for s, (a, b) in pairs
        ):
            self.look_at(*(replace(scale, low=low, high=high) for scale, (low, high) in pairs))

    def _resized(self) -> None:
        self._label_axes()
        self.refresh()

    def _label_axes(self) -> None:
        scene, style, font = self.plotted, self.plotted.style, self.lettering
        if self._lettered != (font, bool(style.title)):
            self._restyle()
        frame, height = self.frame, QFontMetrics(font).height()
        key = frame, scene.titles, style.x.step, style.y.step, scene.clock, scene.zero
        if key == self._axes_shown:
            return
        self._axes_shown = key
        x_ticks = (
            self._dates(frame.x, scene.clock)
            if scene.clock
            else number_ticks(frame.x, 4.6 * height, style.x.step)
        )
        if scene.zero and not x_ticks.suffix:
            x_ticks = with_zero(x_ticks, scene.zero)
        y_ticks = number_ticks(frame.y, 2.2 * height, style.y.step)
        self._label_axis("bottom", x_ticks, scene.titles[0] if self.titled else "")
        self._label_axis("left", y_ticks, scene.titles[1])
        self._grid = (
            [place for place, _ in x_ticks.labelled],
            [place for place, _ in y_ticks.labelled],
        )

    def _label_axis(self, side: str, ticks: Ticks, title: str) -> None:
        axis = self.getPlotItem().getAxis(side)
        axis.setTicks([ticks.labelled, [(place, "") for place in ticks.minor]])
        room = int(self.area.width() if side == "bottom" else self.area.height()) + 16
        words = lettering.shortened(title + ticks.suffix, self.lettering, room)
        text = lettering.as_html(words) if title else ""
        if text != axis.labelText:
            axis.setLabel(text)

    def _restyle(self) -> None:
        self._lettered = font, titled = self.lettering, bool(self.plotted.style.title)
        metrics = QFontMetrics(font)
        self.getPlotItem().layout.setContentsMargins(2, 8 + titled * metrics.height(), 14, 2)
        self.setBackground(theme.role(theme.Role.Base))
        for side in ("left", "bottom"):
            axis = self.getPlotItem().getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setPen(theme.tone("muted"))
            axis.setTextPen(theme.role(theme.Role.Text))
            axis.setStyle(
                tickLength=4,
                tickFont=font,
                hideOverlappingLabels=False,
                textFillLimits=[(0, 2)],
            )
            axis.label.setFont(font)
        # Fixed, so that the plot does not shift as labels change and linked plots line up.
        self.getPlotItem().getAxis("left").setWidth(
            metrics.horizontalAdvance("-0.0000") + metrics.height() + 8
        )
        self.getPlotItem().getAxis("bottom").setHeight(metrics.height() * (1 + self.titled) + 8)
        self._axes_shown = None

    def _renew(self) -> None:
        self._restyle()
        self._resized()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._ready and event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._renew()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        self._renew()

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        area = self.area
        painter.save()
        try:
            painter.translate(area.topLeft())
            self._paint(painter, self.plotted, self.frame, QRectF(QPointF(), area.size()))
        finally:
            painter.restore()

    def _paint(self, painter: QPainter, scene: Scene, frame: Frame, inside: QRectF) -> None:
        painter.setFont(self.font())
        painter.setClipRect(inside.toRect())
        self._paint_grid(painter, frame)
        painter.setOpacity(0.35 if self.stale else 1)
        if scene.image:
            painting.colour_map(painter, scene.image(frame), inside)
        for shape in scene.areas:
            painting.fill(painter, *frame.near_pixels(*shape.trace(frame)), scene.look(shape.style))
        self._paint_backdrop(painter, scene if self._dragged is None else self._backdrop_of, frame)
        if self.picture:
            self.picture.paint(painter, frame)
            if self._dragged is not None:
                painter.setOpacity(1)
                self.picture.paint_moving(painter, scene, frame)
                painter.setOpacity(0.35 if self.stale else 1)
        self._stroke(painter, scene.lines, frame)
        painter.setClipping(False)
        if scene.zero and 0 < (at := frame.x.place(np.array(BREAK * scene.zero))) < inside.width():
            painting.axis_break(painter, float(at), inside.height())
        self._paint_words(painter, scene, inside)
        painter.setClipRect(inside.toRect())
        if scene.key:
            painting.colour_key(
                painter, scene.key[0], brief(scene.key[1], 3), brief(scene.key[2], 3), inside
            )
        painter.setOpacity(1)
        if self.placeholder:
            painter.setPen(theme.tone("muted"))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(inside.adjusted(20, 0, -20, 0), flags, self.placeholder)
        self.paint_overlay(painter, frame, inside)

    def _paint_words(self, painter: QPainter, scene: Scene, inside: QRectF) -> None:
        style, font, self.boxes = scene.style, self.lettering, {}
        if scene.has_legend and (named := tuple(scene.named())):
            room, ratio = (inside.width(), inside.height()), self.devicePixelRatioF()
            legend = lettering.legend(named, style, font, room, ratio, theme.is_dark())
            place = style.legend_place or self._place_for(legend.size, scene)
            box = self.boxes["legend"] = lettering.placed(legend.size, place, inside)
            painter.drawImage(box.topLeft(), legend.image)
            self.boxes |= {entry: row.translated(box.topLeft()) for entry, row in legend.rows}
        notes: dict[Words, Note] = dict(enumerate(style.notes))
        for key, note in (notes | {"title": Note(style.title, (0.5, 0))}).items():
            if note.text:
                words = lettering.shortened(note.text, font, inside.width())
                box = lettering.placed(lettering.size_of(words, font), note.place, inside)
                box.translate(0, -box.height() - 4 if key == "title" else 0)
                lettering.write(painter, box.topLeft(), words, font)
                self.boxes[key] = box
        painter.setFont(self.font())
        if self.picture and self.titled and (lost := about_lost(self.picture.survey.rasters)):
            painter.setPen(theme.tone("warning"))
            painter.drawText(inside.bottomLeft() + QPointF(8, -6), lost)

    def _place_for(self, size: QSizeF, scene: Scene) -> tuple[float, float]:
        """Where a legend hides least. It holds still during a drag."""
        if self.picture and self._dragged is None:
            frame, rasters = self.picture.survey.frame, self.picture.survey.rasters
            if self._emptiest[0] != (key := (self.picture, size)):
                shares = size.width() / frame.x.pixels, size.height() / frame.y.pixels
                self._emptiest = key, emptiest(ink_of(frame, rasters, scene.lines), shares)
        return self._emptiest[1]

    def _paint_backdrop(self, painter: QPainter, scene: Scene, frame: Frame) -> None:
        moving = self._dragged is not None and any(one.style == "crowd" for one in scene.points)
        if not (scene.backdrop or moving):
            self._backdrop = None
            return
        key = scene, frame, moving, theme.is_dark(), self.zoom
        if not self._backdrop or self._backdrop[0] != key:
            image = blank_image(frame, self.devicePixelRatioF())
            with QPainter(image) as own:
                self._stroke(own, scene.backdrop, frame)
                if moving and self.picture:
                    self.picture.paint_crowd(own, scene, frame)
            self._backdrop = key, image
        painter.drawImage(QPointF(), self._backdrop[1])

    def _stroke(self, painter: QPainter, lines: tuple[Line, ...], frame: Frame) -> None:
        for line in lines:
            look = self.plotted.look(line.style)
            look = replace(look, size=look.size * self.zoom)
            painting.stroke(painter, *frame.near_pixels(*line.trace(frame)), look)

    def paint_overlay(self, painter: QPainter, frame: Frame, inside: QRectF) -> None:
        """For what a gesture shows."""

    def _paint_grid(self, painter: QPainter, frame: Frame) -> None:
        if self._grid_lines[0] != (key := (frame, self._grid)):
            x, y = replace(frame.x, log=False), replace(frame.y, log=False)
            ends = [(at, 0, at, y.pixels) for at in x.place(np.array(self._grid[0]))]
            ends += [(0, at, x.pixels, at) for at in y.pixels - y.place(np.array(self._grid[1]))]
            self._grid_lines = key, np.array(ends, float).reshape(-1, 4)
        painting.segments(painter, self._grid_lines[1], theme.tone("grid"))
