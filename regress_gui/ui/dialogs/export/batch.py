"""The fit in the window, applied to other files."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHeaderView, QProgressBar

from regress_gui import cancel
from regress_gui.analyses.glossary import words
from regress_gui.errors import InputError, counted
from regress_gui.export.formats import BATCH_FORMATS
from regress_gui.export.record import Record
from regress_gui.export.tables.batch import Batch, Outcome, as_csv, outcomes
from regress_gui.project.template import as_template
from regress_gui.ui.dialogs.export.dialog import ExportDialog, Outlet
from regress_gui.ui.dialogs.questions import choose_tables
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import Label, button
from regress_gui.ui.widgets.cells import Cell, Grid, brief
from regress_gui.ui.widgets.layouts import STRETCH, column, row

_MOST_SHOWN = 2_000


def _gather(coming: Iterator[Outcome], found: list[Outcome]) -> None:
    """Into a list that the window can read meanwhile, so that stopping keeps what is done."""
    for outcome in coming:
        found.append(outcome)
        cancel.progress(math.nan)


def _short_names(paths: Sequence[Path]) -> list[str]:
    """With no more of the user's folders than tells the files apart."""
    depth = 1
    while len({path.parts[-depth:] for path in paths}) < len(set(paths)):
        depth += 1
    return [str(Path(*path.parts[-depth:])) for path in paths]


class _Results(Grid):
    def sizeHintForColumn(self, place: int) -> int:
        """With the margins that the cells are painted with, so that a file's name shows whole."""
        return min(super().sizeHintForColumn(place) + 10, 320)


class BatchDialog(ExportDialog):
    def __init__(self, exporter: Outlet, record: Record) -> None:
        super().__init__(exporter, record, "Fit Other Files")
        self._paths: tuple[Path, ...] = ()
        self._found: list[Outcome] = []
        self.batch = Batch((), ())
        self.grid, self.progress, self.status = _Results("Results"), QProgressBar(), Label()
        self.progress.setFormat("%v of %m files")
        self._stop = button("Stop", self._halt)
        self._exits = [
            button("Copy", self._copy),
            *(
                button(f"Save {BATCH_FORMATS[k].title}…", partial(self._save, k))
                for k in ("csv", "xlsx")
            ),
        ]
        about = Label(
            f"Each file is read and fitted as {record.source.name} is. Excluded rows and moved "
            "points do not carry over. Rows with a y and no x are read back.",
            wrap=True,
        )
        top = row(about, button("Choose Files…", self.refresh), spacing=12)
        top.setStretch(0, 1)
        bottom = row(
            self.status, self.progress, self._stop, STRETCH, *self._exits, self.close_button
        )
        self.setLayout(column(top, self.grid, self.problem, bottom, margin=12, spacing=10))
        self._show_progress(running=False)
        self.jobs.progressed.connect(self._follow)

    def refresh(self) -> None:
        try:
            template = as_template(self.record.project)
        except InputError as error:
            self.problem.say(str(error))
            return
        if paths := choose_tables(self, "Files to Fit"):
            self._paths, self._found = tuple(paths), []
            self.problem.hide()
            self._show_progress(running=True)
            work = partial(_gather, outcomes(paths, template, {}), self._found)
            self.jobs.run(self.job, "", work, lambda _: self._halt(), patience=0.1)

    def _follow(self) -> None:
        self.progress.setValue(len(self._found))

    def _show_progress(self, running: bool) -> None:
        self.progress.setRange(0, len(self._paths))
        for widget in (self.progress, self._stop):
            widget.setVisible(running)
        self.status.setVisible(not running)
        for exit_button in self._exits:
            exit_button.setEnabled(bool(self._found) and not running)

    def _halt(self) -> None:
        self.jobs.drop(self.job)
        self._found = self._found.copy()
        skipped = (
            Outcome(p.name, "Stopped before this file.") for p in self._paths[len(self._found) :]
        )
        files = zip(_short_names(self._paths), (*self._found, *skipped), strict=True)
        self.batch = Batch(tuple(replace(one, file=name) for name, one in files), self._paths)
        failed = [outcome for outcome in self.batch.outcomes if outcome.problem]
        troubled = failed + [outcome for outcome in self.batch.outcomes if outcome.caution]
        sheet, total = self.batch.sheet, len(self._paths)
        rows = [
            [
                Cell(value, ink=theme.tone("error") if values[-1] else None)
                if isinstance(value, str)
                else Cell(value, brief(value, 6))
                for value in values
            ]
            for values in sheet.rows(_MOST_SHOWN)
        ]
        self.grid.fill([words(key) for key in sheet], rows)
        self.grid.horizontalHeader().setSectionResizeMode(
            0, QHeaderView.ResizeMode.ResizeToContents
        )
        cut = (
            f" The first {_MOST_SHOWN:,} rows are shown."
            if len(sheet["file"]) > _MOST_SHOWN
            else ""
        )
        self.status.setText(f"Fitted {total - len(failed):,} of {counted(total, 'file')}.{cut}")
        self.problem.say(
            "\n".join(f"{one.file}: {one.problem or one.caution:.300}" for one in troubled[:3])
        )
        self._show_progress(running=False)

    def _copy(self) -> None:
        self.exporter.put("the results", as_csv(self.batch, "\t"))

    def _save(self, name: str) -> None:
        if self.exporter.write(BATCH_FORMATS[name], self.batch, "batch", self):
            self.accept()
