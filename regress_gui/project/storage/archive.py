"""Saving and loading a .regress file, which docs/project-file.md describes.

The format's modules are imported on first use, since the first window needs none of them.
"""

from __future__ import annotations

from functools import partial
from pathlib import Path

from regress_gui.errors import InputError
from regress_gui.project.dataset import Source
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.project import Project
from regress_gui.project.storage.atomic import replacing
from regress_gui.project.storage.sharing import (
    located_from,
    relative_to,
    with_sources,
    without_deleted_cells,
    without_derived_cells,
)

SUFFIX = ".regress"


def save(project: Project, path: Path, expected: Fingerprint | None = None) -> None:
    """A file that can be passed on. If `path` is not as `expected`, it is left alone."""
    from regress_gui.project.storage import members

    with replacing(path, project.paths, expected) as stream:
        project = without_deleted_cells(without_derived_cells(project))
        project = with_sources(project, lambda source: relative_to(path, source.with_checksum()))
        members.write(stream, project, project.datasets)


def load(path: Path, *rest: Path) -> Project:
    """The project whose members are in `path` and, for recovered work, in the `rest`."""
    from regress_gui.project.storage import members

    return with_sources(members.read(path, rest), partial(located_from, path)).followed()


def sources_of(path: Path) -> list[Source]:
    """Of its data sets, without loading the cells. A project that cannot be read names no file."""
    from regress_gui.project.storage import members

    try:
        return [located_from(path, source) for source in members.read_sources(path)]
    except InputError:
        return [Source("a table")]
