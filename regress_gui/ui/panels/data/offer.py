"""The offer to fit a table as the several curves that it seems to hold."""

from __future__ import annotations

from functools import partial

from regress_gui.errors import counted, listed
from regress_gui.fitting.fit import Fit
from regress_gui.models.model import Model
from regress_gui.project.edits import listing
from regress_gui.project.project import Edit
from regress_gui.project.rules import StackedColumns
from regress_gui.series.apparent import grouping_columns, siblings
from regress_gui.table.replicates import numbered_replicates
from regress_gui.table.table import Table
from regress_gui.ui.panels.data.axes import curve_title
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.notice import Message, Notice

_PLATE = 8


class CurvesOffer(Notice):
    """It stands until curves are chosen in any way, and comes back if that is undone."""

    def __init__(self, session: Session) -> None:
        super().__init__(closable=True, stacked=True)
        self._session = session
        self._offer: Message | None = None
        self._made_for: object = None
        self._declined: set[int] = set()
        """The ids of data sets."""
        session.opened.connect(self._declined.clear)
        session.switched.connect(self._consider)
        session.changed.connect(self._show)
        self.dismissed.connect(lambda: self._declined.add(session.project.dataset.id))

    def _about(self) -> object:
        table, series = self._session.project.table, self._session.project.fit.series
        return (
            table.names,
            tuple(table.under),
            series.x,
            series.y,
            series.more_y,
            series.group,
            series.ranges,
        )

    def _consider(self) -> None:
        """A fit that has been worked on is as its author wants it."""
        session, project = self._session, self._session.project
        fit, self._offer, self._made_for = project.fit, None, self._about()
        several = fit.series.more_y or fit.series.group or fit.series.ranges
        rule = project.dataset.rule
        fresh = isinstance(rule, StackedColumns) if rule else fit.model == Model()
        if several or not fresh:
            return
        text, ways = _apparent(project.table, fit)
        buttons = tuple((label, partial(session.apply, edit)) for label, edit in ways.items())
        self._offer = Message(text, remedies=buttons) if ways else None

    def _show(self) -> None:
        session = self._session
        if session.state.dragged is None:
            if self._about() != self._made_for:
                self._consider()
            stands = self._offer and session.project.dataset.id not in self._declined
            self.tell(self._offer if stands else None)


def _apparent(table: Table, fit: Fit) -> tuple[str, dict[str, Edit]]:
    """What the table looks like, and the ways to fit it so."""
    x, y, others = fit.series.x, fit.series.y, listing.other_columns(table, fit)
    if y not in table:
        return "", {}
    numbered = {stem: [c.name for c in run] for stem, run in numbered_replicates(table).items()}
    numbered = {stem: names for stem, names in numbered.items() if x not in names}
    if any(y in names for names in numbered.values()):
        every = [name for names in numbered.values() for name in names]
        return f"The numbered columns may be replicates of {listed(list(numbered), 3)}.", {
            f"Fit {counted(len(numbered), 'curve')} of replicates": listing.choose_replicates(
                numbered
            ),
            f"Fit {len(every):,} curves": listing.choose_y(every),
        }
    names = [name for name in others if table[name].over]
    names = names if y in names[:-1] else siblings([table[name] for name in others], x, y)
    if not names and len(others) >= _PLATE:  # Such as wells, beside a temperature that is y.
        wells = siblings([table[name] for name in others], x, others[len(others) // 2])
        names = wells if len(wells) >= _PLATE else []
    if names:
        titles = listed([curve_title(table, name) for name in names[:3]], 3, len(names))
        return f"{titles} look like curves.", {f"Fit all {len(names):,}": listing.choose_y(names)}
    labels = [column.name for column in grouping_columns(table) if column.kind == "text"][:1]
    return f"The rows fall into groups by {listed(labels):.40}.", {
        f"A curve for each {name:.24}": listing.choose_group(name) for name in labels
    }
