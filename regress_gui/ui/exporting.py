"""Results out of the window: to a file or to the clipboard."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from regress_gui.export.coefficients import as_csv
from regress_gui.export.formats import FORMATS, Format
from regress_gui.export.record import Record
from regress_gui.ui.files import Files, choose_to_save
from regress_gui.ui.session import Session
from regress_gui.ui.widgets import action


class Exporter:
    def __init__(self, window: QWidget, session: Session, files: Files) -> None:
        self._window, self._session, self._files = window, session, files

    def fill(self, menu: QMenu) -> None:
        action(menu, "Copy &Coefficients", self.copy_coefficients, "Ctrl+Shift+C")
        action(menu, "Copy &Equation", self.copy_equation)
        menu.addSeparator()
        for name, kind in FORMATS.items():
            action(menu, f"{kind.title}…", partial(self.save, kind), *["Ctrl+E"] * (name == "csv"))

    def record(self) -> Record | None:
        session, state = self._session, self._session.state
        if state.result is None:
            why = "The fit is still being computed." if state.pending else state.attempt.error
            session.warn(f"There is no fit to export. {why}")
            return None
        return Record(state.result, replace(state.document, view=session.view))

    def save(self, kind: Format) -> None:
        if not (record := self.record()):
            return
        ending = (" table" if kind is FORMATS["table"] else " fit") + kind.suffix
        if path := choose_to_save(
            self._window, f"Export {kind.title}", self._files.suggestion(ending), kind.title
        ):
            jobs, hint = self._session.jobs, self._session.hinted.emit
            jobs.run(
                object(),
                f"Writing {path.name}",
                partial(kind.save, record, path),
                lambda _: hint(f"Wrote {path}."),
            )

    def copy(self, what: str, write: Callable[[Record], str]) -> None:
        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            self._session.hinted.emit(f"Copied {what}.")

        if record := self.record():
            self._session.jobs.run("copy", "Copying", partial(write, record), done)

    def copy_coefficients(self) -> None:
        self.copy("the coefficients", partial(as_csv, separator="\t"))

    def copy_equation(self) -> None:
        self.copy("the equation", lambda record: str(record.result.equation))
