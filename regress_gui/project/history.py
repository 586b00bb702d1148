"""Undo and redo: the present project, and on either side the steps that lead away from it."""

from __future__ import annotations

from collections import deque

from regress_gui.project.difference import Difference
from regress_gui.project.project import Project

MOST_STEPS = 10_000


class History:
    def __init__(self, project: Project) -> None:
        self.project = project
        self._past: deque[tuple[str, Difference]] = deque(maxlen=MOST_STEPS)
        self._future: deque[tuple[str, Difference]] = deque()
        self._gesture: object = None

    @property
    def undo_label(self) -> str:
        """Empty if there is nothing to undo."""
        return self._past[-1][0] if self._past else ""

    @property
    def redo_label(self) -> str:
        return self._future[-1][0] if self._future else ""

    def record(self, label: str, project: Project, gesture: object = None) -> None:
        """Steps that follow each other with the same `gesture`, as a slider's do, become one."""
        before = self.project
        if gesture is not None and gesture == self._gesture:
            before = self._past.pop()[1].restore(before)
        self._past.append((label, Difference(before, project)))
        self._future.clear()
        self.project, self._gesture = project, gesture

    def retract(self, gesture: object) -> None:
        """Forget the last step, if this gesture made it."""
        if gesture == self._gesture:
            self.step(-1)
            self._future.clear()

    def peek(self, direction: int) -> Project:
        """Where a step would lead."""
        ahead = self._future if direction > 0 else self._past
        return ahead[-1][1].restore(self.project) if direction and ahead else self.project

    def step(self, direction: int) -> None:
        """−1 undoes and +1 redoes."""
        ahead, behind = (self._future, self._past) if direction > 0 else (self._past, self._future)
        if direction and ahead:
            label, difference = ahead.pop()
            left, self.project = self.project, difference.restore(self.project)
            behind.append((label, Difference(left, self.project)))
        self._gesture = None
