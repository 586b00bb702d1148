"""Every way of listing curves gives what the same points give in a long table, or alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regress_gui import InputError, fit, limits
from regress_gui.fitting.attempt import attempt
from regress_gui.options import fit_of
from regress_gui.project.opening import open_with
from regress_gui.readers.arrays import table_from

X = np.arange(1.0, 11)
RANDOM = np.random.default_rng(0)
WIDE = {"t": X} | {name: k * X + 5 + RANDOM.normal(0, 0.2, 10) for k, name in enumerate("CAB", 1)}


def slopes(result):
    return result.analysis("groups")["x"]


def test_several_y_are_curves_in_the_order_given():
    result = fit(WIDE, x="t", y=["C", "B"])
    assert result.terms == ["1_C", "1_B", "x_C", "x_B"]
    assert_allclose(slopes(result), [np.polyfit(X, WIDE[name], 1)[0] for name in "CB"])


def test_a_star_is_every_column_that_the_fit_does_not_read():
    data = WIDE | {"s": np.full(10, 0.2), "note": list("abcdefghij")}
    assert fit(data, y="*", sigma="s").analysis("groups")["group"] == ["C", "A", "B"]


@pytest.mark.parametrize(
    "options",
    [
        {"sigma": "5%"},
        {"weights": "1/y"},
        {"weights": "1/fit^2"},
        {"where": "y < 24"},
        {"where": "row != 3"},
        {"x": "row"},
        {"x": "ln(t)"},
        {"x_range": (2, 8)},
        {"method": "huber"},
        {"method": "ridge", "penalty": 2},
        {"errors": "hc3"},
        {"through": (0, 5)},
        {"hold": "b0 = 5"},
        {"sigma": 0.2, "sigma_x": 0.1},
    ],
    ids=str,
)
@pytest.mark.parametrize("form", ["{}", "ln({})"])
def test_each_curve_is_what_it_would_be_alone(options, form):
    options, texts = {"x": "t"} | options, [form.format(name) for name in "AB"]
    sheet = fit(WIDE, y=texts, **options).analysis("groups")
    for place, text in enumerate(texts):
        alone = fit(WIDE, y=text, **options)
        found = [sheet[key][place] for key in ("x", "x error", "x low", "n", "q")]
        expected = alone.coefficients[1], alone.standard_errors[1], alone.confidence_intervals[1, 0]
        assert_allclose(found, [*expected, alone.n, alone.q], rtol=1e-5)


def test_a_formula_that_names_one_y_means_that_column_for_every_curve():
    sheet = fit(WIDE, x="t", y=["C", "B"], where="C < 10.5").analysis("groups")
    assert sheet["n"].tolist() == [np.count_nonzero(WIDE["C"] < 10.5)] * 2


@pytest.mark.parametrize(
    ("y", "words"),
    [(["A", "ln(B)"], "differ in form"), (["A", "A"], "twice"), (["A", "D"], "no column D")],
)
def test_y_that_cannot_be_listed_are_refused_by_name(y, words):
    with pytest.raises(InputError, match=words):
        fit(WIDE, x="t", y=y)


def test_ranges_may_overlap_and_need_not_cover_the_trace():
    result = fit(WIDE, x="t", y="A", ranges=[(1, 5), (4, 8)])
    parts = (slice(0, 5), slice(3, 8))
    assert_allclose(slopes(result), [np.polyfit(X[p], WIDE["A"][p], 1)[0] for p in parts])
    assert (result.n, result.deleted_rows, sum(result.left_out.values())) == (10, 0, 2)


def test_y_columns_and_a_group_give_a_curve_for_each_pair():
    data = WIDE | {"day": ["mon", "tue"] * 5}
    sheet = fit(data, x="t", y=["A", "B"], group="day").analysis("groups")
    assert sheet["group"] == ["A, mon", "A, tue", "B, mon", "B, tue"]
    assert_allclose(sheet["x"][3], np.polyfit(X[1::2], WIDE["B"][1::2], 1)[0])


def test_groups_are_in_natural_order_and_a_filter_drops_some():
    labels = np.repeat(["r1", "r10", "r100", "r2"], 10)
    data = {"x": np.tile(X, 4), "y": np.tile(WIDE["A"], 4), "run": labels}
    sheet = fit(data, group="run", where='run != "r100"').analysis("groups")
    assert sheet["group"] == ["r1", "r2", "r10"]


def test_numbers_in_headings_are_attributes(shared_data):
    path, equation = shared_data / "made/series/inhib.xlsx", "Vmax*x/(Km*(1 + I/Ki) + x)"
    result = fit(path, y="*", equation=equation, shared="Vmax, Km, Ki")
    assert_allclose(result.coefficients, [97.790, 13.919, 7.920], atol=6e-4)
    assert_allclose(result.standard_errors, [0.918, 0.545, 0.405], atol=6e-4)
    vmax, km, ki = result.coefficients
    assert_allclose(
        result.member("I = 5 uM").predict({"x": [9]}), vmax * 9 / (km + km * 5 / ki + 9)
    )
    assert not result.predictors
    assert any("0, 5, 15 and 50 uM" in note for note in result.notes)


def test_a_curve_whose_name_lacks_the_attribute_says_so():
    data = {"t": X, "I = 1 uM": WIDE["C"], "I = 2 uM": WIDE["A"], "blank": WIDE["B"]}
    result = fit(data, y="*", equation="a*I*x + b", shared="a, b")
    assert result.n == 20
    assert result.doubts == ("blank: Its name gives no value of I.",)


def test_a_row_at_fault_is_named_with_its_column():
    data = WIDE | {"B": np.where(X == 4, -1, WIDE["B"])}
    result = fit(data, x="t", y=["ln(A)", "ln(B)"])
    assert "row 4 of B" in result.doubts[0]
    assert np.isfinite(slopes(result)).tolist() == [True, False]


def test_curves_can_be_renamed_left_unfitted_or_omitted():
    table, every = table_from(WIDE), fit_of(x="t", y="*")
    own = every.with_series(names=(("B", "drug"),), unfitted=("C",), omitted=("A",))
    result = attempt(table, own).result
    assert (result.listing.names, result.terms) == (("C", "drug"), ["1_drug", "x_drug"])
    assert_allclose(result.coefficients, np.polyfit(X, WIDE["B"], 1)[::-1])


def test_points_lead_back_to_their_cells_even_if_the_model_is_wrong():
    listing = attempt(table_from(WIDE), fit_of(x="t", y="*", equation="a*(")).listing
    points = listing.points(np.array([2, 7]), "B")
    assert {name: rows.tolist() for name, rows in listing.cells(points).items()} == {"B": [2, 7]}
    assert listing.index[points].tolist() == [2, 2]
    assert listing.axes_of(points[0]).y.column == "B"


def test_too_many_curves_are_refused():
    values = np.arange(limits.CURVES + 1.0)
    with pytest.raises(InputError, match="the limit is 200,000"):
        fit({"x": values, "y": values, "g": values}, group="g")


def test_a_heading_names_its_replicates_and_a_position_one_column(tmp_path):
    path = tmp_path / "twice.csv"
    rows = zip(X, WIDE["A"], WIDE["B"], strict=True)
    path.write_text("t,v w,v w\n" + "".join(f"{t},{a},{b}\n" for t, a, b in rows))
    both = np.polyfit(np.tile(X, 2), np.append(WIDE["A"], WIDE["B"]), 1)[::-1]
    for y, expected in (("v w", both), ("`v w`", both), (2, np.polyfit(X, WIDE["A"], 1)[::-1])):
        assert_allclose(fit(path, y=y).coefficients, expected)
        project = open_with(path, {"y": y}).bound().bound()
        assert_allclose(attempt(project.table, project.fit).result.coefficients, expected)


def test_a_stem_names_its_numbered_columns():
    data = {"t": X, "A 1": WIDE["A"], "A 2": WIDE["B"], "C": WIDE["C"]}
    sheet = fit(data, x="t", y=["A", "C"]).analysis("groups")
    assert (sheet["group"], sheet["n"].tolist()) == (["A", "C"], [20, 10])


@pytest.mark.parametrize("form", ["{} - C", "C - {}", "{}/(C + t)", "{} - mean(C)"])
def test_a_blank_column_is_taken_from_every_curve_and_replicate(form):
    texts = [form.format(name) for name in "AB"]
    alone = [fit(WIDE, x="t", y=text).coefficients for text in texts]
    assert_allclose(slopes(fit(WIDE, x="t", y=texts)), [one[1] for one in alone])
    frame = pd.DataFrame(WIDE).rename(columns={"B": "A"})
    assert_allclose(fit(frame, x="t", y=texts[0]).coefficients, np.mean(alone, axis=0))


def test_a_second_column_is_no_test_of_rows():
    with pytest.raises(InputError, match=r"as in \(B \+ C\)/2"):
        fit(WIDE, x="t", y="A - mean(B, C)")
