"""Which points of the fit the table's cells are."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui.fitting.listing import Listing
from regress_gui.fitting.result import Result
from regress_gui.project.edits.points import parts
from regress_gui.table.rows import Floats, Ids, row_set


@dataclass(frozen=True, eq=False)
class CellPoints:
    """In a long table a row is one point. In a wide one it has a point in each y column."""

    listing: Listing | None

    @cached_property
    def layers(self) -> dict[str, list[int]]:
        """By the y columns of a wide table."""
        found = defaultdict(list)
        for layer, name in enumerate(self.listing.table.layers if self.listing else ()):
            found[name].append(layer)
        return dict(found)

    def of(self, rows: Ids, *names: str) -> Ids:
        """Any × rows: the points in those of the columns that are y, or else all of each row's."""
        if not (self.listing and self.layers):
            return rows[None]
        layers = [layer for name in names for layer in self.layers.get(name, ())]
        found = np.array(layers) if layers else np.arange(len(self.listing.table.layers))
        return found[:, None] * self.listing.source.size + rows

    def selected(self, rows: Ids, *names: str) -> Ids:
        """As `of`, but one sorted set of the points that exist."""
        if not (self.listing and self.layers):
            return row_set(rows)
        points = row_set(self.of(rows[rows < self.listing.source.size], *names))
        return points[self.listing.table.present()[points]]

    def cells(self, points: Ids) -> dict[str, Ids]:
        """Rows by their y column; by "" if they are whole."""
        rows, cells = parts(self.listing, points)
        return cells or {"": rows}

    @cached_property
    def curves(self) -> dict[str, int]:
        """By each y column that is one curve's alone."""
        if not (self.listing and self.listing.several and self.layers):
            return {}
        index = self.listing.index.reshape(len(self.listing.table.layers), -1)
        highs = index.max(axis=1, initial=-1)
        alone = ((index == highs[:, None]) | (index < 0)).all(axis=1) & (highs >= 0)
        pairs = ((name, own[0]) for name, own in self.layers.items() if not own[1:])
        return {name: int(highs[layer]) for name, layer in pairs if alone[layer]}

    def column_of(self, curve: int, rather: str) -> str:
        """The y column whose residuals stand for this curve's; `rather` if that is one of its."""
        if not (self.listing and self.listing.keys and self.layers):
            return ""
        points, layers = self.listing.members(curve), self.listing.table.layers
        own = [layers[layer] for layer in np.unique(points // self.listing.source.size).tolist()]
        return rather if rather in own else own[0] if own else layers[0]

    def outcomes(self, result: Result, name: str, curve: int, fitted: bool, rows: Ids) -> Floats:
        """The fit or the residual in a y column. A row in several ranges goes by this curve's."""
        points = self.of(rows, name)
        if self.listing and len(points) > 1:
            index = self.listing.index[points]
            rank = (index >= 0).astype(int) + (index == curve)
            points = np.take_along_axis(points, rank.argmax(axis=0)[None], 0)
        return (result.fitted_at if fitted else result.residuals_at)(points[0])
