"""The fit as one formula for Excel, LibreOffice or Google Sheets."""

from __future__ import annotations

import re

from regress_gui.data.clock import DAY, Clock
from regress_gui.data.errors import InputError
from regress_gui.data.formula.expression import ATOM, number_text
from regress_gui.export.code.language import Language, Spelled, calls, comparisons
from regress_gui.export.code.routine import Routine
from regress_gui.export.record import Record, inert, one_line

LONGEST = 8_192
"""Characters in a formula, in Excel."""
_DAY_OF_1970 = 25_569
_PLAIN = "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh exp ln log10 sqrt abs sign"


def _string(text: str) -> str:
    """Excel takes 255 characters between quotes."""
    parts = [
        f"CHAR({ord(part)})" if part < " " else '"' + part.replace('"', '""') + '"'
        for part in re.findall(r"[\0-\x1f]|[^\0-\x1f]{1,120}", text)
    ]
    return "&".join(parts) or '""'


SPREADSHEET = Language(
    "A spreadsheet",
    {
        **calls(f"{_PLAIN} erf erfc gamma", str.upper),
        **comparisons("IF({0}?{1},1,0)", equal="=", unequal="<>"),
        "^": "{a}^{b}",
        "%": "MOD({0},{1})",
        "and": "IF(AND({0},{1}),1,0)",
        "or": "IF(OR({0},{1}),1,0)",
        "not": "IF({0},0,1)",
        "where": "IF({0},{1},{2})",
        "matches": "IF(EXACT({0},{1}),1,0)",
        "expm1": "IF(ABS({0})<1,2*EXP({a}/2)*SINH({a}/2),EXP({0})-1)",
        "log1p": "IF(ABS({0})<1,2*ATANH({a}/(2+{a})),LN(1+{a}))",
        "log2": "LOG({0},2)",
        "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
        "floor": "INT({0})",
        "ceil": "(-INT(-{a}))",
        "round": "ROUND({0},0)",
        "atan2": "ATAN2({1},{0})",
        "hypot": "SQRT(SUMSQ({0},{1}))",
        "min": "MIN({0},{1})",
        "max": "MAX({0},{1})",
        "list": "{{{}}}",
        "segment": "(1+IFERROR(MATCH({0},{1}),0))",
        "pick": "INDEX({0},1,{1})",
        "only": "IF({1},{0},NA())",
    },
    number=lambda value: number_text(value).upper(),
    text=_string,
    joint=",",
    gap="",
    sign_binds=ATOM,  # A spreadsheet reads -x^2 as (−x)².
)


def letters(place: int) -> str:
    """Of the column at `place`, from 0."""
    return (letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def serial_day(seconds: float) -> float:
    """A time in seconds since 1970, as a spreadsheet holds it."""
    return seconds / DAY + _DAY_OF_1970


def in_cells(routine: Routine, cells: list[str]) -> Spelled:
    """The arguments as read from these cells, in which a time is a date."""
    clock = routine.record.result.table.clock or Clock(0, "day")
    origin = number_text(serial_day(clock.origin))
    return {
        argument.variable: (
            f"(({cell}-{origin})*{DAY}/{clock.seconds})" if argument.kind == "time" else cell
        )
        for argument, cell in zip(routine.arguments, cells, strict=True)
    }


def _cells(first: str, count: int) -> list[str]:
    """Side by side."""
    if not (match := re.fullmatch(r"([A-Z]{1,2})([1-9][0-9]{0,5})", first.strip().upper())):
        raise InputError(f"“{first:.20}” is not a cell such as A2.")
    start = next(place for place in range(27 * 26) if letters(place) == match[1])
    return [letters(start + place) + match[2] for place in range(count)]


def as_formula(record: Record) -> str:
    """The formula is the first line. N() of text is zero, so a caution travels inside it."""
    routine = Routine.of(record)
    cells = _cells(record.code.cell, len(routine.arguments))
    formula = "=" + SPREADSHEET.write(routine.value, in_cells(routine, cells))
    formula += "".join(f"+N({_string(one_line(caution))})" for caution in record.cautions)
    if len(formula) > LONGEST:
        raise InputError(
            f"The formula has {len(formula):,} characters and Excel takes {LONGEST:,}. "
            "Export a workbook instead."
        )
    tests = [
        ", ".join(
            f"{cell} = {value}".removesuffix(".0") for cell, value in zip(cells, case, strict=True)
        )
        + f" gives {value:.12g}"
        for case, value in routine.tests
    ]
    dated = any(argument.kind == "time" for argument in routine.arguments)
    dates = ["A time is typed as a date; the numbers here count from the moment named."] * dated
    notes = routine.about(cells, *dates, "", "Test values:", *tests)
    return "\n".join([formula, "", *map(inert, notes)]) + "\n"
