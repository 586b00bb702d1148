"""A formula of a time, pasted beside the cells that were fitted and recalculated by LibreOffice."""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose

from regress_gui import fit, render, save
from tests.export.tables.test_spreadsheets import (
    cells_under,
    copy_without_results,
    pages,
    recalculate,
)

STEPS = np.arange(8)
Y = 20.0 + 3 * STEPS


class Times(NamedTuple):
    """Eight times in even steps, as a workbook holds them."""

    shown_as: str
    cells: list
    from_1904: bool = False


def written_out(first, step):
    return [str(first + k * step).removesuffix(" 00:00:00") for k in range(8)]


CASES = {
    "times of day": Times("h:mm", 0.375 + STEPS / 24),
    "times of day in 1904": Times("h:mm", 0.375 + STEPS / 24, from_1904=True),
    "a night": Times("h:mm", (21 + STEPS) % 24 / 24),
    "a night counted on": Times("h:mm", (21 + STEPS) / 24),
    "mostly later days": Times("h:mm", 0.5 + STEPS / 2),
    "mostly later days in 1904": Times("h:mm", 0.5 + STEPS / 2, from_1904=True),
    "durations": Times("[h]:mm", STEPS * 0.75),
    "long durations": Times("[h]:mm", 30 + STEPS * 9.5),
    "a stopwatch": Times("mm:ss.0", STEPS * 7.5 / 86_400),
    "dates": Times("yyyy-mm-dd", 45_000 + STEPS * 3),
    "dates in 1904": Times("yyyy-mm-dd hh:mm", 43_000.25 + STEPS * 3, from_1904=True),
    "dates from 1970": Times("yyyy-mm-dd", 25_569 + STEPS),
    "dates across 1970": Times("yyyy-mm-dd", 25_565 + STEPS),
    "dates early in 1900": Times("yyyy-mm-dd", [1, 16, 31, 46, 62, 77, 92, 107]),
    "dates before 1900": Times("@", written_out(datetime(1850, 1, 1), timedelta(400))),
    "times before 1900": Times("@", written_out(datetime(1899, 5, 1, 3), timedelta(hours=7))),
}


def write(path, case, formulas=()):
    with xlsxwriter.Workbook(path, {"date_1904": case.from_1904}) as book:
        page = book.add_worksheet("Data")
        page.write_row(0, 0, ["t", "y", *["formula"] * bool(formulas)])
        page.write_column(1, 0, case.cells, book.add_format({"num_format": case.shown_as}))
        page.write_column(1, 1, Y)
        page.write_column(1, 2, formulas)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    folder, path = tmp_path_factory.mktemp("times"), tmp_path_factory.mktemp("data") / "t.xlsx"
    for name, case in CASES.items():
        write(path, case)
        result = fit(path)
        formulas = [render(result, "formula", cell=f"A{k + 2}").splitlines()[0] for k in STEPS]
        save(result, exported := path.with_name("exported.xlsx"))
        copy_without_results(exported, folder / f"{name} exported.xlsx")
        write(path, case, formulas)
        copy_without_results(path, folder / f"{name}.xlsx")
    return recalculate(folder)


@pytest.mark.parametrize("name", CASES)
def test_every_time_of_a_workbook_is_read(tmp_path, name):
    write(tmp_path / "t.xlsx", CASES[name])
    assert_allclose(fit(tmp_path / "t.xlsx").fitted, Y)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(("ending", "heading"), [("", "formula"), (" exported", "fitted")])
def test_a_formula_beside_its_own_times_gives_the_fit(recalculated, name, ending, heading):
    page = pages(recalculated / f"{name}{ending}.xlsx")["Data"]
    assert_allclose(cells_under(page, heading), Y, 1e-6)


def test_a_time_of_day_without_the_date_beside_it_gets_no_value(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "day,time,y\n2024-03-01,09:00,1\n2024-03-01,21:00,2\n2024-03-02,09:00,3\n"
    )
    text = render(fit(path), "formula")
    assert "IF(A2<1,NA()," in text
    assert "time is the date plus the time of day" in text


def test_a_workbook_has_dates_that_excel_cannot_show_as_text(recalculated):
    page = pages(recalculated / "dates before 1900 exported.xlsx")["Data"]
    assert cells_under(page, "t") == CASES["dates before 1900"].cells
