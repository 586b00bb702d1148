"""How the lines of a text file divide into cells: at a separator, or at fixed positions."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from regress_gui.readers.cells.grammar import LONGEST_VALUE, NUMBER, is_comment, letter, shape
from regress_gui.readers.options import ReadOptions
from regress_gui.readers.structure.extent import Extent, Row, find_extent
from regress_gui.readers.structure.layout import Head, given_start

SEPARATORS = {"\t": 1.0, ";": 1.0, "|": 1.0, ",": 0.9, " ": 0.8}
"""With the trust in each: commas and spaces also occur inside cells."""
_NAME = r'"[^"]*"|\S+(?: [(\[][^)\]]{0,40}[)\]])?'


@dataclass(frozen=True)
class Dialect:
    separator: str = " "
    breaks: tuple[int, ...] = ()

    @property
    def spans(self) -> list[tuple[int, int | None]]:
        return list(zip(self.breaks, (*self.breaks[1:], None), strict=True))

    def split(self, line: str) -> list[str]:
        if self.breaks:
            return [line[start:end].strip() for start, end in self.spans]
        if self.separator == " ":
            line = " ".join(line.split())
        if '"' in line and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        else:
            cells = line.split(self.separator)
        return [cell.strip() for cell in cells]


@dataclass(frozen=True)
class Trial:
    """What a dialect makes of the first lines."""

    dialect: Dialect
    lines: Sequence[str]
    patterns: Sequence[str]
    rows: Sequence[Row]
    extent: Extent

    @classmethod
    def of(cls, dialect: Dialect, lines: Sequence[str], options: ReadOptions) -> Trial:
        @cache
        def letters(line: str) -> str:
            cells = dialect.split(line)
            found = "".join(map(letter, cells))
            label = re.fullmatch(r"#[^\s\d.-]*\d+", cells[0]) and "n" in found  # Sample #1.
            label = label or (
                line.startswith(("#,", "#;")) and "t" in found[1:]
            )  # A column's name.
            ruled = re.fullmatch(r"[-=_+|:\s]*[-=_]{3}[-=_+|:\s]*", line[:400])
            return "" if ruled or (is_comment(line) and not label) else found

        patterns = list(map(letters, shape("\n".join(lines)).split("\n")))[: len(lines)]
        skipped = min(options.header_line or 0, len(lines))
        patterns[:skipped] = [""] * skipped
        rows = list(map(dialect.split, lines))
        return cls(
            dialect, lines, patterns, rows, find_extent(rows, patterns, given_start(options))
        )

    @property
    def score(self) -> float:
        """The rows of data found, weighted by the trust in the separator."""
        form, data = self.extent.form.pattern, self.extent.data
        if not data:
            return (
                1e-9
                * max(map(len, self.patterns), default=0)
                * SEPARATORS[self.dialect.separator] ** 20
            )
        trust = SEPARATORS[self.dialect.separator]
        divided = sum(len(self.rows[row]) > 1 for row in data)
        if (
            2 * divided < len(data)
            or "g" in form
            or (self.dialect.separator == " " and len(form) == 1)
        ):
            trust = 0.5
        elif self.dialect.separator == " " and set(form) == {"n"}:
            trust = 0.9999  # Wins over tabs only where they are mixed with spaces.
        return trust * sum("g" not in self.patterns[row] or "g" in form for row in data)

    @property
    def head(self) -> Head:
        return Head(self.rows, self.extent, cache(self._heading))

    def _heading(self, row: int) -> Row:
        line, width = self.lines[row], len(self.extent.form.pattern)
        cells = self.rows[row]
        if self.dialect.separator != " ":
            if is_comment(line) and (cells[0] != "#" or (line[:2] == "#\t" and len(cells) > width)):
                return self.dialect.split(line.lstrip("#%!/ ").removeprefix("\t"))
            return cells
        # A comment sign, or a label such as "Data:", names no column.
        line = re.sub(r"^\s*(?:[#%!;/]+|\w+:(?=\s))", lambda sign: " " * len(sign[0]), line)
        words = [word.strip('"') for word in re.findall(_NAME, line)]
        phrases = list(re.finditer(r"\S+(?: \S+)*", line.expandtabs()))
        clock = self.extent.form.pattern.find("dd") + 1
        for names in ([phrase[0].strip('"') for phrase in phrases], words):
            if clock and len(names) == width - 1:  # One name over a date and its time.
                return [*names[:clock], "", *names[clock:]]
            if len(names) == width and (names is words or not self.dialect.breaks):
                return names
        if not width:
            return words
        if self.dialect.breaks and all(cells) and " " not in line.strip():
            return cells
        aligned = self._aligned(phrases) if len(phrases) > 1 else ()
        return aligned or (
            words if width / 2 < len(words) < width and not is_comment(self.lines[row]) else ()
        )

    def _aligned(self, phrases: Sequence[re.Match[str]]) -> Row:
        """Each phrase as the name of the first column that it stands well over."""
        spans = _spans([self.lines[row] for row in self.extent.data])
        if self.dialect.breaks:
            ends = pairwise((*self.dialect.breaks, max(map(len, self.lines))))
            spans = [next((s for s in spans if a <= s[0] < b), (a, b)) for a, b in ends]
        elif len(spans) != len(self.extent.form.pattern):
            return ()
        names = [""] * len(spans)
        for phrase in phrases:
            shared = [min(end, phrase.end()) - max(start, phrase.start()) for start, end in spans]
            enough = min(max(shared) // 2 + 1, max(shared))
            place = next(place for place, length in enumerate(shared) if length >= enough)
            if names[place]:
                return ()
            names[place] = phrase[0]
        return names


def choose_dialect(lines: Sequence[str], options: ReadOptions) -> Trial:
    if options.breaks:
        return Trial.of(Dialect(breaks=tuple(sorted({0, *options.breaks}))), lines, options)
    if options.separator:
        return Trial.of(Dialect(options.separator), lines, options)
    text = "".join(lines)
    present = [mark for mark in SEPARATORS if mark in text] or [" "]
    trials = {mark: Trial.of(Dialect(mark), lines, options) for mark in present}
    best = max(trials.values(), key=lambda trial: trial.score)
    stamps = best.dialect.separator == " " and best.extent.form.pattern == "dd" and "\t" not in text
    if stamps or (best.dialect.separator == "," and _is_one_column(best)):
        return Trial.of(Dialect("\t"), lines, options)
    if best.dialect.separator == " " and (breaks := _breaks(best)):
        return Trial.of(Dialect(breaks=breaks), lines, options)
    return best


def _is_one_column(commas: Trial) -> bool:
    """Whether the commas are inside the numbers of a single column."""
    data = commas.extent.data
    if not data or any(
        not re.fullmatch(NUMBER, commas.lines[row].strip()[:LONGEST_VALUE]) for row in data
    ):
        return False
    above = [row for row in range(data[0]) if commas.patterns[row]][-1:]
    if above and len(commas.rows[above[0]]) > 1:
        return False
    named = above == [data[0] - 1] and commas.patterns[above[0]] == "t"
    return named or any(len(commas.rows[row]) == 1 for row in data)


def _breaks(spaces: Trial) -> tuple[int, ...]:
    """Fixed positions, if rows differ in their number of words but stand in columns."""
    form, data, patterns = spaces.extent.form, spaces.extent.data, spaces.patterns
    if not data:
        return ()

    def is_numeric(row: int) -> bool:
        letters = patterns[row]
        return letters[:1] == form.pattern[0] and 4 * letters.count("n") >= len(form.places)

    # With empty cells among the words, rows of the same table do not look alike.
    top = bottom = data[0]
    while top and is_numeric(top - 1):
        top -= 1
    while bottom + 1 < len(patterns) and (bottom < data[-1] or is_numeric(bottom + 1)):
        bottom += 1
    rows = sorted({*data, *filter(is_numeric, range(top, bottom + 1))})
    counts = {len(spaces.rows[row]) for row in rows}
    lines = [spaces.lines[row] for row in rows]
    if len(counts) < 2 or any("\t" in line or '"' in line for line in lines):
        return ()
    spans = _spans(lines)
    # Each break is where the column before it ends, which leaves numbers room to grow leftward.
    breaks = (0, *(end for _, end in spans[:-1]))
    cells = (cell for line in lines for cell in Dialect(breaks=breaks).split(line))
    glued = any(re.match(r"[-+.\d]+\s+[-+.\d]", cell) for cell in cells)
    return breaks if len(spans) > 1 and not glued else ()


def _spans(lines: Sequence[str]) -> list[tuple[int, int]]:
    """The stretches of positions that some line writes in. Asterisks overflow, so do not count."""
    used = np.zeros(max(map(len, lines), default=0) + 2, bool)
    for line in lines:
        for word in re.finditer(r"[^\s*]+", line):
            used[word.start() + 1 : word.end() + 1] = True
    edges = np.flatnonzero(np.diff(used)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
