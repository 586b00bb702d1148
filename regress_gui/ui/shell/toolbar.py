"""The toolbar: the commonest of the menus' commands."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QToolBar, QToolButton, QWidget

from regress_gui.ui.plot.editing import TOOLS
from regress_gui.ui.widgets import theme

_GROUPS = (
    {"open": "Open", "paste table": "Paste", "save": "Save"},
    {"undo": "Undo", "redo": "Redo"},
    {tool: tool.title() for tool in TOOLS},
    {"lock": "Lock data"},
    {"log_x": "Log x", "log_y": "Log y", "confidence": "Band"},
    {"export": "Export"},
)
_WORDS_ONLY = ("log_x", "log_y", "confidence")
_ICONS_ONLY = ("undo", "redo")


class Toolbar(QToolBar):
    def __init__(self, commands: Mapping[str, QAction], search: QWidget) -> None:
        super().__init__(movable=False, iconSize=QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)
        self._icons: dict[QAction, str] = {}
        for group in _GROUPS:
            if self.actions():
                self.addSeparator()
            for name, text in group.items():
                command = commands[name]
                command.setIconText(text)
                command.setIconVisibleInMenu(False)
                self.addAction(command)
                if name not in _WORDS_ONLY:
                    self._icons[command] = name.split()[0]
                if isinstance(button := self.widgetForAction(command), QToolButton):
                    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                    if name in _ICONS_ONLY:
                        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.addWidget(search)
        self.setContentsMargins(0, 0, 6, 0)
        self._paint_icons()

    def _paint_icons(self) -> None:
        for command, name in self._icons.items():
            command.setIcon(theme.icon(name))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.actions():
            self._paint_icons()
