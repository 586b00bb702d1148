"""Several files in the window: a curve for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regress_gui.analyses.estimates.reading_back import has_unknowns
from regress_gui.errors import counted
from regress_gui.options import with_options
from regress_gui.project.edits import datasets
from regress_gui.project.edits.stacking import curve_for_each_file, stack_behind, stack_files
from regress_gui.project.project import Project
from regress_gui.project.several_files import Tables
from regress_gui.project.template import reading_like
from regress_gui.readers.options import GUESS
from regress_gui.ui.remedies import Buttons
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.notice import Message

_MOST_NAMED = 5


@dataclass(frozen=True)
class Arrival:
    project: Project
    complaints: Sequence[str]
    """About the files that were left out."""
    is_whole: bool = False
    """Whether it is the open project with them in it. Otherwise it holds only them."""

    @classmethod
    def opened(cls, paths: Sequence[Path], front: Project) -> Arrival:
        """As `like` if they have the columns of the table in front, and else under its model."""
        tables, root = Tables.read(paths, GUESS), front.lineage()[0]
        if root.source.path and tables.resemble(root.table):
            return cls._like(tables, front)
        return cls._of(tables.with_model(front.fit))

    @classmethod
    def like(cls, paths: Sequence[Path], front: Project) -> Arrival:
        """Fitted as the table in front is. If that is a stack, they join it."""
        return cls._like(Tables.read(paths, reading_like(front, GUESS)), front)

    @classmethod
    def _like(cls, tables: Tables, front: Project) -> Arrival:
        if stack_behind(front):
            return cls._stacked(tables, front)
        # Values that were typed to be read back belong to their own day.
        return cls._of(tables.like(front.with_fit(with_options(front.fit, read_back=""))))

    @classmethod
    def _of(cls, tables: Tables) -> Arrival:
        tables = tables.as_curves({}) if tables.found[1:] else tables
        return cls(tables.found[0], tables.complaints)

    @classmethod
    def stacked(cls, paths: Sequence[Path], front: Project) -> Arrival:
        """With the files in the stack that the current fit rests on, or in a new one under its
        table."""
        return cls._stacked(Tables.read(paths, reading_like(front, GUESS)), front)

    @classmethod
    def _stacked(cls, tables: Tables, front: Project) -> Arrival:
        stack = stack_behind(front)
        tables = tables.under(front.dataset_with(stack.sources[0]) if stack else front.dataset, ())
        project = stack_files(tables.found, stack.id if stack else None).apply(front)
        if not stack and not project.fit.series.group:
            project = curve_for_each_file().apply(project)
        return cls(project, tables.complaints, is_whole=True)

    def tell(self, session: Session) -> None:
        """Once it is in front."""
        project, complaints = session.project, list(self.complaints[:_MOST_NAMED])
        if rest := self.complaints[_MOST_NAMED:]:
            names = ", ".join(complaint.partition(":")[0] for complaint in rest[:50])
            complaints.append(f"{counted(len(rest), 'more file')}: {names}")
        news = [f"Left out {' '.join(complaints)}"] if complaints else []
        stack = stack_behind(project)
        files = counted(len(stack.sources), "file") if stack else ""
        news.append(
            f"{stack.name} holds {files}." if stack else f"{project.dataset.name} is fitted."
        )
        text, kind = (
            " ".join([*news, *project.notes[bool(stack) :][:3]]),
            "warning" if complaints else "note",
        )
        session.told.emit(Message(text, kind, _ways(session)))


def _ways(session: Session) -> Buttons:
    project, tables = session.project, {}
    if project.fit.series.group:
        tables["Table of parameters"] = "groups"
    if "Read Back" in session.view.tools or (
        (whole := session.state.whole) and has_unknowns(whole)
    ):
        tables["Table of samples"] = "read-back"
    ways = [
        (label, partial(session.apply_slowly, datasets.from_result(name)))
        for label, name in tables.items()
    ]
    if project.fit.series.group:
        ways.append(("One curve for all", partial(session.specify, "One Curve for All", group="")))
    return tuple(ways)
