"""A document from a file, pasted text or a bundled example."""

from __future__ import annotations

from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path

from regress_gui.data import cancel
from regress_gui.data.readers import Reading, ReadOptions, read_file, read_text
from regress_gui.data.readers.options import GUESS
from regress_gui.document.document import Document, Source
from regress_gui.model.specification import Specification

EXAMPLE_PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    title: str
    specification: Specification


EXAMPLES = {
    "spring": Example("Spring: a straight line", Specification()),
    "projectile": Example("Projectile: a quadratic", Specification(basis="poly(x, 2)")),
    "seasons": Example(
        "Monthly readings: trend plus season",
        Specification(basis="poly(x, 1), fourier(x, 2, period=1)"),
    ),
    "thermistor": Example(
        "Thermistor: formulas as x and y",
        Specification("resistance", "1/(temperature + 273.15)", "1, ln(x), ln(x)^3"),
    ),
    "yield": Example(
        "Reaction yield: several predictors",
        Specification("temperature", "yield", "poly(x, 2), pressure, levels(catalyst)"),
    ),
}


def open_example(name: str) -> Document:
    example = EXAMPLES[name]
    text = (resources.files("regress_gui.resources") / "examples" / f"{name}.csv").read_text(
        "utf-8"
    )
    source = Source(f"{name} (synthetic example)")
    return Document.of(read_text(text).table, source, example.specification)


def open_path(path: Path, options: ReadOptions = GUESS) -> Document:
    """`example:spring` names a bundled example."""
    name = str(path).removeprefix(EXAMPLE_PREFIX)
    if name != str(path) and name in EXAMPLES:
        return open_example(name)
    reading = read_file(path, options, cancel.progress)
    return _document(reading, Source(path.name, path.absolute(), options))


def open_text(text: str, options: ReadOptions = GUESS) -> Document:
    return _document(read_text(text, options), Source("Pasted data", None, options))


def _document(reading: Reading, source: Source) -> Document:
    source = replace(
        source, sheet=reading.options.sheet, sheets=reading.sheets, notes=reading.notes
    )
    return Document.of(reading.table, source)
