"""Where the table starts among the first rows of a file, judged by the rows' patterns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from regress_gui.readers.cells.grammar import VALUES

Row = Sequence[str]


@dataclass(frozen=True)
class Form:
    """The pattern of a typical row of data."""

    pattern: str

    @classmethod
    def commonest(cls, patterns: Sequence[str]) -> Form:
        """Rows of several values count for more than 'name, value' rows, as a preamble has."""
        counts: Counter[str] = Counter()
        for pattern, count in Counter(patterns).items():
            if _values(pattern):
                counts[pattern.rstrip("-").replace("m", "n")] += count

        def weight(pattern: str) -> tuple[float, int]:
            values = _values(pattern)
            share = values / len(pattern.replace("-", ""))
            return (counts[pattern] - 0.9) * min(values, 2) ** 2 * share, values

        return cls(max(counts, key=weight, default=""))

    @cached_property
    def places(self) -> list[int]:
        """The columns that hold values. The first is the key: usually x."""
        return [place for place, letter in enumerate(self.pattern) if letter in VALUES]

    def judge(self, pattern: str) -> str:
        """'full' or 'part' of a data row, 'labelled' values, 'empty', a 'heading' or 'text'."""
        if not pattern.strip("-"):
            return "blank"
        padded = pattern.ljust(len(self.pattern), "-")
        pairs = [(self.pattern[place], padded[place]) for place in self.places]
        values = sum(found == wanted or wanted + found == "un" for wanted, found in pairs)
        words = [
            found not in (wanted, "-", "m") and wanted + found != "un" for wanted, found in pairs
        ]
        if not any(words):
            return "full" if 2 * values > len(pairs) else "part" if values else "empty"
        if not values:
            return "heading" if all(words) else "text"
        if words[0]:
            return "labelled"
        fits = len(pattern.rstrip("-")) <= len(self.pattern)
        return "part" if fits or values > pattern.count("t") else "text"


@dataclass(frozen=True)
class Extent:
    form: Form
    start: int
    """The index of the first row that is certainly data."""
    verdicts: Sequence[str]
    """What `form` makes of each row."""

    @property
    def data(self) -> list[int]:
        rows = range(self.start, len(self.verdicts))
        return [row for row in rows if self.verdicts[row] in ("full", "part")]


def find_extent(rows: Sequence[Row], patterns: Sequence[str], start: int | None = None) -> Extent:
    """The longest run of like rows, with the earlier runs that are sections of the same table."""
    form = Form.commonest(patterns[start:])
    verdicts = list(map(cache(form.judge), patterns))
    if start is not None:
        return Extent(form, start, verdicts)
    runs = _runs(verdicts)
    if not runs:
        first = verdicts.index("part") if "part" in verdicts else len(rows)
        return Extent(form, first, verdicts)
    chosen = max(range(len(runs)), key=lambda run: (len(runs[run]), run))
    while chosen and _continues(rows, verdicts, runs[chosen - 1], runs[chosen][0]):
        chosen -= 1
    return Extent(form, runs[chosen][0], verdicts)


def _values(pattern: str) -> int:
    return sum(map(pattern.count, VALUES))


def _runs(verdicts: Sequence[str]) -> list[list[int]]:
    """The data rows between one line of text and the next."""
    runs: list[list[int]] = [[]]
    for row, verdict in enumerate(verdicts):
        if verdict in ("full", "part"):
            runs[-1].append(row)
        elif verdict in ("heading", "text") and runs[-1]:
            runs.append([])
    return [run for run in runs if any(verdicts[row] == "full" for row in run)]


def _continues(
    rows: Sequence[Row], verdicts: Sequence[str], earlier: list[int], later: int
) -> bool:
    gap = range(earlier[-1] + 1, later)
    above = range(max(earlier[0] - 4, 0), earlier[0])

    def names(span: range) -> set[tuple[int, str]]:
        return {cell for row in span if verdicts[row] == "heading" for cell in enumerate(rows[row])}

    if any(name for _, name in names(above) & names(gap)):
        return True
    if names(gap):
        return len(gap) == 1 and (len(earlier) > 1 or len(rows[later]) == 1)
    return len(earlier) >= 5 or sum(verdicts[row] != "blank" for row in gap) <= 2
