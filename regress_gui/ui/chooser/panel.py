"""The Model panel. The basis is one line of text; everything here reads and rewrites that line."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QScrollArea, QWidget

from regress_gui.data.errors import InputError
from regress_gui.data.formula.syntax import quote
from regress_gui.model import basis as bases
from regress_gui.model.basis_text import Item, call, items
from regress_gui.model.families import FAMILIES
from regress_gui.model.families.family import Family
from regress_gui.model.period import likely_period
from regress_gui.ui.chooser.cards import Card, FamilyCard, FormulaCard
from regress_gui.ui.chooser.presets import PRESETS, Preset, PresetButton
from regress_gui.ui.fields import FormulaEdit
from regress_gui.ui.session import Session
from regress_gui.ui.widgets import STRETCH, Label, action, boxed, column, having, literal, row, tip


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
        self._scroll = having(QScrollArea(), widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(boxed(self._list))
        self.add_menu = QMenu("&Add Basis", self, toolTipsVisible=True)
        self.add_menu.aboutToShow.connect(self._fill_menu)
        self.add_button = QPushButton("+ Add basis")
        self.add_button.setMenu(self.add_menu)
        self.line = FormulaEdit(self._check, "such as 1, x, ln(x)")
        self.line.setObjectName("basisText")
        self.line.setAccessibleName("Basis")
        self.line.setToolTip(
            tip("The whole basis as text: formulas and families, separated by commas.")
        )
        self.line.accepted.connect(partial(self._write, "Edit Basis"))
        self.heading = row(Label("Model", bold=True), STRETCH)
        self.setLayout(
            column(
                self.heading,
                row(*self.presets, spacing=0),
                self._scroll,
                row(self.add_button, self.line),
                self.line.problem,
                margin=(4, 6, 8, 4),
                spacing=4,
            )
        )
        session.changed.connect(self._show)

    def _check(self, text: str) -> None:
        bases.check(text, self._session.names())

    def _write(self, label: str, basis: str, gesture: object = None) -> None:
        self._session.specify(label, gesture, basis=basis.strip())

    def _period(self) -> str:
        state = self._session.state
        return likely_period(state.table, state.attempt.axes) if state.attempt.axes else "1"

    def _use(self, preset: Preset, *_: object) -> None:
        basis = preset.basis.format(period=self._period() if "{" in preset.basis else "")
        self._drafting = False
        self._session.specify(f"Choose {preset.title}", basis=basis, omit=())
        self._show()

    def _append(self, text: str) -> None:
        self._drafting = False
        self._write("Add Basis", ", ".join([*(item.text for item in self._items), text]))
        QTimer.singleShot(30, self, self._reveal_last)

    def _reveal_last(self) -> None:
        if self.cards:
            self._scroll.ensureWidgetVisible(self.cards[-1], 0, 0)

    def _add_family(self, family: Family, variable: str = "x") -> None:
        options = [("period", self._period())] if "period" in family.numbers else []
        self._append(
            call(family, variable, family.count.default if family.count else None, options)
        )

    def draft_formula(self) -> None:
        self._drafting = True
        self._show()
        self.cards[-1].findChildren(FormulaEdit)[0].setFocus()
        QTimer.singleShot(30, self, self._reveal_last)

    def _fill_menu(self) -> None:
        menu, state = self.add_menu, self._session.state
        menu.clear()
        for old in menu.findChildren(QMenu):
            old.deleteLater()
        specification = state.specification
        others = [
            c for c in state.table.columns if c.name not in (specification.x, specification.y)
        ]
        for family in FAMILIES.values():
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

    def _rewrite(self, card: Card, text: str, gesture: object) -> None:
        index, texts = self.cards.index(card), [item.text for item in self._items]
        self._drafting &= index < len(texts)
        texts[index : index + 1] = [text.strip()] if text else []
        self._write("Edit Basis" if text else "Remove Basis", ", ".join(texts), gesture)
        self._show()

    def _tick(self, label: str, on: bool) -> None:
        omit = [other for other in self._session.state.specification.omit if other != label]
        self._session.specify(
            "Tick Term" if on else "Tick Off Term", omit=tuple(omit if on else [*omit, label])
        )

    def _show(self) -> None:
        state = self._session.state
        if state.dragged is not None:
            return
        specification = state.specification
        self.line.display(specification.basis)
        for button in self.presets:
            start, slot, _ = button.preset.basis.partition("{")
            matches = (
                specification.basis.startswith(start) if slot else specification.basis == start
            )
            button.setChecked(matches and not specification.omit)
        try:
            self._items = items(specification.basis)
        except InputError:  # The Result panel says what is wrong with it.
            self._items = ()
        self._match_cards([item.family for item in self._items] + [None] * self._drafting)
        basis = state.attempt.basis
        for index, (card, item) in enumerate(zip(self.cards, self._items, strict=False)):
            card.display(specification.basis, item)
            if not state.pending:
                terms = [term for term in basis.listed if term.item == index] if basis else []
                card.display_terms(terms, specification.omit, basis.repeated if basis else ())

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
            card = FamilyCard(family, self._check) if family else FormulaCard(self._check)
            card.rewritten.connect(partial(self._rewrite, card))
            card.ticked.connect(self._tick)
            self._list.insertWidget(len(self.cards), card)
            self.cards.append(card)
        self._kinds = kinds
