"""How a project is looked at. It is saved with the project, and is no part of undo."""

from __future__ import annotations

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class FigureLook:
    """An exported figure. Empty labels are those of the window's plot."""

    width: float = 160
    """In millimetres, as is the height."""
    height: float = 115
    resolution: int = 300
    """Dots per inch."""
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    legend: bool = True
    residuals: bool = True
    results: bool = False
    findings: bool = True


@dataclass(frozen=True)
class View:
    log_x: bool = False
    log_y: bool = False
    terms: bool = False
    """Whether each term's contribution is drawn."""
    confidence: bool = False
    prediction: bool = False
    """Whether each band is drawn."""
    squares: bool = False
    measured: bool = False
    """Whether a y that is a formula of a column is shown in that column's units."""
    shade: str = ""
    """What colours the points: leverage or cooks_distance."""
    tools: tuple[str, ...] = ()
    window: tuple[float, ...] = ()
    """Left, right, bottom and top, as logarithms on log axes. Empty means all the points."""
    sort: str = ""
    """The column by which the table is ordered."""
    descending: bool = False
    figure: FigureLook = FigureLook()

    def drawing(self) -> View:
        """Without the settings that leave the plot's marks as they are."""
        return replace(self, window=(), tools=(), sort="", descending=False, figure=FigureLook())
