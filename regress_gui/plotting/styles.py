"""How each kind of mark looks. Colours are Okabe and Ito's, which colour-blind people can tell
apart, and marks that differ in meaning also differ in shape."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

BLUE = ("#0072b2", "#56b4e9")
RED = ("#d55e00", "#ff8a3d")
GREEN = ("#009e73", "#2fd0a2")
PURPLE = ("#b5478b", "#e99ac6")
AMBER = ("#c98a00", "#f0c94a")
SKY = ("#3d9bd1", "#a5d8f5")
GREY = ("#7d838b", "#9aa1aa")
INK = ("#1d2126", "#f2f4f6")
SERIES = (BLUE, RED, GREEN, PURPLE, AMBER, INK, SKY)
_MARKERS = ("dot", "square", "triangle", "wedge")
LOOKS = len(SERIES) * len(_MARKERS)
"""So many curves differ in colour or in marker."""
OUTLINES = {
    "diamond": ((1, 0), (0, 1), (-1, 0), (0, -1)),
    "square": ((0.85, 0.85), (-0.85, 0.85), (-0.85, -0.85), (0.85, -0.85)),
    "triangle": ((0, 1.3), (-1.2, -0.8), (1.2, -0.8)),
    "wedge": ((0, -1.3), (-1.2, 0.8), (1.2, 0.8)),
}
"""The corners of markers, in radii, with y upwards."""
_RAMP = ("#3b2a7a", "#31688e", "#21918c", "#5ec962", "#e8d61e")
"""From little to much, by lightness as well as hue."""


def shades(count: int) -> list[str]:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in _RAMP])
    places = np.linspace(0, len(stops) - 1, count)
    channels = [np.interp(places, np.arange(len(stops)), channel) for channel in stops.T]
    return ["#" + bytes(rgb).hex() for rgb in np.array(channels, np.uint8).T.tolist()]


@dataclass(frozen=True)
class Style:
    colours: tuple[str, str]
    """On a light and on a dark ground."""
    size: float = 1.0
    """A marker's diameter or a line's width, in pixels."""
    shape: str = "dot"
    """dot, ring, cross or one of the `OUTLINES`; for a line, dashed."""
    opacity: float = 1.0


_STYLES = {
    "point": Style(BLUE, 8),
    "mapped": Style(BLUE, 13),
    "left out": Style(GREY, 8, "cross"),
    "changed": Style(PURPLE, 11, "diamond"),
    "ghost": Style(GREY, 8, "ring"),
    "selected": Style(INK, 15, "ring"),
    "hovered": Style(RED, 17, "ring"),
    "curve": Style(RED, 2),
    "front": Style(RED, 2.5),
    "behind": Style(RED, 1.5),
    "line": Style(GREEN, 1.5),
    "dots": Style(GREEN, 8),
    "rings": Style(GREEN, 7, "ring"),
    "crowd": Style(GREY, 6, opacity=0.4),
    "crowd line": Style(GREY, 1, opacity=0.3),
    "beyond": Style(RED, 1, "dashed", 0.7),
    "guide": Style(GREY, 1),
    "link": Style(GREY, 1, "dashed"),
    "test": Style(GREEN, 7, "ring"),
    "mark": Style(AMBER, 11, "diamond"),
    "truth": Style(INK, 1, "dashed", 0.8),
    "trial": Style(GREEN, 2),
    "faint": Style(RED, 1, opacity=0.22),
    "unseen": Style(GREY, opacity=0),
    "confidence": Style(RED, opacity=0.22),
    "prediction": Style(RED, opacity=0.1),
    "square": Style(RED, opacity=0.2),
    "trial square": Style(GREEN, opacity=0.2),
    "bar": Style(BLUE, opacity=0.7),
    "veil": Style(GREY, opacity=0.16),
}


@cache
def style(name: str) -> Style:
    """By name. "curve 3" is a curve in the colour of series 3, and "point 3" also has its marker.
    Lines and dots that are no curve's leave the first colours to the points and the fit."""
    kind, _, digits = name.rpartition(" ")
    if not digits.isdigit():
        return _STYLES[name]
    series, plain = int(digits), _STYLES[kind]
    if kind in ("line", "dots"):
        turn, place = divmod(series, len(SERIES) - 2)
        shape = "dashed" if kind == "line" and turn % 2 else plain.shape
        return replace(plain, colours=SERIES[2 + place], shape=shape)
    shape = _MARKERS[series % len(_MARKERS)] if kind == "point" else plain.shape
    return replace(plain, colours=SERIES[series % len(SERIES)], shape=shape)


def in_series(name: str, series: int | None) -> str:
    """The name of a style in the look of a series, if there is one."""
    return name if series is None or series < 0 else f"{name} {series % LOOKS}"
