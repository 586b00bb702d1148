"""What the window shows at one moment: the project, and as much of its fit as is known."""

from __future__ import annotations

from dataclasses import dataclass, field

from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.result import Result
from regress_gui.project.project import Project
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    attempt: Attempt = field(default_factory=Attempt)
    pending: bool = False
    """The fit is still being computed, and `attempt` is empty."""
    dragged: int | None = None
    """The row in hand. Only that row differs from the last state before the drag."""
    lagging: bool = False
    """During a drag: the fit is still that of an earlier frame."""
    seconds: float = 0.0
    """How long the fit took."""

    @property
    def stale(self) -> bool:
        return self.pending or self.lagging

    @property
    def table(self) -> Table:
        return self.project.table

    @property
    def fit(self) -> Fit:
        return self.project.fit

    @property
    def result(self) -> Result | None:
        return self.attempt.result
