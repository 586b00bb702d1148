"""The results of the fits that are not being edited, so that none is fitted twice."""

from __future__ import annotations

from collections.abc import Iterable

from regress_gui.errors import InputError
from regress_gui.fitting.attempt import Attempt, attempt
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.project.project import Project
from regress_gui.table.table import Table


class Kept:
    def __init__(self) -> None:
        self._known: dict[int, tuple[Table, Fit, Attempt]] = {}

    def note(self, table: Table, fit: Fit, outcome: Attempt) -> None:
        self._known[fit.id] = table, fit, outcome

    def forget_outdated(self, project: Project) -> None:
        """Results hold their tables, which may be large."""
        own = {one.id: one.table for one in project.datasets}
        tables = {fit.id: own[fit.series.dataset] for fit in project.fits}
        known = list(self._known.items())
        self._known = {key: one for key, one in known if tables.get(key) is one[0]}

    def last(self, fit: Fit) -> Attempt:
        """Empty if it has not been fitted."""
        return self._known[fit.id][2] if fit.id in self._known else Attempt()

    def results(self, project: Project, fits: Iterable[Fit]) -> dict[int, Result | InputError]:
        """By the fits' ids. It may take long."""
        found: dict[int, Result | InputError] = {}
        for fit in fits:
            table, known = project.dataset_of(fit).table, self._known.get(fit.id)
            if known and known[0] is table and known[1] == fit:
                outcome = known[2]
            else:
                self.note(table, fit, outcome := attempt(table, fit))
            found[fit.id] = outcome.result or outcome.error or InputError()
        return found
