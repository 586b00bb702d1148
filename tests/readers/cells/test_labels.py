"""Labels that look like numbers stay apart, and numbers stay numbers, from every kind of source."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from numpy.testing import assert_allclose

from regress_gui import fit
from tests.readers.test_arrays import exported

ID = 1234567890123456789
LABELS = {
    "ids that would merge": ("g", [str(ID + k) for k in range(3)] * 4),
    "ids that would change": ("g", [str(ID * k + 1) for k in (3, 1, 2)] * 4),
    "one row for each id": ("g", [str(ID + k) for k in range(12)]),
    "short ids among long": ("g", ["7", str(ID), str(ID + 1)] * 4),
    "repeated versions": ("g", ["1.1", "1.10", "1.2"] * 4),
    "sections": ("g", [f"1.{k}" for k in range(1, 13)]),
    "named as labels": ("SampleID", ["1.1", "1.10", "2.5", "2.5"]),
    "leading zeros": ("g", ["01", "1", "2"] * 4),
}
NUMBERS = {
    "measurements": ("g", ["1.1", "1.10", "1.25", "2.3", "2.9", "3.4"]),
    "tenths": ("g", ["1.1", "1.10", "1.2", "1.2", "1.3", "1.3"]),
    "replicates": ("g", ["1.1", "1.10", "1.05", "2.0"] * 2),
    "with a unit": ("g (mg)", ["1.1", "1.10", "2.2"] * 2),
    "a mass": ("sample mass", ["1.1", "1.10", "2.2"]),
    "whole numbers in two forms": ("batch", ["1", "1.0", "2", "2.0"] * 2),
    "nanoseconds": ("g", [str(1709283600123456789 + k * 1000003) for k in range(6)]),
    "named as times": ("time_ns", [str(1709283600123456789 + k // 2 * 10**9) for k in range(6)]),
    "round counts": ("g", [f"{k}00000000000000000" for k in (3, 1, 2)]),
    "powers": ("g", [str(3**k) for k in range(33, 39)][::-1]),
}


def typed(cells):
    """As integers where a program would hold them so."""
    return [int(c) for c in cells] if all(c.isdigit() and c[0] != "0" for c in cells) else cells


def as_csv(path, columns):
    pl.DataFrame(columns).write_csv(path)
    return path


def as_parquet(path, columns):
    name, cells = next(iter(columns.items()))
    pl.DataFrame({**columns, name: typed(cells)}).write_parquet(path)
    return path


def as_workbook(path, columns):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        for place, (name, cells) in enumerate(columns.items()):
            page.write_column(0, place, [name, *cells])
    return path


def in_memory(frame):
    def make(_, columns):
        name, cells = next(iter(columns.items()))
        return frame({**columns, name: typed(cells)})

    return make


SOURCES = {
    "text": as_csv,
    "Parquet": as_parquet,
    "workbook": as_workbook,
    "lists": in_memory(dict),
    "pandas": in_memory(pd.DataFrame),
    "polars": in_memory(pl.DataFrame),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("case", LABELS)
def test_labels_stay_apart_as_levels_in_filters_and_in_exports(tmp_path, source, case):
    name, cells = LABELS[case]
    y = [float(sorted(set(cells)).index(cell)) for cell in cells]
    data = SOURCES[source](tmp_path / "data", {name: cells, "x": range(len(y)), "y": y})
    result = fit(data, x="x", y="y", basis=f"levels({name})")
    assert_allclose(result.fitted, y, atol=1e-12)
    assert exported(result, tmp_path)[name] == cells
    chosen = fit(data, x="x", y="y", basis="1", where=f'{name} == "{cells[1]}"')
    assert chosen.n == cells.count(cells[1])


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("case", NUMBERS)
def test_measurements_stay_numbers(tmp_path, source, case):
    name, cells = NUMBERS[case]
    data = SOURCES[source](tmp_path / "data", {name: cells, "y": range(len(cells))})
    assert fit(data, x=1, y=2).table[name].loaded.tolist() == list(map(float, cells))


@pytest.mark.parametrize("labels", [("1.1", "1.10"), (str(ID), str(ID + 1))])
@pytest.mark.parametrize("irregular", ["", "# a remark\n"])
def test_groups_that_meet_far_down_a_long_file_stay_apart(tmp_path, labels, irregular):
    lines = [f"{g},{x},{k * x}\n" for k, g in enumerate(labels, 1) for x in range(5_000)]
    (path := tmp_path / "a.csv").write_text("".join(["g,x,y\n", *lines, irregular]))
    groups = fit(path, x="x", y="y", group="g").analysis("groups")
    assert tuple(dict.fromkeys(groups["group"])) == labels
    assert fit(path, x="x", y="y", where=f'g == "{labels[1]}"').n == 5_000


@pytest.mark.parametrize("column", [list, pl.Series, lambda ids: pd.Series(ids, dtype="Int64")])
def test_ids_keep_their_digits_beside_a_missing_one(tmp_path, column):
    result = fit({"g": column([ID, None, ID + 1]), "x": [1, 2, 3], "y": np.ones(3)})
    assert exported(result, tmp_path)["g"] == [str(ID), "", str(ID + 1)]


def test_labels_with_a_decimal_comma_stay_apart(tmp_path):
    (path := tmp_path / "a.csv").write_text("g;x;y\n1,1;1,5;2\n1,10;2,5;3\n1,1;3,5;4\n1,10;4,5;6\n")
    assert fit(path, where='g == "1,10"').n == 2


@pytest.mark.parametrize("case", LABELS)
def test_one_label_is_predicted_and_filtered_for_without_quotes(case):
    name, cells = LABELS[case]
    y = [float(sorted(set(cells)).index(cell)) for cell in cells]
    data = {name: typed(cells), "x": range(len(y)), "y": y}
    result = fit(data, x="x", y="y", basis=f"levels({name})")
    assert_allclose(result.predict({name: typed(cells)[1:2]}), y[1], atol=1e-12)
    chosen = fit(data, x="x", y="y", basis="1", where=f"{name} == {cells[1]}")
    assert chosen.n == cells.count(cells[1])


def test_groups_of_sixteen_digits_stay_apart():
    ids = [1234567890123450 + k for k in (1, 2)]
    result = fit({"g": ids * 3, "x": range(6), "y": [1, 2, 4, 3, 5, 9]}, group="g")
    assert list(result.analysis("groups")["group"])[:2] == list(map(str, ids))
