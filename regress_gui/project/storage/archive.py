"""The .regress file: a zip of versioned JSON and Parquet, described in docs/project-file.md."""

from __future__ import annotations

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.formula.expression import column as column_expression
from regress_gui.formula.names import sources
from regress_gui.options import fit_of, options_of
from regress_gui.project.fingerprint import Fingerprint
from regress_gui.project.project import DataSet, Project, Source
from regress_gui.project.recipe import Recipe
from regress_gui.project.storage.atomic import replacing
from regress_gui.project.storage.plain import from_plain, to_plain
from regress_gui.project.storage.sharing import located_from, relative_to, without_deleted_cells
from regress_gui.project.view import View
from regress_gui.table.clock import UNITS, Clock
from regress_gui.table.column import LAYERS, Column, Kind, Layer
from regress_gui.table.rows import Ids, row_set
from regress_gui.table.table import ROW_SETS, Table
from regress_gui.version import __version__

if TYPE_CHECKING:
    import polars as pl

VERSION = 2
SUFFIX = ".regress"
DESCRIPTION, CHANGES, DATA = "project.json", "changes.parquet", "data.parquet"
_MOST_JSON_BYTES = 100_000_000
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, RuntimeError,
    OverflowError,
)  # fmt: skip


@dataclass(frozen=True)
class _Heading:
    """A column without its cells."""

    name: str
    kind: Kind
    unit: str
    origin: int
    formula: str
    missing: tuple[float, ...]
    loaded_as: str
    loaded_rows: int


@dataclass(frozen=True)
class _StoredFit:
    name: str
    specification: Mapping[str, Any]


@dataclass(frozen=True)
class _Description:
    format: str
    version: int
    program: str
    rows: int
    clock: Clock | None
    columns: tuple[_Heading, ...]
    source: Source
    fits: tuple[_StoredFit, ...]
    current: int
    view: View
    recipe: Recipe | None = None


_COLUMN_FIELDS = [field.name for field in fields(_Heading) if field.name != "loaded_rows"]


def save(project: Project, path: Path, expected: Fingerprint | None = None) -> None:
    """A file that can be passed on. If `path` is not as `expected`, it is left alone."""
    with replacing(path, project.source.paths, expected) as stream:
        project = without_deleted_cells(project)
        source = relative_to(path, project.source.with_checksum())
        write(project.changed(source=source), stream, (DESCRIPTION, CHANGES, DATA))


def write(project: Project, stream: BinaryIO, members: Sequence[str]) -> None:
    """Some members of a project, with the project just as it is."""
    with zipfile.ZipFile(stream, "w") as archive:
        for name in members:
            if name == DESCRIPTION:
                archive.writestr(name, json.dumps(to_plain(_describe(project)), indent=1))
                continue
            # Through memory: polars would report a full disk as an error of its own.
            frame, buffer = (_data if name == DATA else _changes)(project.table), io.BytesIO()
            frame.write_parquet(buffer, compression="snappy", statistics=False)
            archive.writestr(name, buffer.getbuffer())


def _describe(project: Project) -> _Description:
    table = project.table
    headings = tuple(
        _Heading(loaded_rows=len(c.loaded), **{name: getattr(c, name) for name in _COLUMN_FIELDS})
        for c in table.columns
    )
    return _Description(
        "regress",
        VERSION,
        __version__,
        table.size,
        table.clock,
        headings,
        project.source,
        tuple(_StoredFit(fit.name, options_of(fit)) for fit in project.fits),
        project.current,
        project.view,
        project.dataset.recipe,
    )


def _data(table: Table) -> pl.DataFrame:
    import polars as pl

    series = []
    for place, column in enumerate(table.columns):
        if len(column.loaded) and column.kind != "text":
            series.append(pl.Series(f"values {place}", column.loaded))
        if column.loaded_text is not None:
            series.append(column.loaded_text.alias(f"text {place}"))
    height = max(map(len, series), default=0)
    return pl.DataFrame([one.extend_constant(None, height - len(one)) for one in series])


def _changes(table: Table) -> pl.DataFrame:
    import polars as pl

    def part(kind: str, place: int | None, rows: Ids, layer: Layer | None = None) -> pl.DataFrame:
        text = [layer.text.get(row) for row in rows.tolist()] if layer and layer.text else None
        return pl.DataFrame({"row": rows}).with_columns(
            kind=pl.lit(kind),
            column=pl.lit(place, pl.Int64),
            value=pl.Series(layer.values) if layer else pl.lit(None, pl.Float64),
            text=pl.Series(text, dtype=pl.String) if text else pl.lit(None, pl.String),
        )

    parts = [part(kind, None, getattr(table, kind)) for kind in ROW_SETS]
    explained = row_set(list(table.reasons))
    parts.append(
        part("reason", None, explained, Layer(explained, explained * np.nan, table.reasons))
    )
    for place, column in enumerate(table.columns):
        layers = ((kind, getattr(column, kind)) for kind in LAYERS)
        parts += [part(kind, place, layer.rows, layer) for kind, layer in layers if len(layer)]
    return pl.concat(parts)


def load(path: Path, *rest: Path) -> Project:
    """The project whose members are in `path` and, for recovered work, in the `rest`."""
    import polars as pl

    damage = (*_DAMAGE, pl.exceptions.PolarsError, pl.exceptions.PanicException)
    try:
        with ExitStack() as stack:
            archives = [stack.enter_context(zipfile.ZipFile(one)) for one in (path, *rest)]
            holders = {name: archive for archive in archives for name in archive.namelist()}

            def member(name: str, most: int = limits.ZIP_EXPANDED_BYTES) -> bytes:
                limits.check(holders[name].getinfo(name).file_size, most, f"bytes in {name}")
                return holders[name].read(name)

            description = _description(json.loads(member(DESCRIPTION, _MOST_JSON_BYTES)), path)
            project = _project(description, _frame(member(DATA)), _frame(member(CHANGES)))
            return project.changed(source=located_from(path, project.source))
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot open {path.name}: {error.strerror or 'it is damaged'}."
        ) from error
    except damage as error:
        raise InputError(f"{path.name} is damaged, or is not a Regress project.") from error


def source_of(path: Path) -> Source:
    """Without loading the cells. A project that cannot be read names no file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(DESCRIPTION) as member:
            plain = json.loads(member.read(_MOST_JSON_BYTES))
        return located_from(path, from_plain(Source, plain["source"]))
    except (OSError, *_DAMAGE):
        return Source("a table")


def _description(plain: Any, path: Path) -> _Description:
    _require(plain["format"] == "regress")
    if plain["version"] > VERSION:
        raise InputError(
            f"{path.name} was saved by a newer version of Regress (format {plain['version']}; "
            f"this one reads up to {VERSION}). Update the program to open it."
        )
    if plain["version"] == 1:  # It stored the default kind of errors under this name.
        for fit in plain["fits"]:
            if fit["specification"].get("errors") == "standard":
                fit["specification"]["errors"] = "auto"
    description = from_plain(_Description, plain)
    limits.check_table(description.rows, len(description.columns))
    return description


def _frame(content: bytes) -> pl.DataFrame:
    import polars as pl

    scan = pl.scan_parquet(io.BytesIO(content))
    if width := len(scan.collect_schema()):
        cells = scan.select(pl.len()).collect().item() * width
        limits.check(cells, 2 * limits.CELLS, "cells")
    return scan.collect()


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("inconsistent project")


def _fit(stored: _StoredFit) -> Fit:
    _require(None not in stored.specification.values())
    return replace(fit_of(**stored.specification), name=stored.name)


def _project(description: _Description, data: pl.DataFrame, changes: pl.DataFrame) -> Project:
    import polars as pl

    groups = changes.partition_by("kind", "column", as_dict=True)

    def layer(kind: str, place: int | None) -> Layer:
        part = groups.get((kind, place), changes.clear())
        rows = part["row"].cast(pl.Int64).to_numpy()
        _require((np.diff(rows, prepend=-1, append=description.rows) > 0).all())
        worded = part.drop_nulls("text")
        text = dict(zip(worded["row"], worded["text"].cast(pl.String), strict=True))
        return Layer(rows, part["value"].cast(pl.Float64).to_numpy(), text)

    columns = []
    for place, heading in enumerate(description.columns):
        count = heading.loaded_rows
        _require(0 <= count <= min(description.rows, data.height))
        loaded = np.broadcast_to(np.nan, count)
        if count and heading.kind != "text":
            loaded = data[f"values {place}"][:count].cast(pl.Float64).to_numpy()
        text = data[f"text {place}"][:count].cast(pl.String) if f"text {place}" in data else None
        settings = {name: getattr(heading, name) for name in _COLUMN_FIELDS}
        layers: dict[str, Any] = {kind: layer(kind, place) for kind in LAYERS}
        columns.append(Column(loaded=loaded, loaded_text=text, **settings, **layers))
    sets: dict[str, Any] = {kind: layer(kind, None).rows for kind in ROW_SETS}
    table = replace(
        Table(tuple(columns), description.rows, clock=description.clock),
        reasons=layer("reason", None).text,
        **sets,
    )
    _require(
        len(table.names) == len(columns) > 0 and 0 <= description.current < len(description.fits)
    )
    _require(table.clock is None or table.clock.unit in UNITS)
    sources(table, *(column_expression(column.name) for column in columns if column.formula))
    return Project(
        (DataSet(table, description.source, description.recipe),),
        tuple(map(_fit, description.fits)),
        description.current,
        description.view,
    )
