"""What identifies a file as it was when it was read."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

_QUICK_TO_HASH = 1_000_000
"""Bytes. A larger file is hashed only when its checksum is wanted."""


@dataclass(frozen=True)
class Fingerprint:
    size: int = -1
    modified: int = 0
    """In nanoseconds since 1970."""
    sha256: str = ""

    @classmethod
    def of(cls, path: Path) -> Fingerprint:
        found = cls._glance(path)
        return found.completed(path) if 0 <= found.size <= _QUICK_TO_HASH else found

    @classmethod
    def _glance(cls, path: Path) -> Fingerprint:
        with suppress(OSError):
            if path.is_file():  # A pipe can be read only once.
                return cls((status := path.stat()).st_size, status.st_mtime_ns)
        return cls()

    def completed(self, path: Path) -> Fingerprint:
        """With its checksum, unless the file has changed before that was taken."""
        if self.sha256 or self.size < 0 or self != self._glance(path):
            return self
        return replace(self, sha256=_checksum(path, self.size))

    def describes(self, path: Path) -> bool:
        """Whether the file is still as it was. One that was only copied or touched is."""
        now = self._glance(path)
        if now.size != self.size or now.size < 0:
            return False
        return now.modified == self.modified or self.begins(path)

    def begins(self, path: Path) -> bool:
        """Whether the file is known to start with the bytes that it had."""
        return bool(self.sha256 and self.sha256 == _checksum(path, self.size))


def _checksum(path: Path, size: int) -> str:
    """Of the first `size` bytes."""
    import hashlib

    with suppress(OSError), path.open("rb") as stream:
        digest = hashlib.sha256()
        while block := stream.read(min(size, 1 << 18)):
            digest.update(block)
            size -= len(block)
        return digest.hexdigest()
    return ""
