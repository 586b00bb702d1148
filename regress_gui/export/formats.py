"""The export formats. A new one is a file beside this and a line in the table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from regress_gui.document.atomic import replacing
from regress_gui.export import coefficients, rows
from regress_gui.export.figure import write_figure
from regress_gui.export.record import Record


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    text: Callable[[Record], str] | None = None
    """For a format that is text and small enough for the clipboard."""
    stream: Callable[[Record, BinaryIO], None] | None = None

    def write(self, record: Record, stream: BinaryIO) -> None:
        if self.text:
            stream.write(self.text(record).encode())
        elif self.stream:
            self.stream(record, stream)

    def save(self, record: Record, path: Path) -> None:
        with replacing(path, record.source.paths) as stream:
            if self.suffix == ".csv" and not self._is_ascii(record):
                stream.write(b"\xef\xbb\xbf")  # Without this mark Excel garbles µ and °.
            self.write(record, stream)

    def _is_ascii(self, record: Record) -> bool:
        labels = (column.label for column in record.result.table.columns)
        return (self.text(record) if self.text else "".join(labels)).isascii()


FORMATS = {
    "csv": Format("Coefficients as CSV", ".csv", coefficients.as_csv),
    "json": Format("Coefficients as JSON", ".json", coefficients.as_json),
    "text": Format("Coefficients as Text", ".txt", coefficients.as_text),
    "table": Format("Table with Fit and Residuals", ".csv", stream=rows.write_rows),
    **{
        kind: Format(f"Figure as {kind.upper()}", f".{kind}", stream=partial(write_figure, kind))
        for kind in ("png", "svg", "pdf")
    },
}


def format_of(path: Path) -> str | None:
    """The format that a file's suffix implies."""
    return next(
        (name for name, kind in FORMATS.items() if kind.suffix == path.suffix.lower()), None
    )
