import random
import statistics

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from regress_gui import InputError, fit, render, save
from regress_gui.analyses.catalogue import analyse
from regress_gui.fitting.attempt import attempt
from regress_gui.fitting.dragging import follower
from regress_gui.formula import evaluation
from regress_gui.formula.evaluation import Values
from regress_gui.project import edits
from regress_gui.project.edits import columns, stacking
from regress_gui.project.opening import open_text
from regress_gui.project.storage import archive
from regress_gui.series.placing import cell_for, handle
from tests.project.storage.specimen import applied

PLATES = """conc,OD,Sample,Plate
0,0.1,blank,P
0,0.3,blank,P
1,1.3,std,P
2,2.1,std,P
4,4.3,std,P
0,1.0,blank,Q
1,3.1,std,Q
2,4.9,std,Q
4,9.2,std,Q
"""
CONC = np.array([0, 0, 1, 2, 4, 0, 1, 2, 4.0])
OD = np.array([0.1, 0.3, 1.3, 2.1, 4.3, 1.0, 3.1, 4.9, 9.2])
P = np.arange(9) < 5
WIDE = """t,A,A,B,B,blank,blank
0,10,12,20,24,1,2
1,8,7,19,17,2,4
2,5,6,15,14,3,3
3,2,3,9,11,1,8
"""
T, *CELLS = np.loadtxt(WIDE.splitlines()[1:], delimiter=",").T
A, B, BLANK = np.reshape(CELLS, (3, 8))


def line(x, y):
    return np.polyfit(np.resize(x, len(y)), y, 1)[::-1]


def computed(project, formula):
    table = columns.define(None, "new", formula, "").apply(project).table
    return Values(table, slice(0, table.size)).column("new")


def fitted(project, **options):
    project = edits.specify("", **options).apply(project)
    tried = attempt(project.table, project.fit)
    if tried.error:
        raise tried.error
    return tried.result


REFERENCES = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "sd": statistics.stdev,
    "sum": sum,
    "count": len,
    "least": min,
    "greatest": max,
}


@pytest.mark.parametrize("seed", range(8))
def test_aggregates_agree_with_the_standard_library(seed):
    chance = random.Random(seed)
    rows = [(k, chance.randrange(99), chance.choice("123")) for k in range(30)]
    key = chance.choice(["{}", "g{}"])
    text = "k,v,g\n" + "\n".join(f"{k},{v},{key.format(g)}" for k, v, g in rows)
    gone = np.reshape(chance.sample(range(30), 8), (4, 2))
    project = applied(
        open_text(text),
        edits.delete_rows(gone[0]),
        edits.exclude(gone[1]),
        edits.exclude_cells({"v": gone[2]}),
        edits.clear_cells("", gone[3], ["v"]),
    )
    for name, reference in REFERENCES.items():
        kept = [row for row in rows if row[0] not in gone]
        assert_allclose(computed(project, f"{name}(v)"), reference([v for _, v, _ in kept]))
        chosen = [[v for _, v, g in kept if g == own and v > 70] for _, _, own in rows]
        expected = [reference(one) if len(one) > (name == "sd") else np.nan for one in chosen]
        found = computed(project, f"{name}(v, v > 70, by=g)")
        assert_allclose(np.delete(found, gone[0]), np.delete(expected, gone[0]))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('OD - mean(OD, Sample == "blank")', OD - 1.4 / 3),
        ('OD - mean(OD, Sample = "blank", by=Plate)', OD - np.where(P, 0.2, 1.0)),
        ("100*y/mean(y, x == 0)", 100 * OD / (1.4 / 3)),
        ("OD/max(OD)", OD / 9.2),
        ("OD - min(OD, by=Plate)", OD - np.where(P, 0.1, 1.0)),
        ("max(OD, 2) + min(OD, conc > 0)", np.maximum(OD, 2) + np.minimum(OD, CONC > 0)),
        ("mean((OD - mean(OD))^2)", np.full(9, OD.var())),
        ("sum(OD, conc > 9)", np.full(9, np.nan)),
    ],
)
def test_a_computed_column_aggregates_over_the_whole_table(formula, expected):
    assert_allclose(computed(open_text(PLATES), formula), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"y": "OD - sum(OD, conc > 9)"}, r"sum\(OD, conc > 9\) finds no values"),
        ({"y": "OD/sd(OD, OD > 9)", "group": "Plate"}, "fewer than two values in any curve"),
        ({"equation": "a*x/mean(b*x)"}, "no parameter can stand in it"),
        ({"weights": "1/max(fit)"}, "fit is none"),
        ({"y": "OD/max(2)"}, "Use a column"),
        ({"y": "OD/mean()"}, r"Write mean\(value\)"),
        ({"y": "OD/mean(Sample)"}, "holds text"),
        ({"y": "OD/mean(OD, by=Plate)"}, "by= works in a computed column"),
        ({"x": "conc - min(conc)", "ranges": [(0, 2)]}, "add it as a computed column"),
        ({"group": "x > mean(x)"}, "Add them as a computed column"),
    ],
)
def test_an_aggregate_that_has_no_meaning_is_an_error(options, message):
    with pytest.raises(InputError, match=message):
        fitted(open_text(PLATES), **options)


def test_columns_and_parameters_may_be_called_like_aggregates():
    result = fit({"count": CONC, "sd": OD}, y="sd/max(sd)", equation="mean + sum*count")
    assert list(result.terms) == ["mean", "sum"]
    assert_allclose(result.coefficients, line(CONC, OD / 9.2))


def test_an_aggregate_follows_its_columns_and_cannot_rest_on_itself(tmp_path):
    project = applied(
        open_text(PLATES),
        columns.define(None, "net", 'conc - mean(OD, Sample = "blank", by=Plate)', ""),
        *(columns.define(name, f"{name} 2", "", "") for name in ("OD", "Sample", "Plate")),
        columns.define(None, "by", "", ""),
    )
    archive.save(project, tmp_path / "a.regress")
    project = archive.load(tmp_path / "a.regress")
    assert_allclose(computed(project, "net"), CONC - np.where(P, 0.2, 1.0))
    with pytest.raises(InputError, match="computed from OD 2"):
        columns.delete_columns(["OD 2"]).apply(project)
    with pytest.raises(InputError, match="computed from itself"):
        columns.define("net", "net", "mean(net)", "").apply(project)


def test_the_first_replicate_stands_for_them_all():
    project = open_text(WIDE)
    assert_allclose(computed(project, "A - mean(blank)"), A[:4] - BLANK.mean())
    assert_allclose(computed(project, "mean(A - blank, A > 6)"), (A - BLANK)[A > 6].mean())
    assert_allclose(computed(project, "sum(`A 2`)"), A[4:].sum())
    assert_allclose(computed(project, "sum(A + `A 2`)"), A.sum())
    assert_allclose(fitted(project, y="A/sd(blank)").coefficients, line(T, A / BLANK.std(ddof=1)))
    assert_allclose(fitted(project, y="A/mean(A, t == 0)").coefficients, line(T, A / 11))


def test_each_curve_has_its_own_aggregates():
    project = edits.exclude_cells({"B 2": np.array([0])}).apply(open_text(WIDE))
    result = fitted(project, y=["A/max(A) - sum(blank)", "B/max(B) - sum(blank)"])
    b = line(np.delete([*T, *T], 4), np.delete(B, 4) / 20 - BLANK.sum())
    assert_allclose(result.estimates.values, [line(T, A / 12 - BLANK.sum()), b])
    result = fitted(project, y="A - min(A)", ranges=[(0, 1), (2, 3)])
    assert_allclose(result.estimates.values, [[4, -3.5], [9.5, -3]])


def test_another_curve_s_aggregate_is_not_taken_for_one_s_own():
    with pytest.raises(InputError, match="differ in form"):
        fitted(open_text(WIDE), y=["A/max(A)", "B/max(A)"])
    result = fitted(open_text(WIDE), y=["A/max(B)", "B/max(B)"])
    assert_allclose(result.estimates.values, [line(T, A / 24), line(T, B / 24)])


@pytest.mark.parametrize("shared", ["", "b"])
def test_an_equation_its_errors_and_its_filter_use_each_group_s_own_points(shared):
    result = fitted(
        open_text(PLATES),
        group="Plate",
        equation="a + b*x*max(y)",
        sigma="sd(y)",
        where="y > min(y)",
        shared=shared,
    )
    used = ~np.isin(OD, (0.1, 1.0))
    slopes, sigma = CONC * np.where(P, 4.3, 9.2), np.where(P, OD[P].std(ddof=1), OD[~P].std(ddof=1))
    design = np.transpose([P, ~P, slopes] if shared else [P, ~P, slopes * P, slopes * ~P])
    expected = np.linalg.lstsq((design / sigma[:, None])[used], (OD / sigma)[used])[0]
    assert_allclose(result.coefficients, expected, 1e-7)
    at_ten = expected[1] + expected[-1] * 10 * 9.2
    assert_allclose(result.member(1).along_x(np.array([10.0])), at_ten, 1e-7)
    assert_allclose(result.along(np.array([10.0]), np.array([1])), at_ten, 1e-7)


def test_a_curve_without_values_for_an_aggregate_stops_no_other():
    result = fitted(open_text(PLATES), group="Plate", y="OD/sd(OD, conc == 0)")
    assert_allclose(result.estimates.values[0], line(CONC[P], OD[P] / statistics.stdev(OD[:2])))
    assert "fewer than two values in this curve" in result.trouble(1)


def test_a_group_s_curve_reads_a_computed_column_of_the_whole_table():
    project = columns.define(None, "net", "OD - mean(OD)", "").apply(open_text(PLATES))
    result = fitted(project, y="net", group="Plate")
    assert_allclose(result.member(1).coefficients, line(CONC[~P], OD[~P] - OD.mean()))


@pytest.mark.parametrize("in_column", [False, True])
@pytest.mark.parametrize("by", ["", ", by=Plate"])
def test_predictions_and_code_keep_the_number_of_the_fitted_table(tmp_path, in_column, by):
    formula = f"conc - mean(OD{by if in_column else ''})"
    project = columns.define(None, "u", formula, "").apply(open_text(PLATES))
    project = edits.specify("", x="u" if in_column else formula, y="OD").apply(project)
    archive.save(project, tmp_path / "a.regress")
    result = fit(tmp_path / "a.regress")
    grouped = bool(by and in_column)
    means = np.where(P, OD[P].mean(), OD[~P].mean()) if grouped else np.full(9, OD.mean())
    intercept, slope = line(CONC - means, OD)
    given = {"conc": [7.0]} | ({"Plate": ["Q"]} if grouped else {})
    expected = intercept + slope * (7 - means[-1])
    assert_allclose(result.predict(given), expected)
    code = {}
    exec(render(result, "python"), code)
    assert_allclose(code["predict"](*(np.array(one) for one in given.values())), expected)
    for suffix in ("tex", "html", "xlsx", "c"):
        save(result, tmp_path / f"a.{suffix}")


def test_a_value_is_read_back_through_the_scale_of_the_standards():
    result = fit({"conc": CONC, "OD": OD}, y="OD/max(OD)", basis="1, x - mean(x)")
    assert list(result.terms) == ["1", "x - mean(x)"]
    assert_allclose(result.coefficients, line(CONC - CONC.mean(), OD / 9.2))
    assert "mean(conc)" in render(result, "latex")
    intercept, slope = line(CONC, OD)
    asked = fit({"conc": CONC, "OD": OD}, y="OD/max(OD)", read_back="4")
    assert_allclose(analyse("read-back", asked)["x"], (4 - intercept) / slope)


@pytest.mark.parametrize("options", [{"y": "net"}, {"y": "OD/max(OD)", "group": "Plate"}])
def test_a_dragged_point_goes_where_it_is_put_and_leaves_the_others(options):
    project = applied(
        open_text(PLATES),
        columns.define(None, "net", "OD/max(OD)", ""),
        edits.specify("", **options),
    )
    table, start = project.table, attempt(project.table, project.fit)
    axes, scale = start.listing.axes_of(4), 4.3 if "group" in options else 9.2
    assert handle(table, axes, axes.y) == "OD"
    assert_allclose(cell := cell_for(table, 4, axes.y, "OD", 3.0), 3 * scale)
    result = follower(start, project.fit, 4)(edits.moved(table, 4, {"OD": cell})).result
    y = Values(result.table, np.arange(5)).of(result.problem.axes.y.expression)
    assert_allclose(y, [*OD[:4] / scale, 3])


def test_stacked_files_keep_their_own_aggregates():
    first, second = (
        columns.define(None, "net", "v - mean(v)", "").apply(open_text(text))
        for text in ("t,v\n1,1\n2,3", "t,v\n1,10\n2,20")
    )
    assert_allclose(computed(stacking.stack_files([second]).apply(first), "net"), [-1, 1, -5, 5])


def test_an_aggregate_is_computed_once_for_a_table(monkeypatch):
    calls, reduced = [], evaluation.reduced
    monkeypatch.setattr(evaluation, "reduced", lambda *given: calls.append(1) or reduced(*given))
    x = np.arange(100_000.0)
    result = fit(pd.DataFrame({"x": x, "v": 2 * x}), y="v - mean(v)")
    assert_allclose(result.predict({"x": [0.0]}), -x[-1])
    assert len(calls) == 1
