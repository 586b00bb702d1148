"""The common bases, one click each, with a picture of their shape."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QSizePolicy, QToolButton

from regress_gui.plotting.styles import style
from regress_gui.table.rows import Floats
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import having, tip

_SIZE = QSize(36, 22)


@dataclass(frozen=True)
class Preset:
    title: str
    basis: str
    """{period} stands for the period found in the data."""
    description: str
    shape: Callable[[Floats], Floats]
    """On the unit square."""


PRESETS = (
    Preset("Line", "poly(x, 1)", "A straight line: a + b·x", lambda t: 0.3 + 0.6 * t),
    Preset("Origin", "x", "A line through the origin: b·x", lambda t: t),
    Preset(
        "Quadratic",
        "poly(x, 2)",
        "A parabola: a + b·x + c·x²",
        lambda t: 0.15 + 2.2 * (t - 0.4) ** 2,
    ),
    Preset("Log", "1, ln(x)", "Logarithmic: a + b·ln(x)", lambda t: 0.95 + np.log(t + 0.03) / 4),
    Preset("Inverse", "1, 1/x", "Inverse: a + b/x", lambda t: 0.1 + 0.09 / (t + 0.1)),
    Preset(
        "Season",
        "poly(x, 1), fourier(x, 2, period={period})",
        "Trend plus season: a line and two harmonics of the strongest cycle in the data",
        lambda t: 0.25 + 0.55 * t + 0.17 * np.sin(19 * t),
    ),
)


class PresetButton(QToolButton):
    def __init__(self, preset: Preset) -> None:
        super().__init__()
        having(self, autoRaise=True, checkable=True, iconSize=_SIZE)
        self.preset = preset
        self.setText(preset.title)
        self.setToolTip(tip(preset.description))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        picture = QPixmap(_SIZE * 3)
        picture.fill(Qt.GlobalColor.transparent)
        width, height, t = _SIZE.width() - 3, _SIZE.height() - 3, np.linspace(0, 1, 80)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(3, 3)
            painter.translate(1.5, 1.5)
            painter.setPen(QPen(theme.colour(style("guide")), 1))
            painter.drawLine(0, 0, 0, height)
            painter.drawLine(0, height, width, height)
            painter.setPen(QPen(theme.colour(style("curve")), 1.8))
            painter.drawPath(pg.arrayToQPath(t * width, (1 - preset.shape(t)) * height))
        self.setIcon(QIcon(picture))
