"""Fits that have been made, so that the window and the tables of results make none twice."""

from __future__ import annotations

from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from regress_gui.fitting.attempt import Attempt, attempt
from regress_gui.fitting.fit import Fit
from regress_gui.project.derived.made import Made
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class Known:
    """It can be looked up for as long as anything holds it."""

    table: Table
    fit: Fit
    outcome: Attempt
    made: dict[object, Made] = field(default_factory=dict)
    """The tables that have been made of it."""


_HELD: WeakValueDictionary[tuple[int, int], Known] = WeakValueDictionary()


def looked_up(table: Table, fit: Fit) -> Known | None:
    found = _HELD.get((id(table), fit.id))
    return found if found and found.fit.is_like(fit) else None


def known(table: Table, fit: Fit, outcome: Attempt | None = None) -> Known:
    """Without its `outcome`, this may take long."""
    if not (found := looked_up(table, fit)):
        found = _HELD[id(table), fit.id] = Known(table, fit, outcome or attempt(table, fit))
    return found
