"""Colours and icons that follow the light or dark scheme."""

from __future__ import annotations

from functools import cache
from importlib import resources

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from regress_gui.plotting.styles import Style, in_series, style
from regress_gui.project.style import SeriesStyle

Role = QPalette.ColorRole
SCHEMES = ("System", "Light", "Dark")
_TONES = {
    "muted": ("#5f6670", "#a3aab3"),
    "error": ("#b3261e", "#ff9c92"),
    "link": ("#0065a0", "#7cc4f2"),
    "warning": ("#8a5a00", "#f0c94a"),
    "error ground": ("#fdeceb", "#4a2523"),
    "warning ground": ("#fff3d1", "#4a3d16"),
    "note ground": ("#e8f2fb", "#203647"),
    "grid": ("#ebedf0", "#2c3036"),
    "rule": ("#c9cdd3", "#4a5058"),
    "selection": ("#d6e8f7", "#27465f"),
}
_PALETTES = {  # Window, base, text, button, highlight.
    "Light": ("#f3f4f6", "#ffffff", "#1d2126", "#f3f4f6", "#0072b2"),
    "Dark": ("#363a41", "#191c20", "#e8eaed", "#454a52", "#3d8fc7"),
}


def is_dark() -> bool:
    return QApplication.palette().color(Role.Base).lightness() < 128


def role(which: QPalette.ColorRole) -> QColor:
    return QApplication.palette().color(which)


def tone(name: str) -> QColor:
    return QColor(_TONES[name][is_dark()])


def colour(style: Style) -> QColor:
    chosen = QColor(style.colours[is_dark()])
    chosen.setAlphaF(style.opacity)
    return chosen


def series_colour(series: int, chosen: tuple[SeriesStyle, ...] = ()) -> QColor:
    return colour(style(in_series("point", series), chosen))


def choose_scheme(name: str) -> None:
    """Fusion, with a palette of our own, looks the same wherever it runs."""
    if name not in _PALETTES:
        name = (
            "Dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "Light"
        )
    window, base, text, button, highlight = map(QColor, _PALETTES[name])
    palette = QPalette(button, window)
    faint = QColor(_TONES["muted"][name == "Dark"])
    for roles, shade in (
        ((Role.Base, Role.ToolTipBase), base),
        ((Role.AlternateBase,), window),
        ((Role.Text, Role.WindowText, Role.ButtonText, Role.ToolTipText), text),
        ((Role.Highlight, Role.Accent, Role.Link), highlight),
        ((Role.HighlightedText,), QColor("white")),
        ((Role.PlaceholderText,), faint),
    ):
        for one in roles:
            palette.setColor(one, shade)
    for one in (Role.Text, Role.WindowText, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor("#8d939b"))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    if palette != QApplication.palette():
        QApplication.setPalette(palette)


def icon(name: str) -> QIcon:
    return _icon(name, role(Role.Text).name())


@cache
def _icon(name: str, ink: str) -> QIcon:
    svg = (resources.files("regress_gui.resources") / "icons" / f"{name}.svg").read_bytes()
    picture = QPixmap()
    picture.loadFromData(svg.replace(b"currentColor", ink.encode()))
    return QIcon(picture)
