"""One card for each formula or family in the basis."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QLayout, QSpinBox

from regress_gui.errors import FormulaError, InputError
from regress_gui.formula.pretty import pretty
from regress_gui.models.basis import Term
from regress_gui.models.basis_text import Item, call, items, source
from regress_gui.models.families.family import Family
from regress_gui.ui.widgets.basic import Label, having, literal, small_button, tip
from regress_gui.ui.widgets.fields import Check, FormulaEdit, Slider
from regress_gui.ui.widgets.layouts import STRETCH, Flow, boxed, column, row

_MOST_TICKS = 60


class Card(QFrame):
    rewritten = Signal(str, object)
    """The item's new text, empty to remove it, and the gesture that it belongs to."""
    ticked = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.remove = small_button(
            "✕", "Remove from the basis", lambda: self.rewritten.emit("", None)
        )

    def display(self, basis: str, item: Item) -> None:
        raise NotImplementedError

    def display_terms(
        self, terms: Sequence[Term], omit: Collection[str], repeated: Collection[Term]
    ) -> None:
        raise NotImplementedError


class FormulaCard(Card):
    def __init__(self, check: Check) -> None:
        super().__init__()
        self._check, self._label = check, ""
        self.tick = having(QCheckBox(), checked=True)
        self.tick.setAccessibleName("Use this term")
        self.tick.clicked.connect(lambda on: self.ticked.emit(self._label, on))
        self.field = FormulaEdit(self._one_formula, "a formula, such as sqrt(x) or exp(-x/3)")
        self.field.setAccessibleName("Formula of a term")
        self.field.accepted.connect(self.rewritten)
        self.setLayout(
            column(
                row(self.tick, self.field, self.remove),
                self.field.problem,
                margin=(7, 0, 3, 0),
                spacing=2,
            )
        )

    def _one_formula(self, text: str) -> None:
        if not text.strip():
            raise InputError("Type a formula, or remove this term with ✕.")
        self._check(text)
        if len(found := items(text)) > 1 or found[0].family or text.rstrip().endswith(","):
            raise InputError("One formula goes here. For several, or a family, use the line below.")

    def display(self, basis: str, item: Item) -> None:
        self._label = item.text
        self.field.display(item.text)

    def display_terms(
        self, terms: Sequence[Term], omit: Collection[str], repeated: Collection[Term]
    ) -> None:
        self.tick.setChecked(self._label not in omit)


class FamilyCard(Card):
    def __init__(self, family: Family, check: Check) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._family, self._check = family, check
        self._problem = Label(tone="error", wrap=True)
        self._parts = {"of": "x"} | dict.fromkeys([*family.numbers, *family.lists], "")
        self.fields = {name: self._field(name) for name in self._parts}
        self.slider, self.count = (
            Slider(),
            having(QSpinBox(), keyboardTracking=False),
        )
        self.ticks = Flow()
        self._counting = boxed(
            row(family.count.name if family.count else "", self.slider, self.count)
        )
        self._listing = boxed(
            row(*(part for name in family.lists for part in (name, self.fields[name])))
        )
        self.setLayout(
            column(
                self._heading(),
                self._counting,
                self._listing,
                self._problem,
                self.ticks,
                margin=(6, 3, 2, 4),
                spacing=2,
            )
        )
        if rule := family.count:
            self.slider.setRange(rule.least, rule.slider_most)
            self.slider.setPageStep(1)
            self.count.setRange(rule.least, rule.most)
            self.count.setAccessibleName(rule.name)
            self.slider.valueChanged.connect(self.count.setValue)
            self.count.valueChanged.connect(
                lambda: self.rewritten.emit(self._text(), self.slider.gesture)
            )

    def _heading(self) -> QLayout:
        title = row(Label(self._family.title, bold=True), "of", self.fields["of"])
        return row(title, self._numbers(), STRETCH, self.remove)

    def _numbers(self) -> QLayout:
        return row(*(part for name in self._family.numbers for part in (name, self.fields[name])))

    def _field(self, name: str) -> FormulaEdit:
        def check(text: str) -> None:
            try:
                if len(items(candidate := self._text(**{name: text}))) > 1:
                    raise InputError("The brackets do not match.")
                self._check(candidate)
            except FormulaError as error:  # Its place is in the whole call, not in this field.
                raise InputError(str(error)) from error

        field = FormulaEdit(check, "auto" if name != "of" else "", self._problem)
        field.setMinimumWidth(36)
        if name not in self._family.lists:
            field.setMaximumWidth(110)
        if default := self._family.numbers.get(name):
            field.setToolTip(tip(f"If left empty: {default}."))
        field.accepted.connect(
            lambda text, spell: self.rewritten.emit(self._text(**{name: text}), spell)
        )
        return field

    def _text(self, **changed: str) -> str:
        parts = self._parts | changed
        listed = any(parts[name].strip() for name in self._family.lists)
        count = self.count.value() if self._family.count and not listed else None
        return call(self._family, parts.pop("of"), count, parts.items())

    def display(self, basis: str, item: Item) -> None:
        self._parts = dict.fromkeys(self._parts, "") | {
            name: source(basis, node) for name, node in item.options
        }
        self._parts["of"] = ", ".join(source(basis, node) for node in item.variables)
        for name, field in self.fields.items():
            field.display(self._parts[name])
        listed = any(self._parts[name] for name in self._family.lists)
        self._listing.setVisible(listed)
        self._counting.setVisible(bool(self._family.count) and not listed)
        if item.count and item.count.word.isdecimal():
            for control in (self.slider, self.count):
                with QSignalBlocker(control):
                    control.setValue(min(int(item.count.word[:9]), control.maximum()))

    def display_terms(
        self, terms: Sequence[Term], omit: Collection[str], repeated: Collection[Term]
    ) -> None:
        terms = terms[:_MOST_TICKS]
        while self.ticks.count() < len(terms):
            box = QCheckBox()
            box.clicked.connect(partial(self._tick, box))
            self.ticks.addWidget(box)
        for index, box in enumerate(self.findChildren(QCheckBox)):
            box.setVisible(index < len(terms))
            if index < len(terms):
                term = terms[index]
                box.setProperty("term", term.label)
                box.setText(literal(f"{pretty(term.label):.40}"))
                box.setChecked(term.label not in omit and term not in repeated)
                box.setEnabled(term not in repeated)
                box.setToolTip(
                    "The other terms already contain this one." if term in repeated else ""
                )

    def _tick(self, box: QCheckBox, *_: object) -> None:
        self.ticked.emit(box.property("term"), box.isChecked())
