"""The import panel: the raw lines beside the parsed table, and the settings between them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QSpinBox,
    QSplitter,
    QWidget,
)

from regress_gui.errors import InputError, counted
from regress_gui.project.opening import project_of
from regress_gui.project.project import Project
from regress_gui.readers.sources import Reading, ReadOptions, preview, read_file, read_text
from regress_gui.ui.dialogs.raw_lines import RawLines
from regress_gui.ui.jobs import Jobs
from regress_gui.ui.panels.data.model import TICK, DataModel, Order
from regress_gui.ui.panels.data.view import DataView
from regress_gui.ui.state import State
from regress_gui.ui.widgets.basic import Label, having
from regress_gui.ui.widgets.fields import Choice
from regress_gui.ui.widgets.layouts import boxed, column, row
from regress_gui.ui.widgets.notice import Message, Notice

_CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "sheet": ("Sheet", {}),
    "separator": (
        "Separator",
        {"comma": ",", "semicolon": ";", "tab": "\t", "spaces": " ", "bar |": "|"},
    ),
    "decimal": ("Decimal mark", {"point": ".", "comma": ","}),
    "dates": ("Dates", {"day first": "dmy", "month first": "mdy", "year first": "ymd"}),
    "encoding": (
        "Encoding",
        {
            name: name
            for name in (
                "utf-8",
                "utf-16",
                "cp1252",
                "cp1250",
                "cp1251",
                "mac-roman",
                "shift-jis",
                "gb18030",
            )
        },
    ),
}
_LINES = {
    "header_line": "Names on line",
    "first_line": "First data line",
    "last_line": "Last data line",
}
Buttons = QDialogButtonBox.StandardButton


class ImportPanel(QDialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: Jobs,
        origin: Path | str,
        options: ReadOptions,
        take: Callable[[Project], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(
            f"Import Settings: {origin.name if isinstance(origin, Path) else 'Pasted Data'}"
        )
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1080, 620)
        self._jobs, self._origin, self.options, self._take = jobs, origin, options, take
        self._reading: Reading | None = None
        self.choices = {name: Choice(wide=True) for name in _CHOICES}
        self.lines = {
            name: having(QSpinBox(), minimum=-1, maximum=2**31 - 1, specialValueText="auto")
            for name in _LINES
        }
        self.breaks, self.missing = QLineEdit(), QLineEdit(placeholderText="such as -99.99; n.d.")
        self.breaks.setToolTip(
            "Where fixed-width columns start. Double-click the raw lines to set one."
        )
        self.missing.setText("; ".join(options.missing))
        self.raw = RawLines(self._toggle_break)
        self.model = DataModel(State(Project.empty()))
        self.table = DataView(self.model)
        self.notice, self.summary = Notice(), Label(tone="muted")
        self.buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
        self.buttons.button(Buttons.Ok).setText("Use This Table")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        sides = QSplitter()
        sides.addWidget(boxed(column(Label("As it is in the file", bold=True), self.raw)))
        sides.addWidget(boxed(column(Label("As it is read", bold=True), self.table)))
        sides.setSizes([1000, 1000])
        self.setLayout(
            layout := column(
                self._form(), self.notice, sides, row(self.summary, self.buttons), margin=10
            )
        )
        layout.setStretchFactor(sides, 1)
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._pause.timeout.connect(self._read)
        self._display(options, ())
        self._read()

    def _form(self) -> QGridLayout:
        fields: list[tuple[str, QWidget]] = [
            (_CHOICES[name][0], choice) for name, choice in self.choices.items()
        ]
        fields += [(_LINES[name], box) for name, box in self.lines.items()]
        fields += [("Column breaks", self.breaks), ("Missing codes", self.missing)]
        grid = having(QGridLayout(), verticalSpacing=6, horizontalSpacing=12)
        for index, (label, field) in enumerate(fields):
            grid.addLayout(column(label, field, spacing=1), *divmod(index, 5))
            grid.setColumnStretch(index % 5, 1)
        for name, choice in self.choices.items():
            choice.chosen.connect(lambda value, name=name: self._set(**{name: value}))
        for name, box in self.lines.items():
            least = 0 if name == "header_line" else 1
            box.valueChanged.connect(
                lambda n, name=name, least=least: self._set(**{name: n if n >= least else None})
            )
        self.breaks.textEdited.connect(
            lambda text: self._set(
                breaks=tuple(
                    sorted({int(p[:6]) for p in text.replace(",", " ").split() if p.isdecimal()})
                )
            )
        )
        self.missing.textEdited.connect(
            lambda text: self._set(missing=tuple(filter(None, map(str.strip, text.split(";")))))
        )
        return grid

    def _toggle_break(self, place: int) -> None:
        breaks = self.options.breaks or (self._reading.options.breaks if self._reading else ())
        self._set(breaks=tuple(sorted({0, *breaks} ^ {place})))

    def _set(self, **changes: Any) -> None:
        self._choose(replace(self.options, **changes))

    def _choose(self, options: ReadOptions) -> None:
        self.options = options
        self.buttons.button(Buttons.Ok).setEnabled(False)
        self._jobs.drop(self)
        self._pause.start()

    def _read(self) -> None:
        origin, options = self._origin, self.options

        def work() -> tuple[list[str], Reading | InputError]:
            outcome: Reading | InputError
            try:
                outcome = (
                    read_file(origin, options)
                    if isinstance(origin, Path)
                    else read_text(origin, options)
                )
            except InputError as error:
                return preview(origin, options), error
            return preview(origin, outcome.options), outcome

        self.summary.setText("Reading…")
        self.buttons.button(Buttons.Ok).setEnabled(False)
        self._jobs.run(self, "", work, lambda pair: self._show(*pair), partial(self._show, []))

    def _show(self, lines: list[str], outcome: Reading | InputError) -> None:
        reading = self._reading = outcome if isinstance(outcome, Reading) else None
        self.buttons.button(Buttons.Ok).setEnabled(reading is not None)
        self.raw.display(lines, reading.options if reading else self.options)
        project = project_of(reading, self._origin, self.options) if reading else Project.empty()
        self.model.show(State(project), Order.of(project.table))
        self.table.arrange()
        self.table.hideColumn(TICK)
        if reading:
            table = reading.table
            self.summary.setText(
                f"{counted(table.size, 'row')}, {counted(len(table.columns), 'column')}"
            )
            self.notice.tell(Message(" ".join(reading.notes)) if reading.notes else None)
            self._display(reading.options, reading.sheets)
        else:
            choices = tuple(
                (label, partial(self._choose, chosen))
                for label, chosen in getattr(outcome, "choices", ())
            )
            self.summary.setText("")
            self.notice.tell(Message(str(outcome), "warning" if choices else "error", choices))

    def _display(self, found: ReadOptions, sheets: tuple[str, ...]) -> None:
        """Each setting shows what the user chose or, as "auto", what was found."""
        for name, choice in self.choices.items():
            offered = {sheet: sheet for sheet in sheets} if name == "sheet" else _CHOICES[name][1]
            given, value = getattr(self.options, name), getattr(found, name)
            if value and value not in offered.values():
                offered = {**offered, value: value}
            guess = next(
                (f" ({label})" for label, v in offered.items() if v == value and not given), ""
            )
            choice.offer({f"auto{guess}": None, **offered})
            choice.display(given)
            choice.setEnabled(bool(offered))
        for name, box in self.lines.items():
            given, value = getattr(self.options, name), getattr(found, name)
            with QSignalBlocker(box):
                if not box.hasFocus():
                    box.setSpecialValueText(
                        "auto"
                        if value is None or given is not None
                        else f"auto ({value or 'none'})"
                    )
                    box.setValue(-1 if given is None else given)
        self.breaks.setPlaceholderText(f"auto ({', '.join(map(str, found.breaks)) or 'none'})")
        if not self.breaks.hasFocus():
            self.breaks.setText(", ".join(map(str, self.options.breaks)))

    def done(self, result: int) -> None:
        self._pause.stop()
        self._jobs.drop(self)
        super().done(result)
        if result and self._reading:
            self._take(project_of(self._reading, self._origin, self.options))
