"""The plot as a figure for paper: on white, whatever the window's colours."""

from __future__ import annotations

import textwrap
from threading import Lock
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from regress_gui.data.rows import Floats
from regress_gui.export.raster import Raster
from regress_gui.export.record import Record
from regress_gui.export.scene import Frame, Points, Scale, Scene
from regress_gui.export.scenes import fit_scene, residual_scene
from regress_gui.export.styles import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DRAWING = Lock()
"""matplotlib's settings are global."""
_SETTINGS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
}
_MARKERS = {"dot": "o", "ring": "o", "diamond": "D", "cross": "x"}
_POINTS_PER_PIXEL = 0.6


def write_figure(kind: str, record: Record, stream: BinaryIO) -> None:
    import warnings

    import matplotlib.style
    from matplotlib.figure import Figure

    subject, look = record.subject, record.document.view.figure
    with _DRAWING, matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(
            (look.width / 25.4, look.height / 25.4), look.resolution, layout="constrained"
        )
        shares = [3, 1][: 1 + look.residuals]
        top, *below = figure.subplots(
            len(shares), sharex=True, height_ratios=shares, squeeze=False
        )[:, 0]
        scene = fit_scene(subject)
        frame = _sized(
            scene.framed_by(subject.view.window) or scene.frame(), look.width, look.height * 0.75
        )
        _draw(top, scene, frame)
        top.set_ylabel(textwrap.fill(look.y_label or scene.y_label, int(look.height * 0.36)))
        top.set_title(look.title)
        for axes in below:
            residuals = residual_scene(subject)
            _draw(axes, residuals, _sized(residuals.frame(frame.x), look.width, look.height * 0.25))
            axes.set_ylabel(residuals.y_label)
        (below or [top])[0].set_xlabel(look.x_label or scene.x_label)
        if look.legend:
            _legend(top, "\n".join(record.brief()) if look.results else "")
        elif look.results:
            top.legend([], [], title="\n".join(record.brief()), title_fontsize=8, alignment="left")
        if record.warning:
            figure.supxlabel(
                textwrap.fill(record.warning, int(look.width * 0.6)), size=8, color="#b3261e"
            )
        figure.savefig(
            stream, format=kind, facecolor="white", metadata={"Title": record.source.name}
        )


def _legend(axes: Axes, title: str) -> None:
    """Handles are passed outright: matplotlib would skip a label that starts with _."""
    named = {a.get_gid(): a for a in (*axes.lines, *axes.patches) if a.get_gid()}
    for artist in named.values():
        artist.set_gid(None)
    shown = list(named.items())[:15]
    axes.legend(
        [a for _, a in shown],
        [str(label) for label, _ in shown],
        title=title,
        fontsize=8,
        title_fontsize=8,
        alignment="left",
    )


def _sized(frame: Frame, width: float, height: float) -> Frame:
    x, y = frame.x, frame.y
    return Frame(Scale(x.low, x.high, width * 5, x.log), Scale(y.low, y.high, height * 5, y.log))


def _draw(axes: Axes, scene: Scene, frame: Frame) -> None:
    def across(x: Floats) -> Floats:
        """matplotlib counts dates in days since 1970."""
        return (x * scene.clock.seconds + scene.clock.origin) / 86_400 if scene.clock else x

    axes.set(xscale="log" if scene.log_x else "linear", yscale="log" if scene.log_y else "linear")
    for area in scene.areas:
        x, y, look = *area.trace(frame), style(area.style)
        for part in np.split(np.arange(len(x)), np.flatnonzero(np.isnan(x + y))):
            if len(part := part[np.isfinite((x + y)[part])]):
                axes.fill(
                    across(x[part]),
                    y[part],
                    color=look.colours[0],
                    alpha=look.opacity,
                    lw=0,
                    gid=area.label,
                )
    for points in scene.points:
        _draw_points(axes, points, frame, across)
    for line in scene.lines:
        (x, y), look = line.trace(frame), style(line.style)
        dashes = "--" if look.shape == "dashed" else "-"
        axes.plot(
            across(x),
            y,
            dashes,
            color=look.colours[0],
            lw=look.size * 0.7,
            alpha=look.opacity,
            gid=line.label,
        )
    axes.set_xlim(*across(frame.x.value(np.array([0, frame.x.pixels]))))
    axes.set_ylim(frame.y.at(0), frame.y.at(frame.y.pixels))
    if scene.clock:
        from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

        axes.xaxis.set_major_locator(locator := AutoDateLocator())  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    for axis, log in ((axes.xaxis, scene.log_x), (axes.yaxis, scene.log_y)):
        if (
            log
        ):  # The usual labels are typeset as mathematics, which is off so that names stay text.
            from matplotlib.ticker import LogFormatter

            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(LogFormatter())


def _draw_points(axes: Axes, points: Points, frame: Frame, across: Any) -> None:
    from matplotlib.colors import to_rgb

    raster, look = Raster.of(points, frame), style(points.style)
    colour = look.colours[0]
    if not len(raster.rows):
        return
    if raster.counts is None:
        x, y = points.read(raster.rows)
        if points.bars:
            wide, tall = (np.nan_to_num(part) for part in points.bars(raster.rows))
            axes.errorbar(
                across(x),
                y,
                tall,
                across(x + wide) - across(x),
                "none",
                ecolor=colour,
                elinewidth=0.7,
            )
    else:  # An image, so that a million points make no larger a file than a few thousand.
        image = np.empty((*raster.counts.shape, 4))
        image[..., :3], image[..., 3] = to_rgb(colour), raster.opacity()
        axes.imshow(image, aspect="auto", extent=(0, 1, 0, 1), transform=axes.transAxes, zorder=1)
        x = y = np.empty(0)
    size = look.size * _POINTS_PER_PIXEL * (1 if len(raster.rows) <= 150 else 0.5)
    fill = "none" if look.shape == "ring" else colour
    axes.plot(
        across(x),
        y,
        _MARKERS[look.shape],
        color=colour,
        mfc=fill,
        ms=size,
        mew=0.7,
        gid=points.label,
    )
