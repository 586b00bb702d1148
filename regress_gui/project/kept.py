"""The results of the fits that are not being edited, so that none is fitted twice."""

from __future__ import annotations

from collections.abc import Iterable

from regress_gui.errors import InputError
from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.project.derived.known import Known, known, looked_up
from regress_gui.project.project import Project
from regress_gui.table.table import Table


class Kept:
    def __init__(self) -> None:
        self._known: dict[int, Known] = {}

    def note(self, table: Table, fit: Fit, outcome: Attempt | None = None) -> Attempt:
        found = self._known[fit.id] = known(table, fit, outcome)
        return found.outcome

    def forget_outdated(self, project: Project) -> None:
        """Results hold their tables, which may be large. Those that a table of results rests on
        are taken over."""
        tables = {fit.id: project.by_id[fit.series.dataset].table for fit in project.fits}
        kept = {key: one for key, one in list(self._known.items()) if tables.get(key) is one.table}
        others = (looked_up(tables[fit.id], fit) for fit in project.fits)
        self._known = kept | {one.fit.id: one for one in others if one}

    def last(self, fit: Fit) -> Attempt:
        """Empty if it has not been fitted."""
        return self._known[fit.id].outcome if fit.id in self._known else Attempt()

    def results(self, project: Project, fits: Iterable[Fit]) -> dict[int, Result | InputError]:
        """By the fits' ids. It may take long."""
        found: dict[int, Result | InputError] = {}
        for fit in fits:
            table = project.dataset_of(fit).table
            waited = project.by_id[fit.series.dataset].waiting
            outcome = self.note(table, fit.bound_to(table) if waited else fit)
            found[fit.id] = outcome.result or outcome.error or InputError()
        return found
