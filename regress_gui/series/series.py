"""Which points are fitted."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Series:
    """Each text is a column's name or a formula. An empty x or y is guessed."""

    x: str = ""
    y: str = ""
    where: str = ""
    x_range: tuple[float, ...] = ()
    test: str = ""
    """Rows held back to test the fit: a share, or a formula."""
    group: str = ""
    sigma: str = ""
    sigma_x: str = ""
    weights: str = ""
    count: str = ""
    deviation: str = ""
    """With `count`: where each row is a mean, of the measurements behind it."""
    mean: str = ""
    """With `count`: the column of means. By default, the one that y is a formula of."""
    dataset: int = 0
    """The id of its data set in a project."""
