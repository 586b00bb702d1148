"""Unsaved work kept on disk, to be offered back after a crash.

It is a project in numbered files. A data set's loaded cells, which may be many, go into N.data
only when they change; the small rest goes into N.state after every edit, and rests on the data
files up to its own number. Since it stays in the user's own folder, it keeps full paths and the
cells of deleted rows.
"""

from __future__ import annotations

import shutil
from pathlib import Path

from regress_gui.project.dataset import DataSet
from regress_gui.project.project import Project
from regress_gui.project.storage import archive
from regress_gui.project.storage.atomic import replacing
from regress_gui.project.storage.sharing import without_derived_cells


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[int, tuple[list[object], int]] = {}
        """For each data set: its arrays, and the number of the file that holds them."""
        self._number = 0

    def keep(self, project: Project) -> None:
        from regress_gui.project.storage import members  # The first window needs none of it.

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        project = without_derived_cells(project)
        if changed := [dataset for dataset in project.datasets if not self._holds(dataset)]:
            self._number += 1
            with replacing(self.folder / f"{self._number}.data") as stream:
                members.write(stream, None, changed)
            self._written |= {one.id: (_arrays(one), self._number) for one in changed}
        state = self.folder / f"{self._number}.state"
        with replacing(state) as stream:
            members.write(stream, project)
        self._written = {one.id: self._written[one.id] for one in project.datasets}
        needed = {state.name, *(f"{number}.data" for _, number in self._written.values())}
        for path in self.folder.iterdir():
            if path.name not in needed:
                path.unlink()

    def _holds(self, dataset: DataSet) -> bool:
        if dataset.id not in self._written:
            return False
        arrays, _ = self._written[dataset.id]
        return list(map(id, arrays)) == list(map(id, _arrays(dataset)))

    def latest(self) -> Path | None:
        return max(self.folder.glob("*.state"), key=_number, default=None)

    def name(self) -> str:
        """Of the data that the work was on."""
        state = self.latest()
        return archive.sources_of(state)[0].name if state else ""

    def recover(self) -> Project | None:
        if not (state := self.latest()):
            return None
        data = sorted(self.folder.glob("*.data"), key=_number)
        return archive.load(state, *(path for path in data if _number(path) <= _number(state)))

    def discard(self) -> None:
        self._written = {}
        shutil.rmtree(self.folder, ignore_errors=True)


def _arrays(dataset: DataSet) -> list[object]:
    """By place, with None for what a column lacks."""
    pairs = ((c.loaded if len(c.loaded) else None, c.loaded_text) for c in dataset.table.columns)
    return [array for pair in pairs for array in pair]


def _number(path: Path) -> int:
    return int(path.stem)
