"""How a derived data set is made. Data sets are named by their ids, and columns by theirs."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from regress_gui.fitting.fit import Fit
from regress_gui.table.column import NO_COLUMN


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
    within: int = NO_COLUMN
    """A column of groups. With it there is one that tells each group of each source apart."""
    elapsed: int = NO_COLUMN
    """A column of times. With it there is one that counts them from each source's first day."""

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


@dataclass(frozen=True)
class Analysed:
    """The table of an analysis of a fit, which it follows through every edit."""

    sources: tuple[int, ...]
    """Just one: the fit's data set."""
    fit: int
    analysis: str

    @property
    def needs(self) -> Collection[int]:
        return ()


Rule: TypeAlias = StackedColumns | StackedSets | Averaged | Analysed
