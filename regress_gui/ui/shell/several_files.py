"""Several files in the window: a curve for each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regress_gui.analyses.estimates.reading_back import has_unknowns
from regress_gui.errors import counted, listed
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

_MOST_NAMED = 30


@dataclass(frozen=True)
class Arrival:
    project: Project
    problems: Mapping[str, str]
    """Of the files that were left out, by their names."""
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
        return cls(tables.found[0], tables.problems)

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
        return cls(project, tables.problems, is_whole=True)

    def tell(self, session: Session) -> None:
        """Once it is in front."""
        project, stack = session.project, stack_behind(session.project)
        news = [f"{project.dataset.name} is fitted likewise."]
        if stack:
            news = [f"{stack.name} holds {counted(len(stack.sources), 'file')}."]
        if self.problems:
            news.append(f"Left out: {listed(list(self.problems), _MOST_NAMED)}.")
            news += list(dict.fromkeys(self.problems.values()))[:3]
        text = " ".join([*news, *project.notes[bool(stack) :][:3]])
        session.told.emit(Message(text, "warning" if self.problems else "note", _ways(session)))


def _ways(session: Session) -> Buttons:
    ways, whole = list[tuple[str, Callable[[], object]]](), session.state.whole
    if session.view.calibrates or (whole and has_unknowns(whole)):
        samples = datasets.from_result("read-back")
        ways.append(("Table of samples", partial(session.apply_slowly, samples)))
    if stack_behind(session.project) and session.project.fit.series.group:
        ways.append(("One curve for all", partial(session.specify, "One Curve for All", group="")))
    return tuple(ways)
