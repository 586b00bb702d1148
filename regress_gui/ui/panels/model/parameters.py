"""The model's parameters side by side. A click on one opens its start, bounds and held value."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QToolButton, QWidget

from regress_gui.analyses.estimates.answers import term_title, titles_of
from regress_gui.errors import InputError
from regress_gui.fitting.curves.scopes import EACH, scopes_of
from regress_gui.fitting.nonlinear.separable import unrestricted
from regress_gui.formula.expression import ONE, number_text
from regress_gui.formula.pretty import pretty
from regress_gui.models import entries
from regress_gui.models.families.shapes import Shape
from regress_gui.models.model import Model
from regress_gui.models.parameters import SCOPES, Parameter, Setting, applied, finder
from regress_gui.ui.session import Session
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import Label, having, tip
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.layouts import Flow, boxed, column

_MOST_SHOWN = 200
_FEW = 6
"""Of more parameters, only those with a setting are shown unasked."""
_KINDS = {
    "start": ("start at", "auto", "Where the search begins. It seldom needs one."),
    "low": ("at least", "", "The lower bound"),
    "high": ("at most", "", "The upper bound"),
    "held": ("hold at", "free", "A fixed value, which is not fitted"),
}


@surviving
class Chip(QToolButton):
    """A parameter's name, with what has been said of it."""

    def __init__(self) -> None:
        super().__init__()
        having(self, checkable=True, cursor=Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.name, self.marked = "", False

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(max(metrics.horizontalAdvance(self.text()) + 14, 26), metrics.height() + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = self.isChecked() or self.underMouse() or self.hasFocus()
        filled = self.isChecked() or self.marked
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.role(theme.Role.Highlight) if lit else theme.tone("rule"))
            painter.setBrush(theme.tone("selection") if filled else Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 9, 9)
            struck = self.font().strikeOut()
            painter.setPen(theme.tone("muted") if struck else theme.role(theme.Role.Text))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())


class Parameters(QWidget):
    opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._parameters: list[Parameter] = []
        self._terms: list[str] = []
        """The labels of a basis's linear terms, also of those left out."""
        self._titles: dict[str, str] = {}
        """As the Result table has them."""
        self._open = ""
        self._in_front: dict[str, str] = {}
        """With several curves: the front one's own name for each parameter that each has."""
        self.chips: list[Chip] = []
        self.others = having(Chip(), toolTip=tip("Show or hide the other parameters"))
        self.others.clicked.connect(lambda: self.display())
        self._flow = Flow(Label("Hold or limit", "muted"), self.others, gap=4)
        self.problem = Label(tone="error", wrap=True)
        self._captions = {kind: Label(title, "muted") for kind, (title, *_) in _KINDS.items()}
        self.fields = {kind: self._field(kind) for kind in _KINDS}
        self.left_out = QCheckBox("Leave out")
        self.left_out.clicked.connect(self._leave_out)
        grid = having(QGridLayout(), horizontalSpacing=6, verticalSpacing=0)
        grid.setContentsMargins(0, 0, 0, 2)
        for place, kind in enumerate(_KINDS):
            grid.addWidget(self._captions[kind], 0, place)
            grid.addWidget(self.fields[kind], 1, place)
        grid.addWidget(self.left_out, 1, len(_KINDS))
        self.editor = having(boxed(column(grid, self.problem, spacing=2)), visible=False)
        self.setLayout(column(self._flow, self.editor, margin=(2, 0, 0, 0), spacing=3))
        session.switched.connect(partial(self._choose, None))

    @property
    def _model(self) -> Model:
        return self._session.project.fit.model

    def _field(self, kind: str) -> FormulaEdit:
        def check(text: str) -> None:
            own = [one for one in self._with(kind, text) if one.name == self._name(kind)]
            applied([Parameter(self._name(kind))], own)

        title, placeholder, hint = _KINDS[kind]
        field = FormulaEdit(check, placeholder, self.problem)
        field.accepted.connect(partial(self._write, kind))
        return having(field, minimumWidth=40, accessibleName=title, toolTip=tip(hint))

    def _settings(self) -> list[Setting]:
        """By the parameters' own names, however they were spelled."""
        find = finder(self._parameters)
        return [
            replace(one, name=self._parameters[places[0]].name)
            if (places := find(one.name))
            else one
            for one in self._model.settings
        ]

    def _name(self, kind: str) -> str:
        return self._in_front.get(self._open, self._open) if kind == "held" else self._open

    def _with(self, kind: str, text: str) -> list[Setting]:
        name = self._name(kind)
        others = [one for one in self._settings() if (one.name, one.kind) != (name, kind)]
        if not text.strip():
            return others
        return [*others, Setting(name, kind, entries.number(text))]

    def _write(self, kind: str, text: str, gesture: object) -> None:
        model = self._model.with_settings(self._with(kind, text))
        if kind == "start":
            model = model.without_typed_start(self._open)
        self._session.remodel("Change Parameter", model, gesture)

    def _leave_out(self, out: bool) -> None:
        model, name = self._model, self._open
        omit = [label for label in model.omit if label != name] + ([name] if out else [])
        model = model.with_settings(one for one in self._settings() if one.name != name)
        label = "Leave Out Term" if out else "Restore Term"
        self._session.remodel(label, replace(model, omit=tuple(omit)))

    def _choose(self, chip: Chip | None, *_: object) -> None:
        self._open = chip.name if chip and chip.name != self._open else ""
        for field in self.fields.values():
            field.discard()
        if chip:
            self.display()
        if self._open:
            self.opened.emit()

    def display(self) -> None:
        state = self._session.state
        if not state.pending:
            self._list()
        said: dict[str, dict[str, float]] = {name: {} for name in self._terms}
        said |= {p.name: {} if p.start is None else {"start": p.start} for p in self._parameters}
        several = bool(self._session.listing and self._session.listing.several)
        # The Result table has the controls that share and hold a parameter in every curve.
        elsewhere = {one.name for one in self._parameters if several}
        for setting in self._settings():
            held_for_all = setting.kind == "held" and setting.name in elsewhere
            if not (setting.kind in SCOPES or held_for_all):
                said.setdefault(setting.name, {})[setting.kind] = setting.value
        self._show_chips(dict(list(said.items())[:_MOST_SHOWN]))
        self._open = self._open if self._open in said else ""
        self.editor.setVisible(bool(self._open))
        self.setVisible(bool(said))
        if self._open:
            holdable = self._open in self._in_front or self._open not in elsewhere
            self._show_editor(said, holdable)

    def _list(self) -> None:
        problem, basis = self._session.state.attempt.problem, self._session.state.attempt.basis
        self._parameters, self._terms, self._in_front = [], [], {}
        if not (problem and basis):
            return
        with suppress(InputError):
            self._parameters = unrestricted(problem)[0]
        if curves := self._session.state.curves:
            key, scopes = curves.listing.keys[self._session.state.front], scopes_of(curves.plan)
            self._in_front = {n: f"{n}_{key}" for n, scope in scopes.items() if scope == EACH}
        fitted, result = set(basis.terms), self._session.state.whole
        self._titles = dict(titles_of(result)) if result else {}
        for term in () if self._model.equation else basis.listed:
            linear = not isinstance(problem.items[term.item].item.family, Shape)
            if term.label in self._model.omit or (linear and term in fitted):
                title = "constant" if term.expression == ONE else term_title(term.function.printed)
                self._titles.setdefault(term.label, title if linear else term.label)
                self._terms.append(term.label)

    def _show_chips(self, said: dict[str, dict[str, float]]) -> None:
        while len(self.chips) > len(said):
            having(self.chips.pop(), visible=False).deleteLater()
        while len(self.chips) < len(said):
            self.chips.append(chip := Chip())
            chip.clicked.connect(partial(self._choose, chip))
            self._flow.addWidget(chip)
        many = len(said) > _FEW
        having(self.others, visible=many, text=f"{len(said)} parameters ▾")
        folded = many and not self.others.isChecked()
        for chip, (name, values) in zip(self.chips, said.items(), strict=True):
            plain = not (values.keys() - {"start"} or name in (self._open, *self._model.omit))
            chip.setVisible(not (folded and plain))
            title = self._titles.get(name) or pretty(name)
            chip.name, chip.marked = name, bool(values.keys() - {"start"})
            font = self.font()
            font.setStrikeOut(name in self._model.omit)
            having(chip, font=font, checked=name == self._open)
            chip.setText(
                _summary(title if len(title) < 28 else f"{title[:12]}…{title[-14:]}", values)
            )
            chip.setToolTip(tip(f"Hold, limit or start {name}"))
            chip.update()

    def _show_editor(self, said: dict[str, dict[str, float]], holdable: bool) -> None:
        term, out = self._open in self._terms, self._open in self._model.omit
        needless = {"start": term and "start" not in said[self._open], "held": not holdable}
        listing, front = self._session.listing, self._session.state.front
        if not self._session.state.pending:
            own = listing and self._open in self._in_front and f"hold in {listing.names[front]:.12}"
            self._captions["held"].setText(own or _KINDS["held"][0])
        for kind, field in self.fields.items():
            values = said.get(self._name(kind), {})
            field.display(number_text(values[kind]) if kind in values else "")
            field.setEnabled(not out)
            for widget in (field, self._captions[kind]):
                widget.setVisible(not needless.get(kind))
        having(self.left_out, visible=term, checked=out)


def _summary(title: str, values: dict[str, float]) -> str:
    """'c = 0', '1 ≤ tau ≤ 5' or 'centre from 540'."""
    texts = {kind: brief(value, 4) for kind, value in values.items()}
    if "held" in texts:
        return f"{title} = {texts['held']}"
    if "high" in texts:
        title = " ≤ ".join(filter(None, [texts.get("low"), title, texts["high"]]))
    elif "low" in texts:
        title = f"{title} ≥ {texts['low']}"
    return f"{title} from {texts['start']}" if "start" in texts else title
