"""Time and memory of opening files, against the bare library call in the same run."""

import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import xlsxwriter
from python_calamine import CalamineWorkbook

from regress_gui.readers.sources import read_file
from tests.benchmarks.timing import race

ROWS = 1_000_000
MEMORY = """
import re, sys, pathlib, polars
from regress_gui.readers.sources import read_file
def megabytes(name):
    return int(re.search(name + r":\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1000
before = megabytes("VmRSS")
reading = read_file(pathlib.Path(sys.argv[1]))
print(megabytes("VmHWM") - before, megabytes("VmRSS") - before)
"""


def points(rows):
    generator = np.random.default_rng(0)
    return pl.DataFrame({"x": generator.random(rows), "y": generator.normal(size=rows)})


def write_workbook(path, frame):
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(row, 0, cells)


def read_workbook(path):
    book = CalamineWorkbook.from_path(path)
    return book.get_sheet_by_name(book.sheet_names[0], load_merged_cells=False).to_python()


def compare(what, path, peer):
    ours, theirs = race(lambda: read_file(path), lambda: peer(path), rounds=5)
    print(f"| {what} | {ours * 1e3:.0f} ms | {theirs * 1e3:.0f} ms | {ours / theirs:.2f} |")


def main(folder):
    frame = points(ROWS)
    start = datetime(2024, 1, 1)
    moments = pl.datetime_range(start, start + timedelta(seconds=ROWS - 1), "1s", eager=True)
    stamped = frame.with_columns(x=moments)
    gappy = frame.with_columns(y=pl.when(pl.col("x") > 0.01).then("y"))
    european = {"separator": ";", "decimal_comma": True}
    dates = {"try_parse_dates": True}
    cases = [
        ("CSV", frame, {}, {}),
        ("decimal commas", frame, european, european),
        ("spaces", frame, {"separator": " "}, {"separator": " "}),
        ("timestamps", stamped, {"datetime_format": "%F %T"}, dates),
        ("1% NA", gappy, {"null_value": "NA"}, {"null_values": "NA"}),
    ]
    print("| file | Regress | bare library | ratio |\n|---|---|---|---|")
    path = folder / "table.csv"
    for what, table, written, read in cases:
        table.write_csv(path, **written)
        compare(f"{what}, 1e6 rows", path, lambda path, read=read: pl.read_csv(path, **read))
    write_workbook(folder / "table.xlsx", frame.head(ROWS // 10))
    compare("xlsx, 1e5 rows", folder / "table.xlsx", read_workbook)

    print("\n| CSV rows | time | values | peak memory | memory after |\n|---|---|---|---|---|")
    for rows in (ROWS, 10 * ROWS):
        points(rows).write_csv(path)
        (seconds,) = race(lambda: read_file(path), rounds=3)
        output = subprocess.check_output([sys.executable, "-c", MEMORY, path])
        peak, after = map(float, output.split())
        sizes = " | ".join(f"{size:.0f} MB" for size in (rows * 16e-6, peak, after))
        print(f"| {rows:,} | {seconds * 1e3:.0f} ms | {sizes} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
