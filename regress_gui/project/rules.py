"""How a derived data set is made. Data sets are named by their ids, and columns by theirs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from regress_gui.fitting.fit import Fit


@dataclass(frozen=True)
class StackedColumns:
    """Replicate columns one under another."""

    sources: tuple[int, ...]
    """Just one."""
    columns: tuple[int, ...]
    labels: tuple[str, ...]
    """What marks each one's rows. Formulas compare with these, so they follow no renaming."""

    @property
    def needs(self) -> Collection[int]:
        """The columns that it cannot do without."""
        return self.columns


@dataclass(frozen=True)
class StackedSets:
    """Data sets one under another."""

    sources: tuple[int, ...]
    columns: tuple[tuple[int, ...], ...]
    """For each stacked column, its id in each source, or `NO_COLUMN`. Columns that the sources
    gain later are matched by their headings."""
    labels: tuple[str, ...]
    """What marks each source's rows."""

    @property
    def needs(self) -> Collection[int]:
        return ()


@dataclass(frozen=True)
class Averaged:
    """The means of replicates."""

    sources: tuple[int, ...]
    """Just one."""
    fit: Fit
    """A copy of the fit that was averaged, bound to the source's columns. It gives y, the rows
    and their weights, and the columns in which replicates agree."""

    @property
    def needs(self) -> Collection[int]:
        return self.fit.columns


Rule: TypeAlias = StackedColumns | StackedSets | Averaged
