"""One scene on one pair of matplotlib's axes."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D

from regress_gui.export.record import one_line
from regress_gui.formula.notation import RAISED, mantissa_and_exponent
from regress_gui.plotting.raster import Raster
from regress_gui.plotting.scene import Area, Entry, Frame, Line, Points, Scale, Scene
from regress_gui.plotting.styles import OUTLINES, Style, shades, style
from regress_gui.table.clock import DAY
from regress_gui.table.rows import Floats

_POINTS_PER_PIXEL = 0.55
_PIXELS_PER_MILLIMETRE = 5
_MOST_NAMED = 24
_CORNERS = (
    "upper left",
    "upper right",
    "lower right",
    "lower left",
    "upper center",
    "lower center",
)
_SHADES = ListedColormap(shades(256))


class Panel:
    def __init__(self, axes: Axes, scene: Scene, frame: Frame, width: float, height: float) -> None:
        """The size is in millimetres."""
        density = min(_PIXELS_PER_MILLIMETRE, 1_500 / max(width, height))
        self.axes, self._clock = axes, scene.clock
        self._frame = frame = Frame(
            replace(frame.x, pixels=width * density), replace(frame.y, pixels=height * density)
        )
        self._named: dict[str, Any] = {curve.label: _sample(curve) for curve in scene.curves}
        self._ink: list[Floats] = [np.empty((0, 2))]
        """Where something is drawn, as shares of the width and the height."""
        for axis, scale in ((axes.xaxis, frame.x), (axes.yaxis, frame.y)):
            if scale.log:
                axes.set(**{"xscale" if axis is axes.xaxis else "yscale": "log"})
                _label_decades(axis, scale)
        axes.set_xlim(*self._axis_x(frame.x.value(np.array([0, frame.x.pixels]))))
        axes.set_ylim(frame.y.at(0), frame.y.at(frame.y.pixels))
        if scene.image:
            self._image(_SHADES(scene.image(frame)), 0)
        if scene.key:
            scale_of_shades = ScalarMappable(Normalize(*scene.key[1:]), _SHADES)
            axes.figure.colorbar(scale_of_shades, ax=axes, label=one_line(scene.key[0]))
        for points in scene.points:
            self._points(points)
        for line in scene.backdrop:
            self._line(line, 0.8)
        for line in scene.lines:
            self._line(line, 2)
        for area in scene.areas:
            self._area(area)
        if scene.zero:
            _label_zero(axes.xaxis, scene.zero)
        if scene.clock:
            calendar: Any = dates
            locator = calendar.AutoDateLocator(minticks=3, maxticks=max(5, int(width / 18)))
            axes.xaxis.set_major_locator(locator)
            axes.xaxis.set_major_formatter(calendar.ConciseDateFormatter(locator))
        elif not frame.x.log:
            digits = len(f"{frame.x.high:.0f}") - min(
                0, int(math.log10(frame.x.high - frame.x.low)) - 1
            )
            axes.locator_params("x", nbins=max(2, min(9, int(width / (2.6 * min(digits, 8) + 8)))))

    def _axis_x(self, x: Floats) -> Floats:
        """matplotlib counts dates in days since 1970."""
        return (x * self._clock.seconds + self._clock.origin) / DAY if self._clock else x

    def _note(self, label: str, artist: Any, x: Floats, y: Floats) -> None:
        frame = self._frame
        shares = np.column_stack(
            [frame.x.place(x) / frame.x.pixels, frame.y.place(y) / frame.y.pixels]
        )
        seen = shares[((shares >= 0) & (shares <= 1)).all(axis=1)]
        self._ink.append(seen)
        if label and len(seen):
            self._named.setdefault(label, artist)

    def _image(self, colours: Any, height: float) -> None:
        whole = self.axes.transAxes
        self.axes.imshow(
            colours, aspect="auto", extent=(0, 1, 0, 1), transform=whole, zorder=height
        )

    def _area(self, area: Area) -> None:
        x, y, look = *area.trace(self._frame), style(area.style)
        for part in np.split(np.arange(len(x)), np.flatnonzero(np.isnan(x + y))):
            if len(part := part[np.isfinite((x + y)[part])]):
                (patch,) = self.axes.fill(
                    self._axis_x(x[part]), y[part], color=look.colours[0], alpha=look.opacity, lw=0
                )
                patch.set_zorder(0.5)
                if area.label:
                    self._note(area.label, patch, x[part], y[part])

    def _line(self, line: Line, height: float) -> None:
        x, y = line.trace(self._frame)
        (artist,) = self.axes.plot(self._axis_x(x), y, zorder=height, **_pen(style(line.style)))
        self._note(line.label, artist, x, y)

    def _points(self, points: Points) -> None:
        raster = Raster.of(points, self._frame)
        if not (count := len(raster.rows)):
            return
        x, y = points.read(raster.rows)
        scale = (1 if count <= 100 else max(0.35, (100 / count) ** 0.35)) * (
            0.8 if points.bars else 1
        )
        sample = Line2D([], [], linestyle="none", **_marker(style(points.style), scale))
        self._note(points.label, sample, x, y)
        if raster.counts is not None:
            # An image, so that a million points make no larger a file than a few thousand.
            self._image(raster.image(points, dark=False), 1)
            return
        errors = points.bars(raster.rows) if points.bars else None
        for look, own in points.looks(raster.rows):
            self.axes.plot(
                self._axis_x(x[own]),
                y[own],
                linestyle="none",
                zorder=2.5 if count <= 200 else 1.8,  # Many would bury the curve.
                **_marker(look, scale),
            )
            if errors:
                self._bars(x[own], y[own], errors[0][own], errors[1][own], look.colours[0])

    def _bars(self, x: Floats, y: Floats, x_error: Floats, y_error: Floats, colour: str) -> None:
        """As one broken line, which keeps a vector file small."""
        gap = np.full(len(x), np.nan)
        bar_x = np.column_stack([x - x_error, x + x_error, gap, x, x, gap]).ravel()
        bar_y = np.column_stack([y, y, gap, y - y_error, y + y_error, gap]).ravel()
        faint = 1 if len(x) <= 200 else 0.35
        self.axes.plot(self._axis_x(bar_x), bar_y, color=colour, lw=0.7, alpha=faint, zorder=1.5)
        self._note("", None, bar_x, bar_y)

    def add_key(self, results: str, legend: bool) -> None:
        """In the corner where it hides least or, if it hides something in each, beside the plot."""
        named = list(self._named.items())[: _MOST_NAMED * legend]
        labels = [
            one_line(label if len(label) <= 32 else f"{label[:17]}…{label[-14:]}")
            for label, _ in named
        ]
        key = self.axes.legend(
            [artist for _, artist in named],
            [" "] * len(named),
            title=results,
            alignment="left",
            ncols=1 + (len(named) > 10),
            loc="upper left",
        )
        for text, label in zip(key.get_texts(), labels, strict=True):
            text.set_text(label)  # Given at once, a label that starts with _ would be skipped.
        key.set_in_layout(False)
        figure: Any = self.axes.figure
        figure.get_layout_engine().execute(figure)
        ink = np.concatenate(self._ink)

        def hidden(corner: Any) -> int:
            key.set_loc(corner)
            box = key.get_window_extent().padded(3).transformed(self.axes.transAxes.inverted())
            return int(((ink >= box.min) & (ink <= box.max)).all(axis=1).sum())

        narrow = key.get_window_extent().width < 0.45 * figure.bbox.width
        if hidden(min(_CORNERS, key=hidden)) and narrow:
            key.set_loc("upper left")
            key.set_bbox_to_anchor((1, 1))
            key.set_in_layout(True)


def _pen(look: Style) -> dict[str, Any]:
    return {
        "linestyle": "--" if look.shape == "dashed" else "-",
        "color": look.colours[0],
        "linewidth": look.size * 0.65,
        "alpha": look.opacity,
    }


def _marker(look: Style, scale: float = 1) -> dict[str, Any]:
    corners = OUTLINES.get(look.shape)
    # matplotlib scales an outline to the marker's size.
    reach = float(np.abs(corners).max()) if corners else 1
    return {
        "marker": [*corners, corners[0]] if corners else "x" if look.shape == "cross" else "o",
        "color": look.colours[0],
        "alpha": look.opacity,
        "markerfacecolor": "none" if look.shape == "ring" else look.colours[0],
        "markersize": look.size * _POINTS_PER_PIXEL * scale * reach,
        "markeredgewidth": 0.7 if look.shape in ("ring", "cross") else 0,
    }


def _sample(entry: Entry) -> Line2D:
    pen = _pen(style(entry.line)) if entry.line else {"linestyle": "none"}
    return Line2D([], [], **pen | (_marker(style(entry.marker)) if entry.marker else {}))


def _label_zero(axis: Axis, zero: float) -> None:
    """The ticks just above it go, since the axis is broken there."""
    label = axis.get_major_formatter()
    for locator, put in (
        (axis.get_major_locator(), axis.set_major_locator),
        (axis.get_minor_locator(), axis.set_minor_locator),
    ):
        kept = [
            tick for tick in locator.tick_values(*axis.get_view_interval()) if tick > 2.5 * zero
        ]
        put(ticker.FixedLocator([zero, *kept]))
    axis.set_major_formatter(lambda value, _: "0" if value == zero else label(value))


def _label_decades(axis: Axis, scale: Scale) -> None:
    """The usual labels are typeset as mathematics, which is off so that names stay text."""
    decades, plain = scale.high - scale.low, scale.low > -4.3 and scale.high < 5.9

    def label(value: float, _: object) -> str:
        digits, power = mantissa_and_exponent(f"{value:e}")
        if plain or decades < 1:
            return f"{value:.10g}"
        return f"{float(digits):g}×".removeprefix("1×") + "10" + str(power).translate(RAISED)

    if decades < 1:
        axis.set_major_locator(ticker.MaxNLocator(6))
        axis.set_minor_locator(ticker.NullLocator())
    elif decades < 2.5:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(label)
    axis.set_minor_formatter(ticker.NullFormatter())
