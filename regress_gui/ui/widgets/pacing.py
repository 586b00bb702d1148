"""Numbers cannot be read as fast as a curve moves, and are slower to paint."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Paced(QTimer):
    """Calling it has `repaint` called within so many milliseconds, and no more often. Those of
    one window have different paces, so that they seldom fall in the same frame."""

    def __init__(self, parent: QObject, repaint: Callable[[], object], pace: int) -> None:
        super().__init__(parent, singleShot=True, interval=pace)
        self.timeout.connect(repaint)

    def __call__(self) -> None:
        if not self.isActive():
            self.start()
