"""The Model panel: a card for each component of the basis, or an equation."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from regress_gui.analyses.selection.period import likely_period
from regress_gui.errors import InputError
from regress_gui.formula.syntax import quote
from regress_gui.models import basis as bases
from regress_gui.models.basis_text import Item, call, items
from regress_gui.models.families.catalogue import FAMILIES
from regress_gui.models.families.family import Family
from regress_gui.models.families.shapes import SHAPES, Shape
from regress_gui.models.model import Model
from regress_gui.ui.panels.model.cards import Card, FamilyCard, FormulaCard
from regress_gui.ui.panels.model.equation import EquationPane
from regress_gui.ui.panels.model.presets import PRESETS, Preset, PresetButton
from regress_gui.ui.panels.model.shapes import ShapeCard
from regress_gui.ui.plot.handles import Placing
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Label, action, having, literal, small_button, tip
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.layouts import STRETCH, column, row, scrolled


class _BasisLine(FormulaEdit):
    wanted = Signal()

    def take_focus(self) -> None:
        self.wanted.emit()
        super().take_focus()


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.presets = [PresetButton(preset) for preset in PRESETS]
        for button in self.presets:
            button.clicked.connect(partial(self._use, button.preset))
        self.cards: list[Card] = []
        self._kinds: list[Family | None] = []
        self._items: tuple[Item, ...] = ()
        self._drafting = False
        """Whether the last card is a new formula that is not yet in the basis."""
        self._list = column(STRETCH, spacing=4)
        self._scroll = scrolled(self._list)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.add_menu = QMenu("&Add Basis", self, toolTipsVisible=True)
        self.add_menu.aboutToShow.connect(self._fill_menu)
        self.add_button = QPushButton("+ Add basis")
        self.add_button.setMenu(self.add_menu)
        self.line = _BasisLine(self._check, "such as 1, x, ln(x)")
        self.line.wanted.connect(partial(self._switch, False))
        self.line.setObjectName("basisText")
        self.line.setAccessibleName("Basis")
        self.line.setToolTip(
            tip("The whole basis as text: formulas and families, separated by commas.")
        )
        self.line.accepted.connect(partial(self._write, "Edit Basis"))
        self.equation = EquationPane(session.names)
        self.equation.field.accepted.connect(self._write_equation)
        self.equation.hide()
        self.switch = small_button(
            "Equation",
            "Type a model with named parameters, such as a*exp(-x/tau) + c, in place of the basis",
            lambda: self._switch(self.switch.isChecked()),
        )
        having(self.switch, checkable=True, autoRaise=False)
        self._typing, self._last_equation = False, ""
        """Whether the equation's field is open though still empty, and what it last held."""
        self._spell: tuple[object, Model] = (None, Model())
        self.heading = row(Label("Model", bold=True), self.switch, STRETCH)
        self.setLayout(
            column(
                self.heading,
                row(*self.presets, spacing=0),
                self._scroll,
                self.equation,
                having(row(self.add_button, self.line), alignment=Qt.AlignmentFlag.AlignLeft),
                self.line.problem,
                margin=(4, 6, 8, 4),
                spacing=4,
            )
        )
        session.switched.connect(self._forget)
        session.assessed.connect(self._show_widened)
        session.changed.connect(self._show)

    def _check(self, text: str) -> None:
        bases.check(text, self._session.names())

    def _write(self, label: str, basis: str, gesture: object = None) -> None:
        self._change(label, gesture, lambda model: model.with_basis(basis))

    def _write_equation(self, text: str, gesture: object = None) -> None:
        self._change(
            "Edit Equation",
            gesture,
            lambda model: replace(model.with_equation(text.strip()), omit=()),
        )

    def _change(self, label: str, gesture: object, change: Callable[[Model], Model]) -> None:
        """Each keystroke changes the model as it was when the spell of typing began, so that a
        parameter whose name is missing for a moment keeps its settings."""
        self._typing = False
        if gesture is None or gesture is not self._spell[0]:
            self._spell = gesture, self._session.state.fit.model
        self._session.remodel(label, change(self._spell[1]), gesture)

    def _switch(self, to_equation: bool) -> None:
        if not to_equation:
            self._change("Use Basis", None, lambda model: model.with_equation(""))
        elif self._last_equation:
            self._write_equation(self._last_equation)
        self._typing = to_equation and not self._session.state.fit.model.equation
        self._show()
        if to_equation:
            self.equation.field.take_focus()

    def _forget(self) -> None:
        self._typing, self._last_equation = False, ""

    def _period(self) -> str:
        listing = self._session.listing
        return likely_period(listing.table, listing.axes) if listing else "1"

    def _use(self, preset: Preset, *_: object) -> None:
        basis = preset.basis.format(period=self._period() if "{" in preset.basis else "")
        self._drafting = False
        self._change(
            f"Choose {preset.title}", None, lambda model: replace(model.with_basis(basis), omit=())
        )
        self._show()

    def _append(self, text: str) -> None:
        self._drafting = False
        self._change(
            "Add Basis", None, lambda model: model.with_component(len(model.components), text)
        )
        self._show()
        QTimer.singleShot(30, self, self._reveal_last)

    def _reveal_last(self) -> None:
        if self.cards:
            self._scroll.ensureWidgetVisible(self.cards[-1], 0, 0)

    def _add_family(self, family: Family, variable: str = "x") -> None:
        known = "period" in family.numbers and not isinstance(family, Shape)
        options = [("period", self._period())] if known else []
        self._append(
            call(family, variable, family.count.default if family.count else None, options)
        )

    def draft_formula(self) -> None:
        self._drafting = True
        self._switch(False)
        self.cards[-1].findChildren(FormulaEdit)[0].setFocus()
        QTimer.singleShot(30, self, self._reveal_last)

    def _fill_menu(self) -> None:
        menu, state = self.add_menu, self._session.state
        menu.clear()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        fit = state.fit
        plotted = {
            fit.series.x,
            fit.series.y,
            *(state.listing.table.layers if state.listing else ()),
        }
        others = [c for c in state.table.columns if c.name not in plotted]
        for family in FAMILIES.values():
            if isinstance(family, Shape):
                continue
            if family.takes_text:
                groups = menu.addMenu(family.title)
                groups.setEnabled(bool(others))
                for other in sorted(others, key=lambda c: c.kind != "text")[:200]:
                    action(
                        groups,
                        literal(other.name),
                        partial(self._add_family, family, quote(other.name)),
                    )
            else:
                action(
                    menu, family.title, partial(self._add_family, family), hint=family.description
                )
        self._fill_shapes(menu.addMenu("Decays, peaks and waves"))
        menu.addSeparator()
        present = {item.text for item in self._items}
        numeric = [c.name for c in others if c.kind != "text" and quote(c.name) not in present]
        predictors = menu.addMenu("Another column")
        predictors.setEnabled(bool(numeric))
        for name in numeric[:200]:
            action(predictors, literal(name), partial(self._append, quote(name)))
        if len(numeric) > 1:
            predictors.addSeparator()
            action(
                predictors, "All of these", partial(self._append, ", ".join(map(quote, numeric)))
            )
        action(menu, "Your own formula", self.draft_formula)
        action(menu, "An equation instead", partial(self._switch, True))

    def _fill_shapes(self, menu: QMenu) -> None:
        menu.setToolTipsVisible(True)
        for shape in SHAPES:
            action(menu, shape.title, partial(self._add_family, shape), hint=shape.description)
        menu.addSeparator()
        for shape in (shape for shape in SHAPES if shape.is_peak):
            action(menu, f"Click to place a {shape.title}", self._placer(shape))

    def _placer(self, shape: Shape) -> Callable[[], None]:
        return partial(Placing.of(self._session).start, shape)

    def _rewrite(self, card: Card, text: str, gesture: object) -> None:
        index, label = self.cards.index(card), "Edit Basis" if text else "Remove Basis"
        self._drafting &= index < len(self._items)
        self._change(label, gesture, lambda model: model.with_component(index, text.strip()))
        self._show()

    def _tick(self, label: str, on: bool) -> None:
        omit = [other for other in self._session.state.fit.model.omit if other != label]
        self._session.specify(
            "Tick Term" if on else "Tick Off Term", omit=tuple(omit if on else [*omit, label])
        )

    def _show(self) -> None:
        state = self._session.state
        for card in self.cards:
            if isinstance(card, ShapeCard):
                card.found.setEnabled(state.dragged is None and not state.pending)
        if state.dragged is not None:
            return
        fit = state.fit
        typed = bool(fit.model.equation) or self._typing
        self._last_equation = fit.model.equation or self._last_equation
        self.switch.setChecked(typed)
        for widget, shown in ((self._scroll, False), (self.line, False), (self.equation, True)):
            widget.setVisible(shown == typed)
        if typed:
            self.equation.offer(listing.offered if (listing := self._session.listing) else ())
            self.equation.display(fit.model.equation)
        self.line.display(fit.model.basis)
        for button in self.presets:
            start, slot, _ = button.preset.basis.partition("{")
            matches = fit.model.basis.startswith(start) if slot else fit.model.basis == start
            button.setChecked(matches and not (fit.model.omit or typed))
        try:
            self._items = items(fit.model.basis)
        except InputError:  # The Result panel says what is wrong with it.
            self._items = ()
        self._match_cards(
            [item.family for item in self._items] + ([None] if self._drafting else [])
        )
        basis = None if fit.model.equation else state.attempt.basis
        for index, (card, item) in enumerate(zip(self.cards, self._items, strict=False)):
            card.display(fit.model.basis, item)
            if not state.pending:
                terms = [term for term in basis.listed if term.item == index] if basis else []
                card.display_terms(terms, fit.model.omit, basis.repeated if basis else ())
                if isinstance(card, ShapeCard):
                    card.display_result(state.result if basis else None, index, self._curve())

    def _show_widened(self) -> None:
        for index, card in enumerate(self.cards):
            if isinstance(card, ShapeCard):
                card.display_result(self._session.state.result, index, self._curve(), assessed=True)

    def _curve(self) -> str:
        """The name of the one in front, if there are several."""
        state = self._session.state
        return state.curves.listing.names[state.front] if state.curves else ""

    def _match_cards(self, kinds: list[Family | None]) -> None:
        """Cards are kept where they still fit, so that the one in use keeps the focus."""
        same = 0
        while same < min(len(kinds), len(self._kinds)) and kinds[same] is self._kinds[same]:
            same += 1
        for card in self.cards[same:]:
            self._list.removeWidget(card)
            card.hide()
            card.deleteLater()
        del self.cards[same:]
        for family in kinds[same:]:
            if isinstance(family, Shape):
                card = ShapeCard(family, self._check, self._placer(family))
            else:
                card = FamilyCard(family, self._check) if family else FormulaCard(self._check)
            card.rewritten.connect(partial(self._rewrite, card))
            card.ticked.connect(self._tick)
            self._list.insertWidget(len(self.cards), card)
            self.cards.append(card)
        self._kinds = kinds
