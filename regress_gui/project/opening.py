"""A document from a file, pasted text or a bundled example."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from regress_gui import cancel
from regress_gui.errors import InputError, listed, nearest
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import fit_table
from regress_gui.project.document import Document, Fit, Source
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.view import View
from regress_gui.readers.options import GUESS
from regress_gui.readers.sources import Reading, ReadOptions, read_file, read_text
from regress_gui.series.specification import Specification

EXAMPLE_PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    title: str
    specification: Specification
    tools: tuple[str, ...] = ()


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
    "pendulum": Example(
        "Pendulum: errors in x and y",
        Specification(
            "length", "period^2", "x", sigma="0.01", sigma_x="0.003", derived="g = 4pi^2/b0"
        ),
        ("Uncertainty",),
    ),
    "calibration": Example(
        "Calibration: weights and unknowns", Specification(weights="1/x^2"), ("Read Back",)
    ),
    "cooling": Example("Cooling: an equation", Specification(equation="a*exp(-x/tau) + c")),
    "spectrum": Example(
        "Spectrum: two peaks on a background",
        Specification(basis="poly(x, 1), gaussian(x), gaussian(x)"),
    ),
    "dose": Example("Dose and response: logistic", Specification(method="logistic"), ("Classes",)),
    "leverage": Example("A high-leverage point", Specification(), ("Diagnostics",)),
}


def example_name(name: str) -> str:
    return f"{name} (synthetic example)"


def open_example(name: str) -> Document:
    """The examples are plain CSV of our own making, so the first window loads no reader."""
    from importlib import resources

    from regress_gui.readers.arrays import table_from

    file = resources.files("regress_gui.resources") / "examples" / f"{name}.csv"
    _, names, *rows = (line.split(",") for line in file.read_text("utf-8").splitlines())
    table = table_from(dict(zip(names, zip(*rows, strict=True), strict=True)))
    document = Document.of(table, Source(example_name(name)), EXAMPLES[name].specification)
    return replace(document, view=View(tools=EXAMPLES[name].tools))


def open_path(path: Path, options: ReadOptions = GUESS) -> Document:
    """`example:spring` names a bundled example."""
    name = str(path).removeprefix(EXAMPLE_PREFIX)
    if name != str(path) and not path.exists():
        from regress_gui.project.generating import LESSONS, lesson

        if name not in (known := [*EXAMPLES, *LESSONS]):
            raise InputError(f"There is no example {name}. They are {listed(known, 99)}.")
        return open_example(name) if name in EXAMPLES else lesson(name)
    if path.suffix.lower() == ".regress":  # Spelled out, so that a table loads no zip library.
        from regress_gui.project.storage import archive

        return archive.load(path)
    before = Fingerprint.of(path)  # A file that grows while it is read then counts as changed.
    return document_of(read_file(path, options, cancel.progress), path, options, before)


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """The options of the command line or of `fit()`: those for reading, and those for fitting."""
    given = {name: value for name, value in options.items() if value is not None}
    for_reading, for_fitting = ({f.name for f in fields(k)} for k in (ReadOptions, Specification))
    for name in given.keys() - for_reading - for_fitting - {"against"}:
        close = nearest(name, for_reading | for_fitting)
        raise TypeError(
            f"There is no option {name}." + (f" Did you mean {close}?" if close else "")
        )
    reading = {name: given.pop(name) for name in given.keys() & for_reading}
    for name, kind in (("missing", str), ("breaks", int)):
        values = reading.get(name, ())
        reading[name] = tuple(map(kind, values if isinstance(values, list | tuple) else [values]))
    return ReadOptions(**reading), given


def open_with(path: Path, options: Mapping[str, Any]) -> Document:
    """The document in `path`, with the options in place of its own settings."""
    reading, settings = split_options(options)
    return specified(open_path(path, reading), settings)


def specified(document: Document, settings: Mapping[str, Any]) -> Document:
    """`against` adds a fit for each of some other bases."""
    if settings.get("basis") and settings.get("equation"):
        raise InputError("Give either a basis or an equation, not both.")
    if "basis" in settings:  # It takes the place of a project's equation.
        settings = {"equation": "", **settings}
    others = settings.get("against", ())
    own = document.specification.updated({k: v for k, v in settings.items() if k != "against"})
    if "lag" in settings and own.errors.lower() != "newey-west":
        raise InputError("A lag applies only to newey-west errors.")
    rivals = [
        Fit(basis, replace(own, basis=basis, omit=(), equation=""))
        for basis in ([others] if isinstance(others, str) else others)
    ]
    document = document.with_specification(own)
    tools = ["Compare"] * bool(rivals) + ["Groups"] * bool(
        settings.get("group") and not own.separate
    )
    view = replace(document.view, tools=tuple(dict.fromkeys([*document.view.tools, *tools])))
    return replace(document, fits=(*document.fits, *rivals), view=view)


def fitted(document: Document, options: Mapping[str, Any]) -> Result:
    """The window keeps the ticks of terms that a slider has taken away for now. From a script,
    a term that is not there is a mistake."""
    result = fit_table(document.table, document.specification)
    labels = [term.label for term in result.problem.basis.listed]
    for label in document.specification.omit if options.get("omit") else ():
        if label not in labels:
            raise InputError(
                f"There is no term {label} to omit. The terms are {listed(labels, 12)}."
            )
    return result


def open_text(text: str, options: ReadOptions = GUESS) -> Document:
    return document_of(read_text(text, options), text, options)


def document_of(
    reading: Reading,
    origin: Path | str,
    options: ReadOptions,
    fingerprint: Fingerprint | None = None,
) -> Document:
    """`origin` is the file that was read, or the pasted text."""
    name, path = (
        (origin.name, origin.absolute()) if isinstance(origin, Path) else ("Pasted data", None)
    )
    source = Source(name, path, options, reading.options.sheet, reading.sheets, reading.notes)
    if path:
        source = replace(source, fingerprint=fingerprint or Fingerprint.of(path))
    return Document.of(reading.table, source)
