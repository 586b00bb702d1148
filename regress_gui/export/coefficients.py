"""The coefficients and statistics as text, JSON and CSV, at full precision."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from regress_gui import __version__
from regress_gui.data.formula.expression import number_text
from regress_gui.export.record import STATISTICS, Coefficient, Record, coefficients, inert

_JSON_ATTRIBUTES = (
    "terms",
    "coefficients",
    "standard_errors",
    "t_values",
    "p_values",
    "level",
    "confidence_intervals",
    "covariance",
    *(statistic.attribute for statistic in STATISTICS),
    "left_out",
    "moved_points",
    "added_points",
    "x_origin",
    "x_unit_seconds",
)


def _words(value: Any) -> str:
    if isinstance(value, float):
        return "undefined" if math.isnan(value) else number_text(value)
    return ", ".join(map(_words, value)) if isinstance(value, list) else str(value)


def aligned(rows: Iterable[Sequence[Any]]) -> list[str]:
    cells = [[_words(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def as_text(record: Record) -> str:
    result = record.result
    percent = f"{100 * result.level:g}%"
    heading = (
        "term",
        "coefficient",
        "standard error",
        "t",
        "p",
        f"{percent} low",
        f"{percent} high",
    )
    table = [
        (*row[:3], *(float(f"{value:.4g}") for value in row[3:5]), *row[5:])
        for row in coefficients(result)
    ]
    blocks = [
        aligned(record.model.items()),
        [str(result.equation)],
        aligned([heading, *table]),
        aligned(
            (statistic.label, getattr(result, statistic.attribute)) for statistic in STATISTICS
        ),
        record.notes,
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def plain(value: Any) -> Any:
    """As JSON can hold it, with null for what is undefined."""
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def summary(record: Record) -> dict[str, Any]:
    return {
        **record.model,
        "equation": str(record.result.equation),
        **{name: getattr(record.result, name) for name in _JSON_ATTRIBUTES},
        "notes": record.notes,
        "version": __version__,
    }


def as_json(record: Record) -> str:
    entries = (
        f"  {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in plain(summary(record)).items()
    )
    return "{\n" + ",\n".join(entries) + "\n}\n"


def delimited(rows: Iterable[Iterable[Any]], separator: str = ",") -> str:
    def cell(value: Any) -> str:
        if isinstance(value, float | int):
            return "" if math.isnan(value) else _words(value)
        return inert(_words(value))

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows(map(cell, row) for row in rows)
    return text.getvalue()


def as_csv(record: Record, separator: str = ",") -> str:
    """One plain table with a row for each term. What concerns the whole fit is in the first row."""
    result = record.result
    whole = {
        "level": result.level,
        **{statistic.attribute: getattr(result, statistic.attribute) for statistic in STATISTICS},
        **record.model,
        "equation": str(result.equation),
        "notes": " ".join(record.notes),
    }
    first, *rest = coefficients(result)
    blank = [""] * len(whole)
    return delimited(
        [
            (*Coefficient._fields, *whole),
            (*first, *whole.values()),
            *((*row, *blank) for row in rest),
        ],
        separator,
    )
