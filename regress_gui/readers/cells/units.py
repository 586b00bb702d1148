"""Units: recognizing a row of them, and bringing a column's prefixes to one scale."""

from __future__ import annotations

import re
from collections.abc import Mapping

POWERS = {"f": -15, "p": -12, "n": -9, "µ": -6, "μ": -6, "u": -6, "m": -3, "c": -2}
POWERS |= {"h": 2, "k": 3, "M": 6, "G": 9}
_PREFIX = f"[{''.join(POWERS)}]"
_SYMBOL = "m|g|s|A|K|mol|M|Hz|N|Pa|J|W|Wh|C|V|F|Ω|Ω|[Oo]hm|S|T|H|L|l|eV|bar|B|Bq|Gy|Sv"
_WORD = (
    r"(?i:sec|second|min|minute|hr|hour|day|year|volt|amp|ampere|met(?:er|re)|gram|kelvin|celsius"
    r"|deg ?[cf]?|degree|rad|count|percent|unit|psi|torr|atm|rpm|pp[mb]|dbm?|a\.?u\.?|usd|eur)s?"
)
_UNIT = (
    rf"[(\[].*[)\]]|.?[%‰°℃$€£].{{0,4}}|(?:{_PREFIX}?(?:{_SYMBOL})|{_WORD}|h|1(?=/))(?:[/·*^²³].*)?"
)


def is_unit(cell: str) -> bool:
    return bool(re.fullmatch(_UNIT, cell))


def common_scale(counts: Mapping[str, int]) -> tuple[str, dict[str, int]]:
    """The commonest unit, and the power of ten that turns each related unit into it."""
    unit = max(sorted(counts), key=counts.__getitem__)
    power, base = _split(unit)
    return unit, {other: _split(other)[0] - power for other in counts if _split(other)[1] == base}


def _split(unit: str) -> tuple[int, str]:
    # A prefix under a power (mm², cm^3) does not scale by its own factor.
    if re.fullmatch(rf"{_PREFIX}(?:{_SYMBOL})(?:/.*)?", unit):
        return POWERS[unit[0]], unit[1:]
    return 0, unit
