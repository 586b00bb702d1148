"""Unsaved work kept on disk, to be offered back after a crash.

It is a project in two files. The loaded data, which may be large, is written only when it
changes; the small rest is written after every edit. Since it stays in the user's own folder, it
keeps full paths and the cells of deleted rows.
"""

from __future__ import annotations

import shutil
from pathlib import Path

from regress_gui.project.project import Project
from regress_gui.project.storage import archive
from regress_gui.project.storage.atomic import replacing


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._data: list[object] | None = None
        self._number = 0

    def keep(self, project: Project) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        data: list[object] = [column.loaded for column in project.table.columns]
        if self._data is None or list(map(id, data)) != list(map(id, self._data)):
            self._number += 1
            self._data = None
            with replacing(self.folder / f"{self._number}.data") as stream:
                archive.write(project, stream, [archive.DATA])
            self._data = data
        state = self.folder / f"{self._number}.state"
        with replacing(state) as stream:
            archive.write(project, stream, [archive.DESCRIPTION, archive.CHANGES])
        for stale in self.folder.iterdir():
            if stale.stem != state.stem:
                stale.unlink()

    def latest(self) -> Path | None:
        return max(self.folder.glob("*.state"), key=lambda path: int(path.stem), default=None)

    def name(self) -> str:
        """Of the data that the work was on."""
        state = self.latest()
        return archive.source_of(state).name if state else ""

    def recover(self) -> Project | None:
        state = self.latest()
        return archive.load(state, state.with_suffix(".data")) if state else None

    def discard(self) -> None:
        self._data = None
        shutil.rmtree(self.folder, ignore_errors=True)
