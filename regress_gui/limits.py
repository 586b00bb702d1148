"""How much the program accepts. Input past these is refused before memory is spent on it."""

from __future__ import annotations

from regress_gui.errors import InputError

ROWS = 50_000_000
COLUMNS = 20_000
CELLS = 250_000_000
PROJECT_CELLS = 10 * CELLS
"""Of all the data sets in a project file."""
TERMS = 1_000
CURVES = 200_000
ROWS_TIMES_TERMS = 2_000_000_000
FORMULA_CHARACTERS = 50_000
FORMULA_DEPTH = 100
ZIP_EXPANDED_BYTES = 4_000_000_000


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"That is {count:,} {what}; the limit is {limit:,}.")


def check_table(rows: int, columns: int) -> None:
    check(rows, ROWS, "rows")
    check(columns, COLUMNS, "columns")
    check(rows * columns, CELLS, "cells")
