"""Writing a file so that it is either the old one or the new one, whatever happens."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from regress_gui.data.errors import InputError


@contextmanager
def replacing(path: Path, protected: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete and on the disk.

    The `protected` files, which hold the user's measurements, are never replaced.
    """
    try:
        if path.exists() and any(other.exists() and path.samefile(other) for other in protected):
            raise InputError(
                f"{path.name} holds the data and is never overwritten. Choose another name."
            )
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path.name}: it is read-only.")
        draft = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
