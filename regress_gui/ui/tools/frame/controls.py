"""A tool's controls, which write to the session and are brought up to date from it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import (
    QCheckBox,
    QSpinBox,
    QWidget,
)

from regress_gui.errors import InputError
from regress_gui.fitting.option import Option
from regress_gui.models import entries
from regress_gui.options import fit_of, options_of
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Label, having, tip
from regress_gui.ui.widgets.fields import Check, Choice, FormulaEdit
from regress_gui.ui.widgets.layouts import Flow, boxed, row


class OptionField(FormulaEdit):
    """Shows and sets one option of the fit."""

    def __init__(self, session: Session, option: Option, problem: Label) -> None:
        super().__init__(lambda text: fit_of(**{option.name: text}), option.word, problem)
        self._session, self._name = session, option.name
        having(self, accessibleName=option.label, toolTip=tip(option.about))
        self.setFixedWidth(5 * self.fontMetrics().height())
        label = f"Change {option.label.title()}"
        self.accepted.connect(
            lambda text, spell: session.specify(label, spell, **{option.name: text.strip()})
        )
        session.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        if self._session.state.dragged is None:
            self.display(str(options_of(self._session.state.fit)[self._name]))


class Controls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.current = ""
        """The id of the page that is shown."""
        self.controls = Flow(gap=10)
        self.problem = Label(tone="error", wrap=True)
        self._bound: list[tuple[QWidget | None, Collection[str], Callable[[], object]]] = []

    def add(
        self,
        label: str,
        widget: QWidget,
        display: Callable[[], object] = bool,
        on: Collection[str] = (),
        hint: str = "",
    ) -> None:
        """A control, which `display` brings up to date. With `on`, it is for those pages only."""
        box = boxed(row(*([label] if label else []), widget, spacing=4))
        box.setToolTip(tip(hint))
        self.controls.addWidget(box)
        self._bound.append((box, on, display))

    def bind(self, display: Callable[[], object]) -> None:
        """Call this whenever the controls are brought up to date."""
        self._bound.append((None, (), display))

    def _setting(self, name: str) -> Any:
        return options_of(self.session.state.fit)[name]

    def _set(self, name: str, value: object, gesture: object = None) -> None:
        self.session.specify(f"Change {name.replace('_', ' ').title()}", gesture, **{name: value})

    def add_text(
        self, label: str, name: str, example: str, check: Check = str, width: int = 13, **how: Any
    ) -> FormulaEdit:
        """A field for an option of the fit, as wide as `width` lines are high."""
        field = FormulaEdit(check, example, self.problem)
        field.setFixedWidth(width * self.fontMetrics().height())
        field.accepted.connect(lambda text, spell: self._set(name, text.strip(), spell))
        self.add(label, field, lambda: field.display(self._setting(name)), **how)
        return field

    def add_number(self, label: str, name: str, low: float, high: float, **how: Any) -> FormulaEdit:
        def check(text: str) -> None:
            if not low < entries.number(text) < high:
                raise InputError(f"The {label} must be between {low:g} and {high:g}.")

        field = FormulaEdit(check, "", self.problem)
        field.setFixedWidth(4 * self.fontMetrics().height())
        field.accepted.connect(lambda text, spell: self._set(name, entries.number(text), spell))
        self.add(label, field, lambda: field.display(f"{self._setting(name):g}"), **how)
        return field

    def add_option(self, option: Option, **how: Any) -> None:
        """A field for what a method or an analysis declares."""
        self.add(
            option.label, OptionField(self.session, option, self.problem), hint=option.about, **how
        )

    def add_count(
        self, label: str, name: str, least: int, special: str = "", **how: Any
    ) -> QSpinBox:
        box = having(
            QSpinBox(minimum=least, maximum=999_999),
            specialValueText=special,
            keyboardTracking=False,
        )
        box.valueChanged.connect(partial(self._set, name))
        self.add(label, box, lambda: quietly(box, box.setValue, self._setting(name)), **how)
        return box

    def add_choice(
        self, label: str, name: str, choices: Callable[[], Mapping[str, object]], **how: Any
    ) -> Choice:
        choice = Choice()
        choice.chosen.connect(partial(self._set, name))

        def display() -> None:
            offered, value = choices(), self._setting(name)
            choice.offer(offered if value in offered.values() else {**offered, str(value): value})
            choice.display(value)

        self.add(label, choice, display, **how)
        return choice

    def add_switch(self, label: str, name: str, **how: Any) -> QCheckBox:
        """For a setting of the view."""
        box = QCheckBox(label)
        box.clicked.connect(lambda on: self.session.look(**{name: on}))
        self.add("", box, lambda: box.setChecked(getattr(self.session.view, name)), **how)
        return box

    def display(self) -> None:
        for box, pages, display in self._bound:
            if box:
                box.setVisible(not pages or self.current in pages)
            display()


def quietly(widget: QWidget, set_value: Callable[[Any], object], value: object) -> None:
    with QSignalBlocker(widget):
        set_value(value)
