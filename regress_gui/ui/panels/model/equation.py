"""The field for an equation, with what each name in it was taken to mean."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from regress_gui.errors import InputError, listed
from regress_gui.formula.expression import write
from regress_gui.formula.linearity import parameters_in
from regress_gui.formula.names import Names
from regress_gui.models.typed_equation import as_typed
from regress_gui.series.attributes import Attribute
from regress_gui.ui.widgets.basic import Label
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.layouts import STRETCH, column, row

_HELP = (
    "Names that are not columns are fitted, with no need of starting values. "
    "Fit ▸ Parameters sets starts, bounds and held values."
)


def _described(attribute: Attribute) -> str:
    """'I = 0, 5, 15, 50 uM'."""
    values = [brief(value) for value in attribute.values[:6].tolist()]
    values = [*values[:3], "…", brief(attribute.values[-1])] if values[5:] else values
    return f"{attribute.name} = {', '.join(values)} {attribute.unit}".strip()


class EquationPane(QWidget):
    def __init__(self, names: Callable[[], Names]) -> None:
        super().__init__()
        self._names = names
        self.field = FormulaEdit(self._read, "such as a*exp(-x/tau) + c")
        self.field.setObjectName("equationText")
        self.field.setAccessibleName("Equation")
        self.parameters, self.columns = Label(wrap=True), Label(wrap=True)
        self.attributes = Label(wrap=True)
        self.attributes.hide()
        self._attributes: list[str] = []
        self.setLayout(
            column(
                row("y =", self.field),
                self.field.problem,
                self.parameters,
                self.columns,
                self.attributes,
                Label(_HELP, "muted", wrap=True),
                STRETCH,
                margin=(4, 4, 0, 0),
                spacing=4,
            )
        )

    def offer(self, attributes: Sequence[Attribute]) -> None:
        """Those that the curves' names give."""
        self._attributes = [one.name for one in attributes]
        found = "; ".join(map(_described, attributes[:4]))
        self.attributes.say(found and f"From the curves' names, for use here: {found}")

    def display(self, text: str) -> None:
        self.field.display(text)
        try:
            self._read(text)
        except InputError:  # It is empty, or the Result panel says what is wrong with it.
            self.parameters.say("")
            self.columns.say("")

    def _read(self, text: str) -> None:
        formula = as_typed(text, self._names())
        chosen = {part.operands[0] for part in formula.walk() if part.operation == "x"}
        columns = [
            *("x" if write(x) == "x" else f"x ({write(x)})" for x in chosen),
            *(name for name in formula.columns(into_x=False) if name not in self._attributes),
        ]
        self.parameters.say(f"Parameters: {listed([p.value for p in parameters_in(formula)], 30)}")
        self.columns.say(f"Columns: {listed(columns, 12) or 'none'}")
