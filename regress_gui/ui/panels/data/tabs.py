"""The tabs of the data sets, which appear when there is a second."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QTabBar

from regress_gui.errors import listed
from regress_gui.plotting.sharing import stems
from regress_gui.project.dataset import DataSet
from regress_gui.project.edits import datasets
from regress_gui.project.project import Project
from regress_gui.project.rules import Analysed, Averaged, StackedColumns, StackedSets
from regress_gui.ui.panels.data.dialogs import RenameDialog
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import abridged, having, literal, small_button, tip
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.focus import finish_typing

_LONGEST = 100
"""Pixels of a name."""
_RULES = {
    Averaged: "Means of",
    StackedColumns: "Stacked columns of",
    StackedSets: "Stack of",
    Analysed: "Results of a fit of",
}


def origin(project: Project, dataset: DataSet) -> str:
    """Where its cells come from."""
    if dataset.rule:
        names = [project.by_id[key].name for key in dataset.sources]
        return f"{_RULES[type(dataset.rule)]} {listed(names, 3)}"
    source = dataset.source
    return source.name + (f", {source.sheet}" if len(source.sheets) > 1 else "")


@surviving
class DataTabs(QTabBar):
    asked = Signal(object)
    """A context menu for the tab in front is wanted at this place on the screen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        having(self, expanding=False, usesScrollButtons=True, accessibleName="Data sets")
        self.setObjectName("dataSets")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._session = session
        self._listed: list[tuple[int, str]] = []
        self.hide()
        session.changed.connect(self._show)
        self.currentChanged.connect(self._chosen)
        self.customContextMenuRequested.connect(self._ask)
        self.tabBarDoubleClicked.connect(lambda place: self.rename() if place >= 0 else None)

    def rename(self) -> None:
        RenameDialog(self, self._session).open()

    def remove(self, dataset: int) -> None:
        finish_typing(self)
        name = dict(self._listed)[dataset]
        if self._session.apply(datasets.remove(dataset)):
            stays = dataset in self._session.project.by_id
            what = f"the fits of {name}, which stays in its stack" if stays else name
            self._session.hinted.emit(f"Removed {what}. Undo brings it back.")

    def step(self, direction: int) -> None:
        self.setCurrentIndex((self.currentIndex() + direction) % self.count())

    def paintEvent(self, event: QPaintEvent) -> None:
        """A tab that has scrolled partly out of sight does not offer to remove what it hides."""
        super().paintEvent(event)
        for place in range(self.count()):
            if closer := self.tabButton(place, self.ButtonPosition.RightSide):
                closer.setVisible(self.tabRect(place).left() >= 0 or place == self.currentIndex())

    def _ask(self, place: QPoint) -> None:
        if (tab := self.tabAt(place)) >= 0:
            self.setCurrentIndex(tab)
            self.asked.emit(self.mapToGlobal(place))

    def _chosen(self, place: int) -> None:
        dataset = self._listed[place][0]
        finish_typing(self)
        self._session.go_to(dataset)
        self._show()  # The switch may have been refused.

    def _show(self) -> None:
        project = self._session.project
        if self._session.state.dragged is not None:
            return
        shown = project.shown
        tabs = [(one.id, one.name) for one in shown]
        with QSignalBlocker(self):
            if tabs != self._listed:
                self._list(tabs)
            for place, one in enumerate(shown):
                self.setTabToolTip(
                    place, tip(f"{one.name}\n{one.source.path or origin(project, one)}")
                )
            self.setCurrentIndex(shown.index(project.dataset))
        self.setVisible(len(tabs) > 1)

    def _list(self, tabs: list[tuple[int, str]]) -> None:
        self._listed = tabs
        while self.count():
            self.removeTab(self.count() - 1)
        titles = abridged(stems([name for _, name in tabs]), self.fontMetrics(), _LONGEST)
        for (dataset, name), short in zip(tabs, titles, strict=True):
            closer = small_button("✕", f"Remove {name}", partial(self.remove, dataset))
            closer.setFixedSize(18, 18)
            closer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.setTabButton(self.addTab(literal(short)), self.ButtonPosition.RightSide, closer)
