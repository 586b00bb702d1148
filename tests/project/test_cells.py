"""Excluded cells and marked replicates, through whatever happens to a project."""

import random
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regress_gui
from regress_gui import InputError
from regress_gui.project import edits
from regress_gui.project.edits import columns
from regress_gui.project.edits.reloading import reload
from regress_gui.project.edits.reshaping import average_replicates, stack_columns
from regress_gui.project.edits.stacking import stack_files
from regress_gui.project.history import History
from regress_gui.project.opening import open_text
from regress_gui.project.storage import archive
from tests.project.test_derived import after, exported, reopened
from tests.project.test_edits import result_of

ROWS = [(1, 2, 3, 9), (2, 4, 5, 7), (3, 7, 60, 6), (4, 8, 9, 2), (5, 11, 10, 1)]
T, A1, A2, B = np.transpose(ROWS)
THIRD = np.array([2])
SPECK = edits.exclude_cells({"A 2": THIRD}, "a speck")
MARK = columns.mark_replicates({"A": ["A 1", "A 2"]})


def opened(rows=ROWS, heading="t,A 1,A 2,B"):
    return open_text("\n".join([heading, *(",".join(map(str, row)) for row in rows)]))


def line(x, y, but=()):
    return np.polyfit(np.delete(x, but), np.delete(y, but), 1)[::-1]


def coefficients(project, **options):
    return result_of(after(project, edits.specify("", **options))).coefficients


BOTH = line([*T, *T], [*A1, *A2], [7])


@pytest.mark.parametrize(
    ("options", "excluded"),
    [
        ({"y": "A 2"}, 1),
        ({"y": "B"}, 0),
        ({"y": "B", "weights": "A 2"}, 1),
        ({"y": "B", "where": "`A 2` > 0"}, 1),
        ({"y": "twice"}, 1),
        ({"y": "B - mean(`A 2`)"}, 0),
    ],
)
def test_a_fit_leaves_out_the_rows_whose_excluded_cells_it_reads(options, excluded):
    project = after(opened(), SPECK, columns.define(None, "twice", "2*`A 2`", ""))
    result = result_of(after(project, edits.specify("", **options)))
    assert (result.n, result.problem.usage.left_out.get("excluded", 0)) == (5 - excluded, excluded)


def test_a_cell_of_a_computed_column_is_excluded_by_itself():
    twice = columns.define(None, "twice", "2*B", "")
    project = after(opened(), twice, edits.exclude_cells({"twice": THIRD}))
    assert_allclose(coefficients(project, y="twice"), line(T, 2 * B, THIRD))
    expected = np.transpose([line(T, B), line(T, 2 * B, THIRD)]).ravel()
    assert_allclose(coefficients(project, y=["B", "twice"]), expected)


@pytest.mark.parametrize(
    "include", [edits.include(np.arange(5)), edits.include_cells({"twice": THIRD})]
)
def test_including_frees_a_cell_and_forgets_the_reason(include):
    project = after(opened(), SPECK, columns.define(None, "twice", "2*`A 2`", ""), include)
    assert_allclose(coefficients(project, y="twice"), line(T, 2 * A2))
    assert not project.table["A 2"].reasons


def test_marked_replicates_are_fitted_together_until_they_are_unmarked():
    project = after(opened(), SPECK, MARK)
    assert_allclose(coefficients(project, y="A"), BOTH)
    project = after(project, columns.unmark_replicates(["A 1"]))
    assert_allclose(coefficients(project, y="A 1"), line(T, A1))


def test_a_heading_that_is_taken_joins_no_further_columns():
    project = after(opened(), MARK, columns.mark_replicates({"A": ["t", "B"]}))
    assert [len(under) for under in project.table.under.values()] == [2, 2]


@pytest.mark.parametrize(
    ("names", "message"), [("t", "at least two"), ("ta", "does not hold"), ("tv", "one unit")]
)
def test_unlike_columns_are_refused_as_replicates(names, message):
    project = open_text("t,v,a\ns,V,\n1,2,p\n2,3,q\n3,5,r")
    with pytest.raises(InputError, match=message):
        after(project, columns.mark_replicates({"A": list(names)}))


def test_both_marks_last_through_renaming_saving_and_a_file_in_another_order(tmp_path):
    project = after(opened(), SPECK, MARK, edits.specify("", y="A"))
    project = reopened(after(project, columns.define("A 2", "again", "", "")), tmp_path)
    project = after(project, reload(opened(ROWS[::-1][1:] + ROWS[-1:])))
    assert_allclose(result_of(project).coefficients, BOTH)
    assert project.table["again"].reasons == {1: "a speck"}


def test_a_reload_takes_the_file_s_replicates_unless_the_user_has_unmarked_them(tmp_path):
    fresh = reload(opened(heading="t,A,A,A"))
    project = opened([row[:3] for row in ROWS], "t,A,A")
    assert len(after(project, fresh).table.replicates("A")) == 3
    project = reopened(after(project, columns.unmark_replicates(["A"])), tmp_path)
    assert len(after(project, fresh).table.replicates("A")) == 1


def test_a_reload_says_when_the_row_of_an_excluded_cell_is_gone():
    project = after(opened(), SPECK, reload(opened(ROWS[:2] + ROWS[3:])))
    assert not project.table.has_excluded_cells
    assert "1 row that you had excluded" in project.source.notes[-1]


def test_a_template_brings_its_replicates_and_no_exclusions(tmp_path):
    archive.save(after(opened(), SPECK, MARK, edits.specify("", y="A")), tmp_path / "a.regress")
    np.savetxt(tmp_path / "b.csv", ROWS, "%g", ",", header="t,A 1,A 2,B", comments="")
    result = regress_gui.fit(tmp_path / "b.csv", like=tmp_path / "a.regress")
    assert_allclose(result.coefficients, line([*T, *T], [*A1, *A2]))


def test_stacks_and_means_keep_both_marks():
    project = after(opened(), SPECK, MARK, edits.specify("", y="A"))
    stacked = after(project, stack_columns(["A 1", "A 2"]), edits.specify("", group=""))
    assert_allclose(result_of(stacked).coefficients, BOTH)
    files = after(project, stack_files([opened()]), edits.specify("", group=""))
    assert_allclose(result_of(files).coefficients, line([*T] * 4, [*A1, *A2] * 2, [7]))
    means = after(project, average_replicates())
    assert_allclose(result_of(means).coefficients, BOTH)
    assert "a speck" in " ".join(means.source.notes)


@pytest.mark.parametrize("y", ["A", "`A 2`", ["A", "B"]])
def test_a_report_gives_the_reason_for_an_excluded_cell(y):
    assert "a speck" in exported(after(opened(), SPECK, MARK, edits.specify("", y=y)), "html")


def test_a_deleted_row_leaves_no_trace_of_its_excluded_cell(tmp_path):
    table = reopened(after(opened(), SPECK, edits.delete_rows(THIRD)), tmp_path).table
    assert (table.has_excluded_cells, table["A 2"].reasons) == (False, {})


def test_undo_brings_back_many_excluded_cells_with_their_reasons():
    def marks(project):
        return [(c.over, c.excluded.tolist(), dict(c.reasons)) for c in project.table.columns]

    chance, history = random.Random(0), History(opened(ROWS * 100))
    seen = [marks(history.project)]
    for step in range(20):
        cells = {chance.choice(["A 2", "B"]): np.array(chance.sample(range(500), 150))}
        edit = (
            edits.include_cells(cells) if step % 3 == 2 else edits.exclude_cells(cells, f"{step}")
        )
        history.record("", after(history.project, MARK if step == 9 else edit))
        seen.append(marks(history.project))
    for expected in seen[-2::-1]:
        history.step(-1)
        assert marks(history.project) == expected


@pytest.mark.parametrize(("y", "expected"), [("A 1", BOTH), ("(`A 1`)", line(T, A1))])
def test_no_name_and_no_order_changes_which_replicates_are_fitted(y, expected):
    project = after(opened(), SPECK, MARK, edits.specify("", y=y, equation="a + b*x"))
    swapped = opened([(t, second, first, b) for t, first, second, b in ROWS], "t,A 2,A 1,B")
    renames = [columns.define(*pair, "", "") for pair in pairwise(["A 1", "z", "a", "y", "p q"])]
    for step in (reload(swapped), *renames):
        project = after(project, step)
        assert_allclose(result_of(project).coefficients, expected)
