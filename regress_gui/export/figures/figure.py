"""The plot as a figure for paper: on white, whatever the window's colours."""

from __future__ import annotations

import io
import warnings
from dataclasses import replace
from threading import Lock
from typing import Any, BinaryIO

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from regress_gui.errors import InputError, counted
from regress_gui.export.figures.panel import Panel
from regress_gui.export.looks import RESOLUTIONS, SIZES
from regress_gui.export.outline import brief
from regress_gui.export.record import Record, one_line
from regress_gui.formula.pretty import pretty
from regress_gui.plotting.maps import map_of
from regress_gui.project.view import FigureLook
from regress_gui.series.axes import Axis

_MOST_PIXELS = 100_000_000
_POINTS_PER_MILLIMETRE = 72 / 25.4
_DRAWING = Lock()
"""matplotlib's settings are global."""
_SETTINGS: Any = {
    "text.parse_math": False,
    "axes.titlesize": "medium",
    "legend.fontsize": "small",
    "legend.title_fontsize": "small",
    "legend.edgecolor": "0.85",
    "legend.fancybox": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "regress",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.offset_threshold": 6,
}


def write_png(record: Record, stream: BinaryIO) -> None:
    look = record.project.view.figure
    if look.width * look.height * (look.resolution / 25.4) ** 2 > _MOST_PIXELS:
        raise InputError("The picture would have over 100 million pixels. Lower its resolution.")
    _write("png", record, stream)


def write_pdf(record: Record, stream: BinaryIO) -> None:
    _write("pdf", record, stream)


def as_svg(record: Record) -> str:
    _write("svg", record, stream := io.BytesIO())
    return stream.getvalue().decode()


def _check(look: FigureLook) -> None:
    if not all(SIZES[0] <= size <= SIZES[1] for size in (look.width, look.height)):
        raise InputError("A figure's width and height are from {} to {:,} mm.".format(*SIZES))
    if not RESOLUTIONS[0] <= look.resolution <= RESOLUTIONS[1]:
        raise InputError("The resolution is from {} to {:,} dots per inch.".format(*RESOLUTIONS))


def _write(kind: str, record: Record, stream: BinaryIO) -> None:
    _check(look := record.project.view.figure)
    settings = _SETTINGS | {"font.size": 9 if look.width >= 120 else 7.5}
    with _DRAWING, matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|constrained_layout not applied")
        _figure(record).savefig(
            buffer := io.BytesIO(),  # matplotlib would turn a full disk into an error of its own.
            format=kind,
            dpi=look.resolution if kind == "png" else min(look.resolution, 200),
            facecolor="white",
            metadata={"Title": one_line(look.title or record.source.name)},
        )
    stream.write(buffer.getbuffer())


def _figure(record: Record) -> Figure:
    plot_data, look = record.plot_data, record.project.view.figure
    if above := map_of(record.result, plot_data.view.layout):
        look = replace(look, residuals=False, x_label="", y_label="")
    figure = Figure((look.width / 25.4, look.height / 25.4), layout="constrained")
    shares = [0.75, 0.25] if look.residuals else [1.0]
    axes = figure.subplots(len(shares), sharex=True, height_ratios=shares, squeeze=False)[:, 0]
    scene = above or record.scene
    frame = scene.framed_by(() if above else plot_data.view.window) or scene.frame()
    top = Panel(axes[0], scene, frame, look.width, look.height * shares[0])
    tall = (look.height - 22) * shares[0]
    top.axes.set_ylabel(_wrapped(look.y_label or _printed(scene.y_label, plot_data.axes.y), tall))
    top.axes.set_title(_wrapped(look.title, look.width - 25))
    if look.residuals:
        below = record.plot.residuals()
        Panel(axes[1], below, below.frame(frame.x), look.width, look.height * shares[1])
        axes[1].set_ylabel(_wrapped(below.y_label, max(tall / 3, 18)))
        figure.align_ylabels()
    axes[-1].set_xlabel(
        _wrapped(look.x_label or _printed(scene.x_label, plot_data.axes.x), look.width - 25)
    )
    if cautions := _cautions(record) if look.findings else record.alarms:
        text = _wrapped(" ".join(cautions), look.width - 6, most=12)
        size, colour = ("medium", "#b3261e") if record.alarms else ("small", "0.35")
        figure.supxlabel(text, size=size, color=colour)
    box = "\n".join(map(one_line, brief(record))) if look.results else ""
    if look.legend or box:
        top.add_key(box, look.legend)
    return figure


def _cautions(record: Record) -> list[str]:
    """The findings of each of several curves would leave no room for the plot."""
    alarms = record.alarms
    findings = record.cautions[len(alarms) :]
    if record.result.listing.several and (rest := findings[2:]):
        findings = [*findings[:2], f"The report has {counted(len(rest), 'more finding')}."]
    return [*alarms, *findings]


def _printed(label: str, axis: Axis) -> str:
    """A column's name is the user's own text; a formula is set as in print."""
    return pretty(label) if label == axis.label and not axis.column else label


def _wrapped(text: str, millimetres: float, most: int = 4) -> str:
    """Broken into lines of that length at spaces, or within a word that is longer."""
    font, room = FontProperties(), millimetres * _POINTS_PER_MILLIMETRE

    def fits(line: str) -> bool:
        return bool(text_to_path.get_text_width_height_descent(line, font, False)[0] <= room)

    lines: list[str] = []
    for rest in (one_line(part)[:1_000] for part in text.splitlines()):
        while rest and len(lines) <= most:
            end = len(rest)
            while end > 1 and not fits(rest[:end]):
                end = space if (space := rest.rfind(" ", 1, end)) > 0 else end * 9 // 10
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
    return "\n".join(lines[:most]) + ("…" if len(lines) > most else "")
