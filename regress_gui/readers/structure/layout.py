"""The names and units above the data, and the first line of the table."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from regress_gui import limits
from regress_gui.errors import counted
from regress_gui.readers.cells.grammar import VALUES, decimal_mark, is_comment, pattern
from regress_gui.readers.cells.units import is_unit
from regress_gui.readers.options import ReadOptions, Unreadable
from regress_gui.readers.structure.extent import Extent, Form, Row
from regress_gui.readers.structure.replicates import counted_spans

HEADING_ROWS = 4


@dataclass(frozen=True)
class Layout:
    form: Form
    header_line: int
    first_line: int
    names: tuple[str, ...]
    """One for each column; empty where it has none."""
    units: tuple[str, ...]
    decimal: str | None
    """The mark that the first rows use, if they show it."""
    notes: tuple[str, ...]
    apart: frozenset[int] = frozenset()
    """The places of columns that the line above the names tells apart from the one before."""

    @property
    def width(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class Head:
    """The first rows of a file or sheet."""

    rows: Sequence[Row]
    extent: Extent
    heading: Callable[[int], Row]
    """The cells of a row when it is read as names, which may hold spaces or be in a comment."""

    def is_comment(self, row: int) -> bool:
        return bool(self.rows[row]) and is_comment(self.rows[row][0]) and not self.is_plain(row)

    def is_plain(self, row: int) -> bool:
        return self.extent.verdicts[row] != "blank"

    def could_be_names(self, row: int) -> bool:
        letters = pattern(self.heading(row)).rstrip("-")
        width = len(self.extent.form.pattern)
        if "t" not in letters and "u" not in letters:
            return False
        if self.is_comment(row) and len(letters) != width and "-" not in letters:
            return False
        return len(letters) >= min(width, 2)


def given_start(options: ReadOptions) -> int | None:
    """The index of the row from which the settings say to look for data."""
    return options.first_line - 1 if options.first_line else None


def lay_out(head: Head, options: ReadOptions) -> Layout:
    start = head.extent.start
    if options.header_line is None:
        start, stack = _find_heading(head, movable=options.first_line is None)
    elif options.header_line == 0:
        stack = []
    else:
        start, stack = _given_heading(head, options.header_line - 1, options.first_line)
    if found := _over_sub_headings(head, start, options):
        start, stack, (line, names, units) = found
    if not stack and start >= len(head.rows) and options.first_line is None:
        raise Unreadable("no rows of numbers were found")
    under_names = stack and options.first_line is None and stack[-1] + 1 == start < len(head.rows)
    if under_names and {*head.rows[start], ""} == {"-", ""} and len(stack) == 1:
        start += 1  # A row of units, in which no column has one.
    if not found:
        line, names, units = _read_heading(head, stack)
    data = [head.rows[row] for row in head.extent.data if row >= start]
    width, typical = _width(names, data)
    limits.check(width, limits.COLUMNS, "columns")
    if not width:
        raise Unreadable("no rows of numbers were found")

    notes = []
    if names and len(names) < typical:
        notes.append(
            f"The header has {counted(_length(names), 'name')} for {typical} columns; "
            "they were given from the left."
        )
    if options.header_line is None and "n" in pattern(names):
        notes.append(f"Line {line} holds numbers, but was taken as the column names.")
    above = [row for row in range(min([start, *stack])) if head.extent.verdicts[row] == "full"]
    above = [
        row for row in above if pattern(head.rows[row]).rstrip("-") == head.extent.form.pattern
    ]
    if above and options.first_line is None and len(head.extent.form.places) > 1:
        notes.append(
            f"{counted(len(above), 'line')} of numbers above the table, from line "
            f"{above[0] + 1}, {'was' if len(above) == 1 else 'were'} not read."
        )
    numeric = [place for place, kind in enumerate(head.extent.form.pattern) if kind in "nu"]
    sample = (row[place] for row in data[:100] for place in numeric[:50] if place < len(row))
    return Layout(
        Form(head.extent.form.pattern[:width]),
        line,
        start + 1,
        (*names, *[""] * width)[:width],
        (*units, *[""] * width)[:width],
        options.decimal or decimal_mark(sample),
        tuple(notes),
        _told_apart(head.rows[line - 2]) if line > 1 else frozenset(),
    )


def _told_apart(cells: Row) -> frozenset[int]:
    pairs = enumerate(pairwise(cells), 1)
    return frozenset(place for place, (left, cell) in pairs if left and cell and cell != left)


def _over_sub_headings(
    head: Head, start: int, options: ReadOptions
) -> tuple[int, list[int], tuple[int, Row, Row]] | None:
    """If headings stand over 1, 2, 3: the first row of data, the rows over it, and what
    `_read_heading` would give, with each heading as the name of all its columns."""
    last = min(start if options.first_line is None else start - 1, len(head.rows) - 2)
    given = options.header_line
    for lower in range(last, max(last - HEADING_ROWS, 0), -1):
        if given not in (None, lower):
            continue
        above, below = head.heading(lower - 1), head.heading(lower)
        if spans := counted_spans(above, below, head.extent.form.places):
            joined = zip_longest(_joined(above, below, head.extent.form), above, fillvalue="")
            names = [name or group for name, group in joined]
            for span in spans:
                names[span.start : span.stop] = [above[span.start]] * len(span)
            stack, units = [lower - 1, lower], head.heading(lower + 1)
            if has_units := _are_units(units) and lower + 2 != options.first_line:
                stack.append(lower + 1)
            heading = lower, names, _bare(units) if has_units else ()
            return max(start, stack[-1] + 1), stack, heading
    return None


def _find_heading(head: Head, movable: bool) -> tuple[int, list[int]]:
    """The first row of data, and the rows of names and units over it, top first."""
    start, verdicts, form = head.extent.start, head.extent.verdicts, head.extent.form
    filled = [row for row in range(min(start, len(head.rows))) if any(head.rows[row])]
    plain = [row for row in filled if head.is_plain(row)]
    if not form.places:  # Names alone, as an export of no rows leaves.
        return (plain[0] + 1, plain) if len(plain) == 1 else (start, [])

    while not movable and plain and verdicts[plain[-1]] in ("full", "part"):
        plain.pop()

    # Rows with a word or nothing in place of values are data if names stand over them.
    doubtful = 0
    while movable and doubtful < len(plain) and verdicts[plain[~doubtful]] in ("labelled", "empty"):
        doubtful += 1
    labelled = sum(verdicts[row] == "labelled" for row in plain[len(plain) - doubtful :])
    if 0 < doubtful < len(plain) and labelled <= 3:
        over = plain[~doubtful]
        if verdicts[over] == "heading" and plain[-doubtful] == over + 1:
            start, plain = over + 1, plain[:-doubtful]
    while movable and plain and set(pattern(head.rows[plain[-1]])) <= {"m", "-"}:
        start = plain.pop()

    if movable and _is_stray(head, plain):
        start = plain.pop()

    for lowest in (*plain[-1:], *[row for row in filled if row < start][-1:]):
        setting = verdicts[lowest] == "labelled" and lowest and verdicts[lowest - 1] == "labelled"
        if head.could_be_names(lowest) and not setting:
            return start, _stack(head, lowest)
    if movable and _is_axis(head, start):
        return start + 1, [start]
    return start, []


def _is_stray(head: Head, above: list[int]) -> bool:
    """Whether the lowest row is a label with a word for its one value, right under the names."""
    form = head.extent.form
    if len(above) < 2 or len(form.places) != 1 or "t" not in form.pattern:
        return False
    upper, lowest = above[-2:]
    if lowest != upper + 1 or upper - 1 in above or not head.could_be_names(upper):
        return False
    cells = head.rows[lowest]
    return len(cells) >= len(form.pattern) and not is_unit(cells[form.places[0]])


def _stack(head: Head, lowest: int) -> list[int]:
    stack = [lowest]
    for row in range(lowest - 1, max(lowest - HEADING_ROWS, -1), -1):
        if not head.could_be_names(row) or head.is_comment(row) != head.is_comment(lowest):
            break
        stack.insert(0, row)
    return stack


def _is_axis(head: Head, start: int) -> bool:
    """Whether the first row is numbers that name the columns, such as wavelengths or years."""
    data, form = [head.rows[row] for row in head.extent.data], head.extent.form.pattern
    if len(data) < 3 or head.extent.data[0] != start:
        return False
    if form[0] in VALUES:
        return not data[0][0] and all(row[0] for row in data[1:])

    def in_even_steps(row: Row) -> bool:
        numbers = [int(cell) for cell in row[1:] if re.fullmatch(r"\d{1,9}", cell)]
        steps = {after - before for before, after in pairwise(numbers)}
        return len(numbers) >= max(len(form) - 1, 3) and len(steps) == 1 and steps != {0}

    return in_even_steps(data[0]) and not any(map(in_even_steps, data[1:]))


def _given_heading(head: Head, row: int, first_line: int | None) -> tuple[int, list[int]]:
    if row >= len(head.rows):
        raise Unreadable(f"there is no line {row + 1:,} to take the names from")
    after = row + 1
    has_units = (
        after < len(head.rows) and after + 1 != first_line and _are_units(head.heading(after))
    )
    stack = [row, after] if has_units else [row]
    return first_line - 1 if first_line else stack[-1] + 1, stack


def _read_heading(head: Head, stack: list[int]) -> tuple[int, Row, Row]:
    """The line of the names, the names and the units."""
    if not stack:
        return 0, (), ()
    rows = [head.heading(row) for row in stack]
    units: Row = ()
    for place in range(1, len(rows)):
        if _are_units(rows[place]) and 2 * _length(rows[place - 1]) > _length(rows[place]):
            units = _bare(rows[place])
            rows = rows[:place]
            break
    names = rows[-1]
    if len(rows) > 1:
        names = _joined(rows[-2], names, head.extent.form)
    return stack[len(rows) - 1] + 1, names, units


def _bare(units: Row) -> Row:
    return [re.sub(r"^[(\[](.*)[)\]]$|^-$", r"\1", unit) for unit in units]


def _are_units(cells: Row) -> bool:
    filled = [cell for cell in cells if cell not in ("", "-")]
    mixed = len({cell[0] in "([" for cell in filled}) > 1
    if mixed or any(cell.lower() in ("x", "y", "time") or cell == "t" for cell in filled):
        return False
    return (
        bool(filled) and 3 * sum(map(is_unit, filled)) >= len(filled) and "n" not in pattern(cells)
    )


def _joined(upper: Row, names: Row, form: Form) -> Row:
    """With the row above, if that tells repeated names apart or supplies missing ones."""
    pairs = list(zip_longest(upper, names, fillvalue=""))
    filled = [name for name in names if name]
    if len(set(filled)) < len(filled) and sum(map(bool, upper)) > 1:
        groups = [group for group, _ in pairs]
        for place in range(1, len(groups)):
            groups[place] = groups[place] or groups[place - 1]
        return [
            name and f"{group} {name}".strip()
            for group, (_, name) in zip(groups, pairs, strict=True)
        ]
    if any(group and not name for group, name in pairs[: len(form.pattern)]):
        return [" ".join(pair).strip() for pair in pairs]
    return names


def _length(cells: Row) -> int:
    return len(pattern(cells).rstrip("-"))


def _width(names: Row, data: Sequence[Row]) -> tuple[int, int]:
    """The number of columns, and the number that a typical row fills.

    Numbers past the end of a typical row do not widen the table: they may be the halves of
    numbers with decimal commas. Words do: they are remarks, or settings beside the data.
    """
    patterns = [pattern(row).rstrip("-") for row in data]
    lengths = Counter(map(len, patterns))
    typical = max(lengths, key=lambda length: (lengths[length], length), default=0)
    if patterns and len(patterns[0]) == _length(names):
        typical = len(patterns[0])
    width = max(_length(names), typical, *map(len, patterns[:1]))
    remarked = (len(letters) for letters in patterns if letters[width : width + 1] in "-tm")
    return max([width, *remarked]), typical
