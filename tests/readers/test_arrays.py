"""Frames and mappings from Python."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from regress_gui import InputError, fit, save
from regress_gui.readers.arrays import table_from
from regress_gui.table.clock import parse_time, time_text
from tests.export.tables.test_spreadsheets import cells_under, pages

X = pd.Series([1.0, 2, 3, 4, 5], index=list("abcde"))
Y = pd.Series([2.1, 3.9, 6.2, 7.8, 10.1], index=list("abcde"))


def exported(result, folder):
    save(result, folder / "table.csv", "table")
    rows = csv.reader((folder / "table.csv").read_text("utf-8-sig").splitlines())
    return {name: cells for name, *cells in zip(*rows, strict=True)}


@pytest.mark.parametrize("seed", range(5))
def test_series_are_paired_by_their_labels(seed):
    x, y = X.sample(frac=1, random_state=seed), Y.sample(frac=1, random_state=seed + 9)
    result = fit({"x": x, "y": y})
    assert_allclose(result.coefficients, [0.05, 1.99])
    assert_allclose(result.fitted, 0.05 + 1.99 * x)


def test_series_are_paired_by_their_labels_in_a_prediction():
    result = fit({"x": X, "z": X**2, "y": X + 10 * X**2}, x="x", y="y", basis="x, z")
    assert_allclose(result.predict({"x": X, "z": (X**2)[::-1]}), X + 10 * X**2)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"x": X[1:], "y": Y[:-1]}, "different labels"),
        ({"x": X, "y": Y.reset_index(drop=True)}, "different labels"),
        ({"x": X.set_axis(list("aabbc")), "y": Y.set_axis(list("cbbaa"))}, "repeated labels"),
        ({"x": X, "y": Y[::-1], "w": np.ones(5)}, "w has no index"),
    ],
)
def test_series_that_cannot_be_paired_are_refused(data, cause):
    with pytest.raises(InputError, match=f"x and y .*{cause}"):
        fit(data)


def test_one_index_with_repeated_labels_pairs_by_position():
    assert fit({"x": X.set_axis([0] * 5), "y": Y.set_axis([0] * 5)}).q == pytest.approx(0.107)


@pytest.fixture
def dated():
    return pd.DataFrame(
        {
            "name": list("vwxyz"),
            "born": pd.to_datetime(["1950", "1960", "1970", "1980", "1990"]),
            "seen": pd.date_range("2024-01-01", periods=5, freq="2D"),
            "v": Y.to_numpy(),
            "spare": [7, 8, 9, 10, 11],
        }
    )


KINDS = {
    "pandas": lambda frame: frame,
    "text dates": lambda frame: frame.astype({"born": str, "seen": str}),
    "polars": lambda frame: pl.DataFrame(frame.to_dict("list")),
    "arrays": lambda frame: {name: frame[name].to_numpy(copy=True) for name in frame},
    "lists": lambda frame: frame.to_dict("list"),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options",
    [
        {"x": "seen"},
        {"x": "seen", "where": 'born > "1900-01-01"'},
        {"x": "seen", "show": "statistics"},
        {"x": "spare*day"},
    ],
)
def test_the_unit_of_time_is_that_of_the_same_table_in_a_file(dated, tmp_path, kind, options):
    dated.to_csv(tmp_path / "a.csv", index=False)
    result = fit(KINDS[kind](dated), y="v", **options)
    assert_allclose(result.coefficients, fit(tmp_path / "a.csv", y="v", **options).coefficients)
    assert str(result.table.clock) == "years since 1950-01-01"


@pytest.mark.parametrize("kind", KINDS)
def test_exports_hold_the_columns_that_the_fit_does_not_read(dated, tmp_path, kind):
    result = fit(KINDS[kind](dated), x="spare", y="v")
    table = exported(result, tmp_path)
    assert (table["name"], table["born"][1]) == (list("vwxyz"), "1960-01-01 00:00:00")
    save(result, tmp_path / "a.xlsx")
    assert cells_under(pages(tmp_path / "a.xlsx")["Data"], "name") == list("vwxyz")


@pytest.mark.parametrize("kind", ["pandas", "arrays", "lists"])
def test_those_columns_are_exported_as_they_were_at_the_fit(dated, tmp_path, kind):
    result = fit(data := KINDS[kind](dated), x="seen", y="v")
    if kind == "pandas":
        data.loc[0, "spare"] = 0
        del data["name"]
    else:
        data["spare"][0] = 0
    assert exported(result, tmp_path)["spare"] == ["7", "8", "9", "10", "11"]


def test_what_is_no_column_of_the_table_stops_neither_the_fit_nor_its_export(tmp_path):
    others = {"short": [1], "grid": np.eye(5), "file": "a.csv", "z": X[::-1]}
    others |= {"lazy": (k for k in X), "lone": np.array(1.0), "ragged": [[1], [2, 3]]}
    table = exported(fit({"x": X, "y": Y, **others}, x="x", y="y", where="x < 9"), tmp_path)
    assert (list(table)[:4], table["z"]) == (["x", "y", "z", "fitted"], table["x"])


def test_a_fit_converts_no_column_that_it_does_not_read(dated):
    class Cell:
        conversions = 0

        def __float__(self):
            Cell.conversions += 1
            return 1.0

    frame = pd.concat([dated] * 1_000, ignore_index=True)
    frame.insert(0, "costly", Cell())
    fit(frame, x="seen", y="v")
    assert Cell.conversions <= 100


STAMPS = pd.Timestamp("2024-03-01 10:00", tz="+01:00") + pd.to_timedelta(np.arange(5) * 150, "ns")


@pytest.mark.parametrize(
    "stamps",
    [
        STAMPS,
        pd.Series(STAMPS),
        list(STAMPS),
        [stamp.isoformat() for stamp in STAMPS],
        pl.Series(STAMPS.asi8).cast(pl.Datetime("ns", "Europe/Paris")),
    ],
    ids=["index", "series", "objects", "text", "polars"],
)
def test_times_in_a_zone_keep_their_nanoseconds(tmp_path, stamps):
    result = fit({"t": stamps, "y": np.arange(5) * 150}, where='t > "2024-03-01 09:00:00.0000002"')
    assert (result.n, result.coefficients[1]) == (3, pytest.approx(1e9, 1e-4))
    assert exported(result, tmp_path)["t"][1] == "2024-03-01 09:00:00.000000150"


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_files_keep_nanoseconds_too(tmp_path, suffix):
    frame = pl.DataFrame({"t": STAMPS.asi8, "y": range(5)}).cast({"t": pl.Datetime("ns", "UTC")})
    getattr(frame, f"write_{suffix}")(tmp_path / "a")
    assert exported(fit(tmp_path / "a"), tmp_path)["t"][3] == "2024-03-01 09:00:00.000000450"


def test_a_time_is_shown_as_it_was_typed():
    rng, origin = np.random.default_rng(0), 1_709_251_200
    for days, digits in ((40, 9), (3_650, 6), (36_500, 3)):
        for _ in range(200):
            whole = np.datetime64(origin + int(rng.integers(days * 86_400)), "s")
            text = f"{whole}.{rng.integers(1, 10**digits):0{digits}}".replace("T", " ")
            shown = time_text(origin, parse_time(text, origin))
            assert shown == text.rstrip("0")


def test_values_for_a_column_of_labels_are_labels():
    like = table_from({"version": ["1.1", "1.10"], "id": [2**62, 2**62 + 1]})
    given = table_from({"version": ["1.10"], "id": [7]}, like)
    assert [column.texts(slice(0, 1))[0] for column in given.columns] == ["1.10", "7"]
