"""Text as numbers: decimal marks, thousands, Fortran exponents and units."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from regress_gui.readers.cells import grammar
from regress_gui.readers.cells.grammar import whole
from regress_gui.readers.cells.units import common_scale
from regress_gui.readers.options import Doubt
from regress_gui.table.rows import Floats

_PLAIN = dict(
    zip("−–－＋．，０１２３４５６７８９\u00a0\u2009\u202f", "---+.,0123456789   ", strict=True)
)
_PARTS = whole(
    rf"(?P<sign>[-+]?)(?:(?P<currency>{grammar.CURRENCY}) ?(?P<inner>[-+]?))?"
    rf"(?P<digits>[\d.,](?:[\d.,'’ ]*[\d.])?)(?:[eEdD](?P<exponent>[-+]?\d{{1,9}}))?"
    rf" ?(?P<unit>{grammar.UNIT})?{grammar.REMARK}"
)


@dataclass(frozen=True)
class Numbers:
    values: Floats
    """NaN where a cell is not a number."""
    unit: str = ""
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    """Each goes after the name of the column."""


def parse_numbers(cells: pl.Series, given: str | None, usual: str | None) -> Numbers:
    """The numbers in stripped cells.

    A number that can be read in only one way is. One like 1,234 follows the `given` mark, else
    the rest of its column, else the `usual` mark of the file.
    """
    plain = cells.cast(pl.Float64, strict=False)
    values = plain.to_numpy(writable=True)
    if plain.null_count() == cells.null_count() and (given or usual) != ",":
        return Numbers(values)
    if (given or usual) == "," and not cells.str.contains(".", literal=True).any():
        swapped = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if swapped.null_count() == cells.null_count():
            return Numbers(swapped.to_numpy(), decimal=",")
    unread = cells.is_not_null() & plain.is_null()
    rest = cells.filter(unread)
    if (given or usual) != "," and not rest.str.contains(r"^\W{0,4}\d").any():
        return Numbers(values)

    cells, sign_notes = _signed(cells)
    rows = cells.str.contains(r"^\W{0,4}\d").arg_true()
    parts = (
        _parts(cells.gather(rows)).with_columns(row=rows).filter(pl.col("point") | pl.col("comma"))
    )
    if parts.is_empty():
        return Numbers(values)
    mark, notes = _settle_mark(parts, given, usual)
    unit, powers, unit_notes = _settle_unit(parts["unit"])
    digits = pl.col("digits").str.replace_all("[ '’]", "")
    as_point = pl.col("point") & (~pl.col("comma") | (mark != ","))
    if mark == "both":
        as_point = pl.col("point") & ~(pl.col("comma") & digits.str.contains(",", literal=True))
    digits = (
        pl.when(as_point)
        .then(digits.str.replace_all(",", "", literal=True))
        .otherwise(
            digits.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
        )
    )
    # The prefix goes into the exponent, so that the value is still rounded only once.
    power = pl.col("unit").replace_strict(powers, default=None, return_dtype=pl.Int64)
    power = power.fill_null(pl.when(pl.col("digits").str.contains("^[0.,]+$")).then(0))
    exponent = pl.col("exponent").cast(pl.Int64, strict=False).fill_null(0) + power
    number = pl.concat_str("sign", digits, pl.lit("e"), exponent).cast(pl.Float64, strict=False)
    values[parts["row"].to_numpy()] = parts.select(number).to_series().to_numpy()
    if unit and 3 * parts["unit"].is_in(list(powers)).sum() < 2 * parts.height - 1:
        return Numbers(np.full(len(cells), np.nan))  # Labels, such as 1A, 1B, 2C.
    return Numbers(
        values, unit, None if mark == "both" else mark, (*notes, *unit_notes, *sign_notes)
    )


def _signed(cells: pl.Series) -> tuple[pl.Series, list[str]]:
    """Accounts write −5 as (5) or 5-, among bare numbers and with no other minus."""
    amount = rf"({grammar.CURRENCY}?\d[\d.,]*)"
    negative = rf"^\({amount}\)$|^{amount}-$"
    written = cells.filter(cells.str.contains(negative))
    if (
        written.is_empty()
        or cells.str.contains(r"^-.?\d").any()
        or not cells.str.contains(whole(amount)).any()
    ):
        return cells, []
    return cells.str.replace(negative, "-${1}${2}"), [
        f"has {written[0]}, which was read as negative."
    ]


def _parts(cells: pl.Series) -> pl.DataFrame:
    tidy = cells.str.replace_many(_PLAIN).str.replace(
        f"^([-+]?){grammar.BARE_EXPONENT}$", "${1}${2}e${3}"
    )
    parts = tidy.str.extract_groups(_PARTS).struct.unnest()
    digits = pl.col("digits")
    point = digits.str.contains(whole(grammar.POINT_DIGITS))
    comma = digits.str.contains(whole(grammar.COMMA_DIGITS))
    scientific = pl.col("exponent").is_not_null()  # Such a number has no thousands.
    return parts.select(
        "digits",
        "exponent",
        sign=pl.concat_str("sign", "inner", ignore_nulls=True),
        unit=pl.coalesce("unit", "currency", pl.lit("")).str.strip_chars(),
        point=point & ~(scientific & digits.str.contains(",", literal=True)),
        comma=comma & ~(scientific & digits.str.contains(".", literal=True)),
    )


def _settle_mark(
    parts: pl.DataFrame, given: str | None, usual: str | None
) -> tuple[str | None, list[str]]:
    points = parts.filter(~pl.col("comma"))["digits"]
    commas = parts.filter(~pl.col("point"))["digits"]
    either = parts.filter("point", "comma", pl.col("digits").str.contains("[.,]"))
    if len(points) and len(commas):
        note = f"has both decimal points and decimal commas, as in {points[0]} and {commas[0]}."
        return given or "both", [note]
    mark = given or ("." if len(points) else "," if len(commas) else usual)
    grouped = either.filter(
        pl.col("digits").str.contains("." if mark == "," else ",", literal=True)
    )
    if given or grouped.is_empty():
        return mark, []
    digits, row = grouped["digits"][0], grouped["row"][0]
    if mark is None:
        thousands, decimals = digits.replace(",", ""), digits.replace(",", ".")
        raise Doubt(row, "decimal", {".": thousands, ",": decimals})
    if (points if mark == "." else commas).str.contains(r"[.,].*[.,]").any():
        return mark, []
    return mark, [f"has {digits}, which was read as {digits.replace(',', '').replace('.', '')}."]


def _settle_unit(units: pl.Series) -> tuple[str, dict[str, int], list[str]]:
    counts = dict(units.value_counts().rows())
    unit, powers = common_scale(counts)
    notes = []
    if scaled := sorted(other for other in powers if other != unit):
        notes.append(f"has values in {' and '.join(scaled)}, which were converted to {unit}.")
    if unit and (foreign := sorted(other for other in counts if other and other not in powers)):
        notes.append(f"is in {unit}; its values in {foreign[0]} are marked and not used.")
    return unit, powers, notes
