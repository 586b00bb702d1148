"""One method applied to many files, with a row of results for each file or each sample."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from regress_gui.analyses.diagnostics.findings import sentences
from regress_gui.analyses.estimates.reading_back import unknown_rows
from regress_gui.analyses.glossary import headline
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.export.record import Record, coefficients
from regress_gui.export.tables.coefficients import aligned, delimited, plain, summary
from regress_gui.fitting.result import Result
from regress_gui.project.opening import fitted, open_with
from regress_gui.project.project import Project
from regress_gui.project.template import open_like
from regress_gui.table.table import without_unit


@dataclass(frozen=True)
class Outcome:
    """What is kept of one file: not its table, so that a batch of any length fits in memory."""

    file: str
    problem: str = ""
    samples: Sequence[Mapping[str, Any]] = ()
    numbers: Mapping[str, Any] = field(default_factory=dict)
    notes: str = ""
    summary: Mapping[str, Any] = field(default_factory=dict)
    caution: str = ""
    """Why the numbers need a look, if they do."""


@dataclass(frozen=True)
class Batch:
    outcomes: tuple[Outcome, ...]
    paths: tuple[Path, ...]
    """Every file that was read."""

    @cached_property
    def sheet(self) -> Sheet:
        found = self.outcomes
        samples = dict.fromkeys(key for o in found for sample in o.samples for key in sample)
        numbers = dict.fromkeys(key for outcome in found for key in outcome.numbers)
        rows = [
            {"file": o.file, **sample, **o.numbers, "notes": o.notes, "problem": o.problem}
            for o in found
            for sample in o.samples or [{}]
        ]
        keys = ["file", *samples, *numbers, "notes", "problem"]
        worded = {key for row in rows for key, value in row.items() if isinstance(value, str)}
        cells = ([row.get(k, "" if k in worded else math.nan) for k in keys] for row in rows)
        return Sheet.of("Batch", keys, cells)


def record_of(path: Path, template: Project | None, options: Mapping[str, Any]) -> Record:
    """The fit of one file, which reads back the file's own unknowns if it has any."""
    project = open_like(path, template, options) if template else open_with(path, options)
    record = Record(result := fitted(project, options), project)
    if options.get("read_back") or result.predictors or not len(unknown_rows(result)):
        return record
    # Values typed into the template were the samples of its own day.
    return record.asking("read-back", "standards", read_back="")


def outcomes(
    paths: Sequence[Path],
    template: Project | None,
    options: Mapping[str, Any],
    for_json: bool = True,
) -> Iterator[Outcome]:
    distinct = len({path.name for path in paths}) == len(set(paths))
    units: dict[str, tuple[str, str]] = {}
    for path in paths:
        name = path.name if distinct and path.name else str(path)
        try:
            record = record_of(path, template, options)
            _require_units(name, record.result, units)
            outcome = _outcome(name, record)
            if for_json:
                outcome = replace(outcome, summary=plain(summary(record)))
        except InputError as error:
            outcome = Outcome(name, str(error))
        yield outcome


def _require_units(file: str, result: Result, known: dict[str, tuple[str, str]]) -> None:
    """The numbers of one column of the batch must be in one unit. `known` has each quantity's
    unit and the first file that gave one, and gains this file's."""
    axes = {result.problem.axes.x.column: "x", result.problem.axes.y.column: "y"}
    found = {}
    for column in (result.table[name] for name in result.problem.sources):
        stem = without_unit(column.name)
        if unit := column.unit or column.name.removeprefix(stem).strip()[1:-1]:
            quantity = axes.get(column.name, stem)
            other, first = found[quantity] = known.get(quantity, (unit, file))
            if unit != other:
                raise InputError(f"{stem} is in {unit} here, and in {other} in {first}.")
    known |= found


def _outcome(name: str, record: Record) -> Outcome:
    result, sheets = record.result, record.sheets
    numbers: dict[str, Any] = {}
    for row in coefficients(result):
        numbers[f"coefficient of {row.term}"] = row.coefficient
        numbers[f"error of {row.term}"] = row.standard_error
        numbers |= {f"low end of {row.term}": row.low, f"high end of {row.term}": row.high}
    for quantity, value, error, *_ in sheets["derived"].rows() if "derived" in sheets else ():
        numbers |= {f"derived {quantity}": value, f"error of derived {quantity}": error}
    for sheet in sheets.values():
        if sheet.single:
            pairs = zip(sheet, sheet.rows()[0], strict=True)
            numbers |= {f"{sheet.title}: {key}": value for key, value in pairs}
    numbers |= {**headline(result), "x is": result.x, "y is": result.y}
    for letter, axis in (("x", result.problem.axes.x), ("y", result.problem.axes.y)):
        if axis.column and (unit := result.table[axis.column].unit):
            numbers[f"unit of {letter}"] = unit
    back = sheets.get("read-back")
    samples = [dict(zip(back, row, strict=True)) for row in back.rows()] if back else []
    verdict = sheets["standards"].notes if "standards" in sheets else ()
    failed = "standards" in sheets and any(sheets["standards"].alarms)
    for sample in samples if failed else ():
        sample["note"] = ", ".join(filter(None, (sample["note"], "a standard failed")))
    notes, caution = (
        " ".join([*record.notes, *verdict]),
        " ".join([*(verdict if failed else ()), *result.doubts, *sentences(result)]),
    )
    return Outcome(name, "", samples, numbers, notes, caution=caution)


def as_text(batch: Batch) -> str:
    return "\n".join(aligned([list(batch.sheet), *batch.sheet.rows()])) + "\n"


def as_csv(batch: Batch, separator: str = ",") -> str:
    return delimited([list(batch.sheet), *batch.sheet.rows()], separator)


def as_json(batch: Batch) -> str:
    """A list, with for each file what a single fit gives."""
    entries = (
        json.dumps({"file": o.file, "problem": o.problem or None, **o.summary}, ensure_ascii=False)
        for o in batch.outcomes
    )
    return "[\n" + ",\n".join(entries) + "\n]\n"
