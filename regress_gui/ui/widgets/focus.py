"""Leaving a field, and the order in which Tab visits the next: Qt's is that of their making."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QAbstractSpinBox,
    QLineEdit,
    QScrollArea,
    QWidget,
)

_LINE = 12
"""Widgets whose middles are within this many pixels of each other are on one line."""


def finish_typing(within: QWidget) -> None:
    """Put in force what is being typed in the window that this widget or menu belongs to. A
    shortcut, a menu or the toolbar leaves the focus where it is, so the field would not know."""
    while parent := within.parentWidget():
        within = parent
    field = within.focusWidget()
    if isinstance(field, QAbstractSpinBox):
        field.interpretText()
    elif isinstance(field, QLineEdit):
        holder = field.parentWidget()
        if holder and isinstance(view := holder.parentWidget(), QAbstractItemView):
            view.commitData(field)
            view.closeEditor(field, QAbstractItemDelegate.EndEditHint.NoHint)
        else:
            field.editingFinished.emit()


def stops(panels: Sequence[QWidget]) -> list[QWidget]:
    """Panel by panel, and in each as one reads."""
    found = []
    for panel in panels:
        own = [
            widget
            for widget in panel.findChildren(QWidget)
            if widget.isVisible()
            and widget.isEnabled()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not widget.focusProxy()
            and not isinstance(widget, QScrollArea)
            and widget.window() is panel.window()
        ]
        middles = {
            widget: widget.mapTo(panel, QPoint(0, min(widget.height(), 24) // 2)) for widget in own
        }
        lines: list[list[QWidget]] = []
        for widget in sorted(own, key=lambda one: middles[one].y()):
            if not lines or middles[widget].y() - middles[lines[-1][0]].y() > _LINE:
                lines.append([])
            lines[-1].append(widget)
        found += [
            widget for line in lines for widget in sorted(line, key=lambda one: middles[one].x())
        ]
    return found


def step_focus(panels: Sequence[QWidget], current: QWidget | None, forward: bool) -> None:
    order = stops(panels)
    place = order.index(current) if current in order else -forward
    reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
    target = order[(place + (1 if forward else -1)) % len(order)]
    target.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    target.setFocus(reason)
    for panel in panels:
        for area in panel.findChildren(QScrollArea):
            if area.isAncestorOf(target):
                area.ensureWidgetVisible(target)
