"""The Make Data tool."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox

from regress_gui.models import entries
from regress_gui.project import generating
from regress_gui.project.recipe import Recipe
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.controls import quietly
from regress_gui.ui.tools.frame.tool import Page, Tool
from regress_gui.ui.widgets.basic import Label, button, having
from regress_gui.ui.widgets.fields import FormulaEdit, Slider
from regress_gui.ui.widgets.layouts import STRETCH, boxed, column, row

_COUNTS = (
    *range(2, 30),
    *range(30, 100, 5),
    *(m * 10**k for k in (1, 2, 3, 4) for m in (10, 15, 20, 30, 50, 70)),
    10**6,
)
_NOISES = (0, *(m / 10**k for k in (4, 3, 2, 1) for m in (10, 15, 20, 30, 40, 50, 70)), 10)


class MakeData(Tool):
    """Its controls remake the open table if that was generated, and otherwise wait for the
    button."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._recipe = session.project.dataset.recipe or Recipe()
        self.formula = self._field("formula", str, "of x, or of x and z")
        ends = [self._field(name, entries.number) for name in ("low", "high")]
        self.seed = having(QSpinBox(maximum=999_999), keyboardTracking=False)
        self.seed.valueChanged.connect(lambda seed: self._change(None, seed=seed))
        self.even = QCheckBox("Evenly spaced")
        self.even.clicked.connect(lambda on: self._change(None, even=on))
        self.start = button(
            "Make this data", lambda: session.requested.emit(generating.generated(self._recipe))
        )
        self.sliders: dict[str, Slider] = {}
        grid = QGridLayout()
        for place, (name, label, values) in enumerate(
            (("count", "points", _COUNTS), ("noise", "noise σ", _NOISES))
        ):
            for grid_column, widget in enumerate((Label(label), *self._slider(name, values))):
                grid.addWidget(widget, place, grid_column)
        form = column(
            row("y =", self.formula),
            row("from", ends[0], "to", ends[1], "seed", self.seed, self.even),
            grid,
            row(self.start, STRETCH),
            STRETCH,
        )
        self._form = boxed(form)
        self.body.addWidget(self._form)
        self.bind(self._display_recipe)

    def _field(self, name: str, read: Callable[[str], Any], example: str = "") -> FormulaEdit:
        def check(text: str) -> None:
            generating.table_of(replace(self._recipe, count=2, **{name: read(text)}))

        def display() -> None:
            value = getattr(self._recipe, name)
            field.display(value if isinstance(value, str) else f"{value:g}")

        field = FormulaEdit(check, example, self.problem)
        field.accepted.connect(lambda text, spell: self._change(spell, **{name: read(text)}))
        self.bind(display)
        return field

    def _slider(self, name: str, values: tuple[float, ...]) -> tuple[Slider, Label]:
        slider = self.sliders[name] = having(Slider(), maximum=len(values) - 1, pageStep=1)
        label = Label()
        label.setFixedWidth(5 * self.fontMetrics().height())
        slider.setAccessibleName(name)
        slider.valueChanged.connect(
            lambda notch: self._change(slider.gesture, **{name: values[notch]})
        )

        def display() -> None:
            value = getattr(self._recipe, name)
            quietly(
                slider,
                slider.setValue,
                min(range(len(values)), key=lambda k: abs(values[k] - value)),
            )
            label.setText(f"{value:,}")

        self.bind(display)
        return slider, label

    def _display_recipe(self) -> None:
        quietly(self.seed, self.seed.setValue, self._recipe.seed)
        self.even.setChecked(self._recipe.even)
        self.start.setVisible(self.session.project.dataset.recipe is None)

    def _change(self, gesture: object, **changes: Any) -> None:
        self._recipe = replace(self._recipe, **changes)
        if self.session.project.dataset.recipe:
            self.session.apply(generating.remake(self._recipe), gesture)
        self.refresh()

    def refresh(self) -> None:
        """The form needs no fit."""
        self._recipe = self.session.project.dataset.recipe or self._recipe
        note = "The data is synthetic. The dashed line is the true function."
        if self.session.project.dataset.recipe is None:
            note = "This makes a new, synthetic table in place of the one that is open."
        self.display()
        self.present(
            Page(
                widget=self._form,
                notes=(note,),
            )
        )
