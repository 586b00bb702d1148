"""Workbooks and formulas, recalculated by LibreOffice."""

import re
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import xlsxwriter
from numpy.testing import assert_allclose
from python_calamine import CalamineWorkbook

from regress_gui import fit, render, save
from tests.export.cases import NASTY, X, cases

every_case = pytest.mark.parametrize("name", cases())


def pages(path):
    with CalamineWorkbook.from_path(path) as book:
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }


def cells_under(page, heading):
    top = next(index for index, row in enumerate(page) if heading in row)
    return [row[page[top].index(heading)] for row in page[top + 1 :]]


def copy_without_results(source, target, change=str):
    """So that whatever a formula's cell holds afterwards has been calculated."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            text = re.sub(r"</f><v>[^<]*</v>", "</f>", old.read(member).decode())
            new.writestr(member, change(text))


def write_formulas(path):
    with xlsxwriter.Workbook(path, {"use_future_functions": True}) as book:
        for name, case in cases().items():
            page = book.add_worksheet(name)
            for place, argument in enumerate(case.arguments):
                value = np.asarray(case.data[argument])[-2].item()
                write = page.write_string if isinstance(value, str) else page.write
                write(1, place, value)
            page.write_formula(0, 0, render(case.result, "formula").splitlines()[0])


def recalculate(folder):
    """The folder that holds the workbooks as LibreOffice saves them."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    own_settings = f"-env:UserInstallation={(folder / 'settings').as_uri()}"
    command = ["soffice", own_settings, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *folder.glob("*.xlsx")], cwd=folder, check=True, capture_output=True)
    return folder / "done"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    for name, case in cases().items():
        save(case.result, folder / f"{name}.xlsx")
    return folder


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory, written):
    folder = tmp_path_factory.mktemp("recalculated")
    write_formulas(written / "formulas.xlsx")
    for path in written.iterdir():
        copy_without_results(path, folder / path.name)
    constant = re.compile(rf"<v>{str(cases()['poly'].result.coefficients[0])[:12]}\d*</v>")
    copy_without_results(
        written / "poly.xlsx", folder / "edited.xlsx", lambda text: constant.sub("<v>100</v>", text)
    )
    return recalculate(folder)


@every_case
def test_the_workbook_recalculates_to_the_fit(written, recalculated, name):
    case, before, after = (
        cases()[name],
        *(pages(f / f"{name}.xlsx") for f in (written, recalculated)),
    )
    with zipfile.ZipFile(written / f"{name}.xlsx") as archive:
        assert archive.read("xl/worksheets/sheet3.xml").count(b"<f>") >= 2 * len(case.expected)
    undone = {"thermistor": lambda y: 1 / y - 273.15, "log-log": np.exp}.get(name, np.asarray)
    for book in (before, after):
        fitted = np.array(cells_under(book["Data"], "fitted"))
        assert_allclose(undone(fitted), case.expected, 0, case.tolerance)
        first = next(row for row in book["Predict"] if not isinstance(row[0], str))
        lowest = np.argmin(case.data[case.arguments[0]])
        assert_allclose(first[len(case.arguments)], case.expected[lowest], 0, case.tolerance)
    residuals = (cells_under(book["Data"], "residual") for book in (before, after))
    assert_allclose(*residuals, 0, case.tolerance)


@every_case
def test_the_formula_gives_the_fit(recalculated, name):
    with CalamineWorkbook.from_path(recalculated / "formulas.xlsx") as book:
        found = book.get_sheet_by_name(name, load_merged_cells=False).to_python()[0][0]
    assert_allclose(found, cases()[name].expected[-2], 0, cases()[name].tolerance)


def test_the_fitted_values_follow_a_coefficient_that_is_typed_over(recalculated):
    case = cases()["poly"]
    fitted = cells_under(pages(recalculated / "edited.xlsx")["Data"], "fitted")
    assert_allclose(fitted, case.expected - case.result.coefficients[0] + 100)


def test_the_workbook_holds_the_covariance_and_the_errors_of_both_kinds(tmp_path, table_a):
    save(fit(table_a, sigma=0.1, derived="b0 + 3*b1"), tmp_path / "a.xlsx")
    book = pages(tmp_path / "a.xlsx")
    assert_allclose([row[1:] for row in book["Covariance"][1:]], [[0.011, -0.003], [-0.003, 0.001]])
    assert_allclose(cells_under(book["Fit"], "scaled error")[:2], [0.19807406, 0.05972158])
    assert next(row[1] for row in book["Fit"] if row[0] == "χ²") == pytest.approx(10.7)
    assert cells_under(book["Derived"], "value") == [pytest.approx(6.02)]


def test_names_and_cells_are_text_and_never_formulas(tmp_path):
    labels = np.resize([*NASTY, "{=1+1}", "http://a.b", "<r><t>a</t>&</r>"], 40)
    save(fit({"=cmd()": X, "+y": X**2, "note": labels}, x=1, y=2), path := tmp_path / "a.xlsx")
    data = pages(path)["Data"]
    assert [cell.strip() for cell in cells_under(data, "note")] == labels.tolist()
    assert data[0][:2] == ["=cmd()", "+y"]
    with zipfile.ZipFile(path) as archive:
        formulas = re.findall(r"<f>(.*?)</f>", str([archive.read(n) for n in archive.namelist()]))
    assert formulas
    assert not [text for text in formulas if "cmd" in text or "1+1" in text]


def test_a_fit_that_a_spreadsheet_cannot_compute_is_written_as_values(tmp_path):
    save(fit({"x": X, "y": X}, basis="x, digamma(x)"), tmp_path / "a.xlsx")
    book = pages(tmp_path / "a.xlsx")
    assert "no function digamma" in book["Predict"][0][0]
    assert_allclose(cells_under(book["Data"], "fitted"), X)


def test_the_formula_reads_the_cells_that_are_asked_for():
    formula = render(cases()["two predictors"].result, "formula", cell="z7").splitlines()[0]
    assert set(re.findall(r"\b[A-Z]+\d+", formula)) == {"Z7", "AA7"}
