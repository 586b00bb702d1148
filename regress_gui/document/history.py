"""Undo and redo, as a list of documents."""

from __future__ import annotations

from regress_gui.document.document import Document

MOST_STEPS = 10_000


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [("", document)]
        self._place = 0
        self._gesture: object = None

    @property
    def document(self) -> Document:
        return self._steps[self._place][1]

    @property
    def undo_label(self) -> str:
        """Empty if there is nothing to undo."""
        return self._steps[self._place][0] if self._place else ""

    @property
    def redo_label(self) -> str:
        return self._steps[self._place + 1][0] if self._place + 1 < len(self._steps) else ""

    def record(self, label: str, document: Document, gesture: object = None) -> None:
        """Steps that follow each other with the same `gesture`, as a slider's do, become one."""
        if gesture is None or gesture != self._gesture:
            self._place += 1
        self._steps[self._place :] = [(label, document)]
        self._gesture = gesture
        if self._place > MOST_STEPS:
            del self._steps[0]
            self._place -= 1

    def retract(self, gesture: object) -> None:
        """Forget the last step, if this gesture made it."""
        if gesture == self._gesture:
            del self._steps[self._place :]
            self.step(-1)

    def step(self, direction: int) -> None:
        """−1 undoes and +1 redoes."""
        self._place = min(max(self._place + direction, 0), len(self._steps) - 1)
        self._gesture = None
