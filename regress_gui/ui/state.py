"""What the window shows at one moment: the project, and as much of its fit as is known."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from regress_gui.errors import InputError
from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.listing import Listing
from regress_gui.fitting.result import Result
from regress_gui.plotting.data import front_of
from regress_gui.project.project import Project
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class State:
    project: Project
    attempt: Attempt = field(default_factory=Attempt)
    pending: bool = False
    """The fit is still being computed, and `attempt` is empty."""
    dragged: int | None = None
    """The point in hand. Only that differs from the last state before the drag."""
    lagging: bool = False
    """During a drag: the fit is still that of an earlier frame."""
    seconds: float = 0.0
    """How long the fit took."""
    chosen: str = ""
    """The key of the curve that was brought to the front."""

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
    def listing(self) -> Listing | None:
        return self.attempt.listing

    @property
    def whole(self) -> Result | None:
        """Of every curve."""
        return self.attempt.result

    @property
    def curves(self) -> Curves | None:
        return self.whole if isinstance(self.whole, Curves) else None

    @cached_property
    def front(self) -> int:
        """The curve that the tools are about."""
        return front_of(self.attempt, self.chosen)

    @cached_property
    def result(self) -> Result | None:
        """Of the curve in front."""
        try:
            return self.curves.member(self.front) if self.curves else self.whole
        except InputError:
            return None
