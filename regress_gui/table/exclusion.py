"""Leaving rows out of fits: whole, in a table, or one cell of each, in a column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import Field, replace
from typing import Any, ClassVar, Self

import numpy as np

from regress_gui.table.rows import Ids, Rows, count, locate, row_set, without


class Excludable:
    """A dataclass with these two fields."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]
    excluded: Ids
    reasons: Mapping[int, str]

    def excluding(self, rows: Ids, reason: str = "") -> Self:
        reasons = {**self.reasons, **dict.fromkeys(rows.tolist() if reason else (), reason)}
        return replace(self, excluded=row_set(self.excluded, rows), reasons=reasons)

    def including(self, rows: Ids) -> Self:
        """With these rows no longer excluded, and so without their reasons."""
        if not len(self.excluded) or not len(places := locate(self.excluded, rows)[1]):
            return self
        freed, reasons = self.excluded[places], dict(self.reasons)
        for row in freed.tolist() if reasons else ():
            reasons.pop(row, None)
        return replace(self, excluded=without(self.excluded, row_set(freed)), reasons=reasons)

    def excluding_like(self, other: Excludable, places: Ids) -> Self:
        """With the other's exclusions too. `places` gives each of its rows' id here, or −1."""
        if not len(other.excluded):
            return self
        rows = places[other.excluded]
        reasons = {int(places[row]): why for row, why in other.reasons.items() if places[row] >= 0}
        excluded = row_set(self.excluded, rows[rows >= 0])
        return replace(self, excluded=excluded, reasons={**self.reasons, **reasons})

    def excluding_as_in(self, parts: Iterable[tuple[Excludable, Rows]]) -> Self:
        """With the exclusions of the rows that it is made of, end to end."""
        reasons: dict[int, str] = {}
        found, start = [], 0
        for part, rows in parts:
            places, own = locate(part.excluded, rows)
            found.append(start + places)
            if part.reasons:
                pairs = zip(found[-1].tolist(), part.excluded[own].tolist(), strict=True)
                reasons |= {new: part.reasons[old] for new, old in pairs if old in part.reasons}
            start += count(rows)
        return replace(self, excluded=np.concatenate(found), reasons=reasons)
