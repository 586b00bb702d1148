"""The card of a function with a free shape: where it starts, and what was found."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from PySide6.QtWidgets import QLayout

from regress_gui.export.rounding import rounded_together
from regress_gui.fitting.result import Result
from regress_gui.formula.pretty import pretty
from regress_gui.models.basis import Term
from regress_gui.models.families.shapes import Shape
from regress_gui.ui.panels.model.cards import FamilyCard
from regress_gui.ui.widgets.basic import Label, small_button, tip
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.fields import Check
from regress_gui.ui.widgets.layouts import STRETCH, column, row


class ShapeCard(FamilyCard):
    def __init__(self, shape: Shape, check: Check, place: Callable[[], object]) -> None:
        self._shape, self._place = shape, place
        self._widening: dict[str, float] = {}
        super().__init__(shape, check)

    def _heading(self) -> QLayout:
        title = Label(self._shape.title, bold=True)
        title.setToolTip(tip(pretty(self._shape.description)))
        top = row(title, "of", self.fields["of"], STRETCH, spacing=4)
        if self._shape.is_peak:
            top.addWidget(small_button("+ Peak", "Click the plot to place another", self._place))
        top.addWidget(self.remove)
        self.found = Label(wrap=True)
        starts = row(Label("start at", "muted"), self._numbers(), STRETCH)
        return column(top, starts, self.found, spacing=2)

    def display_terms(
        self, terms: Sequence[Term], omit: Collection[str], repeated: Collection[Term]
    ) -> None:
        """A lone term is removed with its card, and needs no tick."""
        needed = len(terms) > 1 or any(term.label in omit for term in terms)
        super().display_terms(terms if needed else (), omit, repeated)

    def display_result(
        self, result: Result | None, index: int, curve: str, assessed: bool = False
    ) -> None:
        """Until a result is `assessed`, as in a drag, each error is widened as it last was."""
        from regress_gui.analyses.estimates.derived import first_order, of_shapes, widening

        items = result.problem.items[index : index + 1] if result else ()
        quantities = of_shapes(result, items) if result else []
        rows = first_order(result, quantities) if result else []
        if result and assessed:
            self._widening = widening(result, quantities)
        texts = []
        for name, value, textbook in rows[:8]:
            error = textbook * self._widening.get(name, 1)
            words = name.removesuffix(items[0].suffix).replace("_", " ")
            text = "{} {} ± {}".format(words, *rounded_together(value, error))
            if error == 0 and result and result.q:
                text = f"{words} {brief(value)} (held)"
            texts.append(text.replace(" ", "\N{NO-BREAK SPACE}"))
        self.found.say((f"{curve}: " if curve and texts else "") + ",  ".join(texts))
