"""How each kind of mark looks. Colours are Okabe and Ito's, which colour-blind people can tell
apart, and marks that differ in meaning also differ in shape."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

BLUE = ("#0072b2", "#56b4e9")
RED = ("#d55e00", "#ff8a3d")
GREEN = ("#009e73", "#2fd0a2")
PURPLE = ("#b5478b", "#e99ac6")
AMBER = ("#c98a00", "#f0c94a")
SKY = ("#3d9bd1", "#a5d8f5")
GREY = ("#7d838b", "#9aa1aa")
INK = ("#1d2126", "#f2f4f6")
SERIES = (GREEN, PURPLE, AMBER, SKY, INK, GREY, RED, BLUE)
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
    """dot, ring, diamond or cross; for a line, dashed."""
    opacity: float = 1.0


_STYLES = {
    "point": Style(BLUE, 8),
    "left out": Style(GREY, 8, "cross"),
    "changed": Style(PURPLE, 11, "diamond"),
    "ghost": Style(GREY, 8, "ring"),
    "selected": Style(INK, 15, "ring"),
    "hovered": Style(RED, 17, "ring"),
    "curve": Style(RED, 2),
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


def style(name: str) -> Style:
    """By name; "line 3", "dots 3" and "rings 3" take the colours of a series in turn.
    "own curve" is a curve in the colour of the points."""
    if name.startswith("own "):
        return replace(style(name.removeprefix("own ")), colours=BLUE)
    kind, _, index = name.rpartition(" ")
    if not index.isdigit():
        return _STYLES[name]
    turn, place = divmod(int(index), len(SERIES))
    if kind == "rings":
        return Style(SERIES[place], 7, "ring")
    if kind == "dots":
        return Style(SERIES[place], 8, ("dot", "diamond", "ring")[turn % 3])
    return replace(Style(SERIES[place], 1.5), shape="dashed" if turn % 2 else "dot")
