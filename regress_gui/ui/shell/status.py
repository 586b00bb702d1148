"""The status bar: which rows are used, passing hints, and the progress of long work."""

from __future__ import annotations

import math
import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from regress_gui.errors import counted
from regress_gui.table.rows import without
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Elided, Label, small_button
from regress_gui.ui.widgets.layouts import boxed, row

_QUIET_SECONDS = 0.25
"""Work that ends sooner is not worth a flicker."""


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self.summary, self.hint = Label(), Elided(tone="muted", right=True)
        self.summary.setContentsMargins(6, 0, 6, 0)
        self._label = Label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(140, 12)
        self.stop = small_button("Cancel", "Stop this work", session.jobs.cancel_all)
        self.progress = boxed(row(self._label, self._bar, self.stop))
        self.addWidget(self.summary)
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.progress)
        self.setFixedHeight(self.stop.sizeHint().height() + 5)
        self.progress.hide()
        self._busy_since = math.inf
        self._fade = QTimer(self, singleShot=True, interval=7000)
        self._fade.timeout.connect(lambda: self.hint.setText(""))
        session.changed.connect(self._show)
        session.selected.connect(self._show)
        session.hinted.connect(self._hint)
        session.jobs.progressed.connect(self._progress)

    def _hint(self, text: str) -> None:
        self.hint.setText(text + " ")
        self._fade.start()

    def _show(self) -> None:
        state, selected = self._session.state, len(self._session.selection)
        problem, result = state.attempt.problem, state.whole
        parts = [counted(state.table.row_count, "row")]
        if problem:
            listing = problem.listing
            parts = [counted(len(listing.keys), "curve") if listing.several else ""]
            parts.append(problem.usage.summary())
        if result:
            deleted = len(without(state.table.deleted, state.table.added))
            parts += [result.altered, f"{deleted:,} deleted" if deleted else ""]
        parts.append(f"{selected:,} selected" if selected else "")
        self.summary.setText(" · ".join(filter(None, parts)))

    def _progress(self) -> None:
        job = next((job for job in self._session.jobs.running.values() if job.label), None)
        self._busy_since = min(self._busy_since, time.monotonic()) if job else math.inf
        self.progress.setVisible(time.monotonic() - self._busy_since > _QUIET_SECONDS)
        if job:
            known = not math.isnan(job.fraction)
            self._label.setText(f"{job.label:.60}…")
            self._bar.setMaximum(100 if known else 0)
            self._bar.setValue(int(100 * job.fraction) if known else 0)
