"""Opening and closing tools under the plot."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QSplitter, QTabBar, QTabWidget

from regress_gui.ui.session import Session
from regress_gui.ui.tools.catalogue import TOOLS
from regress_gui.ui.widgets.basic import small_button

if TYPE_CHECKING:
    from regress_gui.ui.tools.frame.tool import Tool

_SHARES = {False: [7300, 2700], True: [5500, 4500]}
"""Of the height, for the plot and what is under it: without a tool, and with one."""
_TALL = [3600, 6400]


class ToolTabs:
    def __init__(self, session: Session, tabs: QTabWidget, splitter: QSplitter) -> None:
        self._session, self._tabs, self._splitter = session, tabs, splitter
        self.open_tools: dict[str, Tool] = {}
        splitter.setSizes(_SHARES[False])
        session.opened.connect(self._restore)
        session.summoned.connect(self.open)

    def open(self, title: str, page: str = "") -> Tool:
        if title not in self.open_tools:
            entry = next(entry for entry in TOOLS if entry.title == title)
            if entry.tall or not self.open_tools:
                self._splitter.setSizes(_TALL if entry.tall else _SHARES[True])
            self.open_tools[title] = entry.make(self._session)
            place = self._tabs.addTab(self.open_tools[title], title)
            closer = small_button("✕", f"Close {title}", partial(self.close, title))
            closer.setFixedSize(20, 18)
            self._tabs.tabBar().setTabButton(place, QTabBar.ButtonPosition.RightSide, closer)
            self._session.look(tools=tuple(self.open_tools))
        tool = self.open_tools[title]
        if page:
            tool.turn_to(page)
        self._tabs.setCurrentWidget(tool)
        return tool

    def close(self, title: str) -> None:
        if tool := self.open_tools.pop(title, None):
            self._splitter.widget(0).setFocus()  # type: ignore[union-attr]
            self._tabs.removeTab(self._tabs.indexOf(tool))
            tool.dismiss()
            self._session.look(tools=tuple(self.open_tools))
            if not self.open_tools:
                self._splitter.setSizes(_SHARES[False])

    def close_current(self) -> None:
        self.close(self._tabs.tabText(self._tabs.currentIndex()))

    def _restore(self) -> None:
        """A project or an example brings its own tools. For a table, those that are open stay."""
        session, wanted = self._session, self._session.view.tools
        if wanted or not session.project.source.path:
            for title in [title for title in self.open_tools if title not in wanted]:
                self.close(title)
        for title in wanted:
            if any(entry.title == title for entry in TOOLS):
                self.open(title)
        session.look(tools=tuple(self.open_tools))
