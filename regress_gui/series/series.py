"""Which points are fitted, and as which curves."""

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
    more_y: tuple[str, ...] = ()
    """Each is a further curve, as is each value of `group` and each of the `ranges` of x."""
    ranges: tuple[tuple[float, float], ...] = ()
    unfitted: tuple[str, ...] = ()
    """The keys of curves that are drawn and have no model."""
    omitted: tuple[str, ...] = ()
    """And of those that are left out altogether."""
    names: tuple[tuple[str, str], ...] = ()
    """A curve's key, and what the user has called it."""
    dataset: int = 0
    """The id of its data set in a project."""

    @property
    def spans(self) -> list[tuple[float, float]]:
        """The ranges, or the one range, each with its lower end first."""
        given = self.ranges or ([self.x_range] if self.x_range else [])
        return [(min(ends), max(ends)) for ends in given]
