"""A plot's words on a QPainter: sub- and superscripts, and the legend."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF, QImage, QPainter

from regress_gui.plotting.scene import Entry
from regress_gui.project.scripts import SMALLER, flat, runs, verbatim
from regress_gui.project.style import USUAL_FONT_SIZE, PlotStyle
from regress_gui.ui.plot import painting
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import abridged

_SAMPLE, _PADDING = 28, 5


def scaled(font: QFont, factor: float) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    return font


def font_of(style: PlotStyle, usual: QFont) -> QFont:
    font = scaled(usual, style.font_size / USUAL_FONT_SIZE)
    if style.font:
        font.setFamily(style.font)
    return font


def shortened(words: str, font: QFont, room: float) -> str:
    cut = QFontMetrics(font).elidedText(flat(words), Qt.TextElideMode.ElideMiddle, int(room))
    return words if cut == flat(words) else verbatim(cut)


def as_html(words: str) -> str:
    forms = ("{}", "<sup>{}</sup>", "<sub>{}</sub>")
    return "".join(forms[run.level].format(html.escape(run.text)) for run in runs(words))


def size_of(words: str, font: QFont) -> QSizeF:
    metrics = QFontMetricsF(font)
    widths = (metrics.horizontalAdvance(r.text) * (SMALLER if r.level else 1) for r in runs(words))
    return QSizeF(sum(widths), metrics.height())


def write(painter: QPainter, corner: QPointF, words: str, font: QFont) -> None:
    metrics, left = QFontMetricsF(font), corner.x()
    painter.setPen(theme.role(theme.Role.Text))
    for run in runs(words):
        painter.setFont(scaled(font, SMALLER) if run.level else font)
        baseline = corner.y() + metrics.ascent() * (1 - run.rise)
        painter.drawText(QPointF(left, baseline), run.text)
        left += QFontMetricsF(painter.font()).horizontalAdvance(run.text)
    painter.setFont(font)


def placed(size: QSizeF, place: tuple[float, float], within: QRectF) -> QRectF:
    room = (within.size() - size).expandedTo(QSizeF(0, 0))
    return QRectF(QPointF(round(place[0] * room.width()), round(place[1] * room.height())), size)


@dataclass(frozen=True)
class Legend:
    image: QImage
    rows: tuple[tuple[Entry, QRectF], ...]

    @property
    def size(self) -> QSizeF:
        return self.image.deviceIndependentSize()


@lru_cache(8)
def legend(
    entries: tuple[Entry, ...],
    style: PlotStyle,
    font: QFont,
    room: tuple[float, float],
    ratio: float,
    _dark: bool,
) -> Legend:
    """In as many columns as the room wants. Long names are shortened, and what still does not fit
    is counted."""
    bold = QFont(font)
    bold.setBold(any(entry.bold for entry in entries))  # Each has room for it, so none shifts.
    metrics, names = QFontMetrics(bold), dict(style.names)
    height, longest = metrics.height() + 1, int(max(70, min(240, room[0] / 3)))
    usual = abridged([entry.label for entry in entries], metrics, longest)
    labels = [names.get(e.label) or verbatim(u) for e, u in zip(entries, usual, strict=True)]
    width = min(max(size_of(words, bold).width() for words in labels), room[0] / 2)
    width += _SAMPLE + _PADDING
    most = max(2, int(0.6 * room[1] / height))
    columns = max(1, min(math.ceil(len(entries) / most), int(0.7 * room[0] / width)))
    lines = min(most, math.ceil(len(entries) / columns))
    size = QSizeF(columns * width + 2 * _PADDING, lines * height + 2 * _PADDING)
    image = QImage((size * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    ground, rows = theme.role(theme.Role.Base), []
    ground.setAlphaF(0.6)
    with QPainter(image) as painter:
        painter.fillRect(QRectF(QPointF(), size).adjusted(3, 3, -3, -3), ground)
        for index, (entry, words) in enumerate(zip(entries, labels, strict=True)):
            column, line = divmod(index, lines)
            box = QRectF(_PADDING + column * width, _PADDING + line * height, width, height)
            start = box.topLeft() + QPointF(_SAMPLE, 0)
            if index + 1 == lines * columns < len(entries):
                write(painter, start, f"+{len(entries) - index}", font)
                break
            painting.sample(painter, entry, start + QPointF(-_SAMPLE / 2, height / 2), style.series)
            write(painter, start, words, bold if entry.bold else font)
            rows.append((entry, box))
    return Legend(image, tuple(rows))
