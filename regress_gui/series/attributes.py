"""The numbers in curves' headings, labels or file names, as in 'I = 5 uM' or 'run03_T286K'."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regress_gui.formula.syntax import SUPERSCRIPTS
from regress_gui.readers.cells.units import POWERS
from regress_gui.table.rows import Floats

PLAIN = "number"
"""The name of an attribute about which its labels say nothing more."""

_PREFIXED = {
    "conc": "M",
    "time": "s",
    "temperature": "K",
    "mass": "g",
    "length": "m",
    "volume": "L l",
    "amount": "mol",
    "voltage": "V",
    "current": "A",
    "frequency": "Hz",
    "pressure": "Pa bar",
    "power": "W",
    "energy": "J eV",
    "force": "N",
    "field": "T",
    "resistance": "Ω Ω ohm Ohm",
    "dose": "Gy",
    PLAIN: "U IU F Bq Sv Da",
}
_SPELLINGS = {"l": "L", "Ω": "Ω", "ohm": "Ω", "Ohm": "Ω"}
_SECONDS = {"sec": 1, "second": 1, "min": 60, "minute": 60, "hr": 3600, "hour": 3600}
_SECONDS |= {"day": 86_400, "week": 604_800}


class _Unit(NamedTuple):
    kind: str
    base: str
    size: Fraction = Fraction(1)


_UNITS = {
    prefix + symbol: _Unit(kind, _SPELLINGS.get(symbol, symbol), Fraction(10) ** power)
    for kind, symbols in _PREFIXED.items()
    for symbol in symbols.split()
    for prefix, power in {"": 0, "d": -1, **POWERS}.items()
}
_UNITS |= {
    word: _Unit("time", "s", Fraction(seconds))
    for stem, seconds in _SECONDS.items()
    for word in (stem, stem + "s")
}
_UNITS |= {"h": _UNITS["hour"], "d": _UNITS["day"], "%": _Unit("percent", "%")}
_UNITS |= dict.fromkeys(("°C", "ºC", "℃", "C", "degC"), _Unit("temperature", "°C"))
_UNITS |= dict.fromkeys(("°F", "℉", "degF"), _Unit("temperature", "°F"))
_UNITS |= dict.fromkeys(("°", "deg"), _Unit("angle", "°"))
_UNITS |= {word: _Unit("pressure", word) for word in ("psi", "atm", "torr", "Torr", "mmHg")}
_UNITS |= {"ppm": _Unit("conc", "ppm"), "ppb": _Unit("conc", "ppm", Fraction(1, 1000))}
_UNITS |= {"rpm": _Unit("speed", "rpm"), "dB": _Unit("level", "dB")}

_LETTER = r"[^\W\d_]"
_NUMBER = re.compile(
    r"((?:(?<![^\s=:(\[_~])[-+−])?"  # After a word or a digit, a hyphen only separates.
    r"(?:[0-9]+(?:(?:,[0-9]{3}){2,}|[.,p][0-9]+)?|(?<![\w.])\.[0-9]+)"
    r"(?:[eE][-+−]?[0-9]{1,2}(?![0-9]))?)"
)
_UNIT = re.compile(rf"([ _]?)[(\[]?((?:[°º℃℉%]|{_LETTER}){_LETTER}*(?:/{_LETTER}+)?)[)\]]?")
_STEM = re.compile(
    rf"({_LETTER} )?\[?(?<!{_LETTER})({_LETTER}+)\]?"
    r"(?: ?[(\[]([^()\[\]]+)[)\]])?( ?[=:] ?|[-_ .#]*)$"
)
_POWER = re.compile(rf"(?:([0-9]) ?[x×*·] ?|(?<![0-9.,]))10(?:\^([-−]?[0-9]+)|([{SUPERSCRIPTS}]+))")
_HOURS = re.compile(r"(?<![0-9.,])([0-9]{1,4}) ?h ?([0-9]{1,2}) ?min")
_GAP = re.compile(r"(?<=[0-9])(?:[\u00a0\u2009\u202f](?=[0-9]{3})| (?=000))")
_IN_PARTS = re.compile("|".join(one.pattern for one in (_POWER, _HOURS, _GAP)))
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789-")
_EXTENSION = re.compile(r"\.[A-Za-z]{2,7}[0-9]?$")
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}(?:,[0-9]{3})+")
_DECIMAL = str.maketrans(",p−", "..-")


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    values: Floats
    """One for each label; NaN where a label, such as 'blank', has none."""
    unit: str


class _Role(NamedTuple):
    """What the words around a number say of it."""

    stem: str
    stated: bool
    """Whether the stem is given as its name, as in 'I = 5'."""
    unit: str


def attributes_of(labels: Sequence[str]) -> list[Attribute]:
    """The quantities that vary between the labels, in the order in which they are written."""
    slots: dict[tuple[str, int], dict[int, tuple[str, _Role]]] = {}
    for place, label in enumerate(labels):
        parts = _split(_EXTENSION.sub("", label))
        for (slot, role), number in zip(_roles(tuple(parts[::2])), parts[1::2], strict=True):
            slots.setdefault(slot, {})[place] = number, role
    measured = [found for (key, _), found in slots.items() if key.startswith("in ")]
    if len(measured) == 1:
        # Zero needs no unit: '0', '5 uM', '10 uM'.
        for place, (number, _) in list(slots.get(("", 0), {}).items()):
            if not number.strip("0.,") and place not in measured[0]:
                measured[0][place] = slots["", 0].pop(place)
    attributes: list[Attribute] = []
    copies: Counter[str] = Counter()
    for found in slots.values():
        if 2 * len(found) < len(labels) or not found:
            continue
        if any(map(found.keys().isdisjoint, measured)):
            continue  # The other labels have another unit in its place.
        if attribute := _attribute(found, len(labels)):
            copies[attribute.name] += 1
            name = attribute.name + (f"_{n}" if (n := copies[attribute.name]) > 1 else "")
            attributes.append(Attribute(name, attribute.values, attribute.unit))
    return attributes


def natural_order(labels: Sequence[str]) -> list[int]:
    """The places of the labels, sorted with their numbers as quantities: A2 before A10, and
    500 nM before 1 uM."""
    split = [_split(label) for label in labels]
    values = iter(_values([number for parts in split for number in parts[1::2]]).tolist())
    keys = []
    for label, parts in zip(labels, split, strict=True):
        key: list[str | float] = [parts[0]]
        for place in range(2, len(parts), 2):
            size, rest = _in_base_unit(parts[place], place == len(parts) - 1)
            key += next(values) * size.numerator / size.denominator, rest
        keys.append((key, label))
    return sorted(range(len(labels)), key=keys.__getitem__)


def _split(label: str) -> list[str]:
    """Texts, with a number between each two. One that is written in several parts is joined."""
    if _IN_PARTS.search(label):
        label = _POWER.sub(lambda m: f"{m[1] or 1}e{(m[2] or m[3]).translate(_LOWERED)}", label)
        label = _HOURS.sub(lambda m: f"{60 * int(m[1]) + int(m[2])}min", _GAP.sub("", label))
    return _NUMBER.split(" ".join(label.split()))


@lru_cache(1024)
def _in_base_unit(text: str, last: bool) -> tuple[Fraction, str]:
    """The size of the unit that a text starts with, and the text with its base in its place."""
    spelled, rest = _leading_unit(text, last)
    unit = _unit(spelled)
    return (unit.size, unit.base + rest) if unit else (Fraction(1), text)


def _unit(spelled: str) -> _Unit | None:
    above, _, below = spelled.partition("/")
    if not below or above not in _UNITS:
        return _UNITS.get(above)
    top, bottom = _UNITS[above], _UNITS.get(below, _Unit(PLAIN, below))
    kind = {"volume": "conc", "mass": "dose", "time": "rate"}.get(bottom.kind, PLAIN)
    base = f"{top.base}/{bottom.base}"
    return _Unit(kind, "M" if base == "mol/L" else base, top.size / bottom.size)


def _leading_unit(text: str, last: bool) -> tuple[str, str]:
    """The unit that the text after a number starts with, if any, and the rest."""
    match = _UNIT.match(text)
    if not match or not _unit(match[2]):
        return "", text
    rest = text[match.end() :]
    # In 'run03_T286' and 'run 3 T = 286' the T belongs to the next number.
    leads = not last and (rest.strip() in ("=", ":") or not rest)
    if leads and (match[1] or len(match[2]) == 1):
        return "", text
    return match[2], rest


@lru_cache(1024)
def _roles(texts: tuple[str, ...]) -> list[tuple[tuple[str, int], _Role]]:
    """For each number between these texts: which numbers of other labels it goes with, and its
    role. They go together by a stated name, or else by their kind of unit, and then in order."""
    roles, before = [], texts[0]
    seen: Counter[str] = Counter()
    for place, after in enumerate(texts[1:], 2):
        spelled, rest = _leading_unit(after, place == len(texts))
        stem, stated = "", False
        if match := _STEM.search(before[-80:]):
            stated = "=" in match[4]
            if not stated and after.lstrip().startswith(("(", "[")):
                spelled = ""  # In 'Ch1 (V)' it is the column's.
            # The A of 'Cmpd A 5 uM' and the s of 's_5V' say what was measured, not at what.
            apart = match[4] and not stated and (match[1] or match[4] != " ")
            stem = "" if apart and spelled and len(match[2]) == 1 else match[2]
            spelled = spelled or (match[3] if match[3] and _unit(match[3]) else "")
        unit = _unit(spelled)
        key = f"{stem} =" if stated else f"in {unit.base}" if unit else ""
        roles.append(((key, seen[key]), _Role(stem, stated, spelled)))
        seen[key] += 1
        before = rest
    return roles


def _values(numbers: Sequence[str]) -> Floats:
    """'1,000' is a thousand, unless another number shows that commas are decimal."""
    decimal = any("," in one and not _THOUSANDS.fullmatch(one) for one in numbers)
    plain = (one if decimal and one.count(",") < 2 else one.replace(",", "") for one in numbers)
    return np.array([float(one.translate(_DECIMAL)) for one in plain])


def _attribute(found: dict[int, tuple[str, _Role]], count: int) -> Attribute | None:
    numbers = _values([number for number, _ in found.values()])
    roles = [role for _, role in found.values()]
    spellings = Counter(role.unit for role in roles if role.unit)
    units = {spelled: unit for spelled in spellings if (unit := _unit(spelled))}
    common = max(spellings, key=spellings.__getitem__, default="")
    if len({unit.base for unit in units.values()}) > 1:
        return None
    written = np.array([role.unit for role in roles])
    if len(units) > 1 and numbers[written == ""].any():
        return None
    for spelled, unit in units.items():
        ratio, rows = unit.size / units[common].size, written == spelled
        numbers[rows] = numbers[rows] * float(ratio.numerator) / float(ratio.denominator)
    values = np.full(count, np.nan)
    values[list(found)] = np.where(np.isfinite(numbers), numbers, np.nan)
    name = _name(set(roles), units[common].kind if common else "")
    return Attribute(name, values, common) if name and (values != values[0]).any() else None


def _name(roles: set[_Role], kind: str) -> str:
    """Empty for the wells of a plate, whose numbers are no quantity."""
    stems = {role.stem for role in roles}
    if len(stems) > 1:
        wells = not kind and all(re.fullmatch("[A-Pa-p]", stem) for stem in stems)
        return "" if wells else kind or PLAIN
    (stem,) = stems
    # The k of 'k3' would capture a parameter of the user's equation.
    telling = kind or len(stem) > 2 or stem == "pH" or any(role.stated for role in roles)
    return stem if stem and telling else kind or PLAIN
