"""The choice of method, and its settings."""

from __future__ import annotations

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.fitting.method import METHODS, SETTINGS
from regress_gui.fitting.methods.penalized import Factored, penalty_of
from regress_gui.project import edits
from regress_gui.ui.session import Session
from regress_gui.ui.tools.frame.controls import OptionField
from regress_gui.ui.widgets import theme
from regress_gui.ui.widgets.basic import small_button, tip
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.fields import Choice, FormulaEdit, Slider
from regress_gui.ui.widgets.layouts import STRETCH, boxed, column, row

_NOTCHES = 10
"""Of the slider in a factor of ten."""


@surviving
class _Quiet(Choice):
    """Few need another method, so the usual one is only a word."""

    def paintEvent(self, event: QPaintEvent) -> None:
        lit = self.currentIndex() > 0 or self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setPen(theme.tone("link" if lit else "muted"))
            side = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(self.rect(), side, f"{self.currentText()} ▾")


class MethodBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice = _Quiet({method.title: name for name, method in METHODS.items()})
        """To be placed by the owner."""
        self.choice.setAccessibleName("Method")
        self.choice.setToolTip(tip("The method of fitting"))
        self.choice.setFixedHeight(self.fontMetrics().height() + 2)
        for index, method in enumerate(METHODS.values()):
            self.choice.setItemData(index, tip(method.description), Qt.ItemDataRole.ToolTipRole)
        self.choice.chosen.connect(lambda name: session.apply(edits.choose_method(name)))
        self.slider, self.penalty = (
            Slider(),
            FormulaEdit(penalty_of, "none"),
        )
        self.penalty.setFixedWidth(5 * self.fontMetrics().height())
        self.penalty.setAccessibleName("Penalty")
        self.automatic = small_button(
            "Auto", "Choose λ by ten-fold cross-validation", lambda: self._set("cv")
        )
        self.automatic.setCheckable(True)
        self._penalty_row = boxed(row("penalty λ", self.slider, self.penalty, self.automatic))
        self._rows = {
            name: boxed(
                row(option.label, OptionField(session, option, self.penalty.problem), STRETCH)
            )
            for name, option in SETTINGS.items()
        }
        self.setLayout(column(self._penalty_row, *self._rows.values(), self.penalty.problem))
        self.slider.valueChanged.connect(
            lambda notch: self._set(f"{10 ** (notch / _NOTCHES):.2g}", self.slider.gesture)
        )
        self.penalty.accepted.connect(self._set)
        self.hide()
        session.changed.connect(self._show)

    def _set(self, penalty: str, gesture: object = None) -> None:
        self._session.specify("Change Penalty", gesture, penalty=penalty.strip())
        self._show()

    def _show(self) -> None:
        state = self._session.state
        if state.dragged is not None:
            return
        fit, result = state.fit, state.result
        settings = fit.method.kind.options
        self.choice.display(fit.method.kind.name)
        self.setVisible("penalty" in settings or bool(fit.method.kind.settings))
        self._penalty_row.setVisible("penalty" in settings)
        for name, line in self._rows.items():
            line.setVisible(name in settings)
        automatic = fit.method.kind.has_path and fit.method.penalty in ("", "cv")
        self.automatic.setVisible(fit.method.kind.has_path)
        self.automatic.setChecked(automatic)
        if "penalty" not in settings or state.pending:
            return
        ends, penalty = (1e-4, 1e4), penalty_of(fit.method.penalty) if result else None
        if result and isinstance(result.kept, Factored):
            grid = result.kept.shrinkage.grid(fit.method.kind.name)
            ends, penalty = (grid[0], grid[-1]), result.details["penalty"]
        self.penalty.display(f"{penalty:.3g}" if automatic and penalty else fit.method.penalty)
        with QSignalBlocker(self.slider):
            self.slider.setRange(
                math.floor(_NOTCHES * math.log10(ends[0])),
                math.ceil(_NOTCHES * math.log10(ends[1])),
            )
            self.slider.setValue(round(_NOTCHES * math.log10(penalty or ends[0])))
