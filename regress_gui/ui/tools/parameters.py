"""Each parameter's start, bounds and held value, and profile intervals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtWidgets import QGridLayout

from regress_gui.errors import InputError
from regress_gui.fitting.nonlinear.separable import unrestricted
from regress_gui.formula.expression import number_text
from regress_gui.formula.pretty import pretty
from regress_gui.models import entries
from regress_gui.models.parameters import Parameter, Setting, applied, finder
from regress_gui.models.typed_equation import MOST_PARAMETERS
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.tool import Compute, Page, Tool, analysis
from regress_gui.ui.widgets.basic import Elided, Label, having, tip
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.layouts import STRETCH, clear, column, scrolled

_SETTINGS = "Starts and bounds"
_KINDS = {
    "start": ("start", "auto", "Where the search begins. Linear parameters need no start."),
    "low": ("at least", "", "The lower bound."),
    "high": ("at most", "", "The upper bound."),
    "held": ("held at", "free", "A fixed value, which is not fitted."),
}


class Parameters(Tool):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._parameters: list[Parameter] = []
        self.fields: dict[tuple[str, str], FormulaEdit] = {}
        self._values: dict[str, Elided] = {}
        self._grid = having(QGridLayout(), horizontalSpacing=6, verticalSpacing=2)
        self._form = scrolled(column(self._grid, STRETCH, margin=(2, 0, 4, 0)))
        self.body.addWidget(self._form)
        self.bind(self._show_settings)

    def is_of_all(self, page: str) -> bool:
        """A shared parameter is profiled with every curve refitted."""
        curves = self.session.state.curves
        pooled = bool(curves and curves.plan.pooled)
        return page == "Derived quantities" or (page != _SETTINGS and pooled)

    def pages(self) -> Mapping[str, Compute]:
        return {
            _SETTINGS: lambda *_: Page(),
            "Derived quantities": analysis("derived"),
            "Profile intervals": analysis("profile"),
        }

    def present(self, page: Page) -> None:
        """The settings stay in reach when there is no fit, for they may be the cause."""
        super().present(Page(widget=self._form) if self.choice.value == _SETTINGS else page)
        result = self.session.state.result
        fitted = dict(zip(result.terms, result.coefficients, strict=True)) if result else {}
        for name, label in self._values.items():
            label.setText(brief(fitted[name], 6) if name in fitted else "")

    def _settings(self) -> list[Setting]:
        """By the parameters' own names, however they were spelled."""
        state = self.session.state
        settings, several = state.fit.model.settings, state.listing and state.listing.several
        find, stems = finder(self._parameters), tuple(f"{p.name}_" for p in self._parameters)
        return [
            replace(s, name=self._parameters[places[0]].name) if places else s
            for s in settings
            if (places := find(s.name)) or (several and s.name.startswith(stems))
        ]

    def _show_settings(self) -> None:
        state = self.session.state
        if state.attempt.problem and state.attempt.basis:
            try:
                self._list(unrestricted(state.attempt.problem)[0][:MOST_PARAMETERS])
            except InputError:
                self._list([])
        said = {(setting.name, setting.kind): setting.value for setting in self._settings()}
        for key, field in self.fields.items():
            field.display(number_text(said[key]) if key in said else "")

    def _list(self, parameters: list[Parameter]) -> None:
        before, self._parameters = self._parameters, parameters
        if [one.name for one in before] == [one.name for one in parameters]:
            return
        clear(self._grid)
        self.fields, self._values = {}, {}
        headings = [
            ("", ""),
            ("value", "As fitted."),
            *((title, hint) for title, _, hint in _KINDS.values()),
        ]
        for place, (title, hint) in enumerate(headings):
            self._grid.addWidget(having(Label(title, "muted"), toolTip=tip(hint)), 0, place)
            self._grid.setColumnStretch(place, int(place > 0))
        for line, name in enumerate((one.name for one in parameters), 1):
            self._values[name] = having(Elided(), minimumWidth=70)
            fields = [self._field(name, kind) for kind in _KINDS]
            label = Label(f"{pretty(name):.16}")
            for place, widget in enumerate([label, self._values[name], *fields]):
                self._grid.addWidget(widget, line, place)

    def _field(self, name: str, kind: str) -> FormulaEdit:
        def changed(text: str) -> list[Setting]:
            return self._with(name, kind, entries.number(text) if text.strip() else None)

        def check(text: str) -> None:
            own = [s for s in changed(text) if s.name == name]
            applied(self._parameters, own)

        title, placeholder, _ = _KINDS[kind]
        field = self.fields[name, kind] = FormulaEdit(check, placeholder, self.problem)
        having(field, minimumWidth=40, accessibleName=f"{name} {title}")
        field.accepted.connect(lambda text, spell: self._write(changed(text), spell))
        return field

    def _with(self, name: str, kind: str, value: float | None) -> list[Setting]:
        others = [s for s in self._settings() if (s.name, s.kind) != (name, kind)]
        return others if value is None else [*others, Setting(name, kind, value)]

    def _write(self, settings: list[Setting], gesture: object = None) -> None:
        model = self.session.state.fit.model.with_settings(settings)
        self.session.remodel("Change Parameter", model, gesture)
