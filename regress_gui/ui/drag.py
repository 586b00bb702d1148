"""A point in hand: the fit follows it, and the project changes only when it is let go."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.dragging import follower, needs_only_the_factor
from regress_gui.project import edits
from regress_gui.project.edits import points
from regress_gui.project.project import Edit
from regress_gui.table.table import Table
from regress_gui.ui.jobs import Jobs
from regress_gui.ui.state import State


class Drag:
    def __init__(self, point: int, start: State, jobs: Jobs, show: Callable[[State], None]) -> None:
        self._point, self._start, self._jobs, self._show = point, start, jobs, show
        self._row = row = int(points.rows_of(start.listing, np.array([point]))[0])
        self._latest = start.attempt
        self._refit: Callable[[Table], Attempt] | None = None
        self._cells: Mapping[str, float | str] = {}
        quick = start.seconds < 0.03 or (start.whole and needs_only_the_factor(start.whole))
        self._patience = 0.1 if quick else 0.008
        work = partial(follower, start.attempt, start.fit, row)
        jobs.run("drag", "Preparing the drag", work, self._ready)

    def _ready(self, refit: Callable[[Table], Attempt]) -> None:
        self._refit = refit
        if self._cells:
            self.to(self._cells)

    def to(self, cells: Mapping[str, float | str]) -> None:
        """A fit that takes longer than a frame lags behind the point, and is shown as stale."""
        self._cells = cells
        project = self._start.project.with_table(edits.moved(self._start.table, self._row, cells))
        moved = replace(self._start, project=project, pending=False, dragged=self._point)

        def done(outcome: Attempt) -> None:
            self._latest = outcome
            self._show(replace(moved, attempt=self._following(outcome, project.table, cells)))
            if self._cells is not cells:
                self.to(self._cells)

        if self._refit and "drag" not in self._jobs.running:
            work = partial(self._refit, project.table)
            if self._jobs.run("drag", "", work, done, patience=self._patience):
                return
        lagging = self._following(self._latest, project.table, cells)
        self._show(replace(moved, attempt=lagging, lagging=True))

    def _following(
        self, outcome: Attempt, table: Table, cells: Mapping[str, float | str]
    ) -> Attempt:
        """With the point where it is now, also if the fit did not list the points again."""
        listing = outcome.listing
        if not listing or listing.source is table:
            return outcome
        layers, y = listing.table.layers, listing.axes.measured(listing.axes.y)
        own = {y if name in layers else name: value for name, value in cells.items()}
        own = {name: value for name, value in own.items() if name in listing.table}
        moved = edits.moved(listing.table, self._point, own)
        return replace(outcome, listing=replace(listing, source=table, table=moved))

    def end(self, keep: bool) -> Edit | None:
        """The edit that the drag amounts to. If there is none, all is shown as it was."""
        self._jobs.drop("drag")
        table, row = self._start.table, slice(self._row, self._row + 1)
        changed = (
            (table[name].texts if isinstance(value, str) else table[name].values)(row)[0] != value
            for name, value in self._cells.items()
        )
        if keep and any(changed):
            return points.move(self._start.project, self._row, self._cells)
        self._show(self._start)
        return None
