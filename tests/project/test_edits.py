import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from regress_gui import InputError, Result
from regress_gui.fitting.attempt import attempt, fit_table
from regress_gui.fitting.dragging import HeldFit
from regress_gui.options import fit_of
from regress_gui.project import edits
from regress_gui.project.dataset import Source
from regress_gui.project.edits import columns, datasets, reshaping, stacking
from regress_gui.project.edits.reloading import reload
from regress_gui.project.history import History
from regress_gui.project.project import Project
from regress_gui.readers.arrays import table_from


def project_of(data, *steps, name="a.csv", **settings):
    project = Project.of(table_from(data), Source(name), fit_of(**settings)).bound()
    for step in steps:
        project = step.apply(project)
    return project


def result_of(project):
    return Result.of(fit_table(project.table, project.fit))


def rows(*ids):
    return np.array(ids)


STEP = st.tuples(
    st.sampled_from(["move", "add", "type", "delete", "exclude", "include", "revert", "undo"]),
    st.integers(0, 50),
    st.integers(-40, 40).map(lambda n: n / 4),
    st.integers(-40, 40).map(lambda n: n / 8),
)


@settings(max_examples=150)
@given(st.lists(STEP, max_size=25))
def test_any_sequence_of_edits_gives_the_result_of_a_fresh_fit(steps):
    measured = {k: (float(k), float(k * k % 7)) for k in range(8)}
    x, y = zip(*measured.values(), strict=True)
    history = History(project_of({"x": x, "y": y}, basis="poly(x, 2)"))
    plain = [(measured, set())]  # The same table as a dictionary, at each step.
    for kind, pick, x, y in steps:
        points, excluded = dict(plain[-1][0]), set(plain[-1][1])
        if kind == "undo" or not points:
            history.step(-1)
            del plain[max(1, len(plain) - 1) :]
            continue
        row = sorted(points)[pick % len(points)]
        if kind == "move":
            edit, points[row] = edits.move_point(row, {"x": x, "y": y}), (x, y)
        elif kind == "add":
            edit, points[history.project.table.size] = edits.add_point({"x": x, "y": y}), (x, y)
        elif kind == "type":
            edit, points[row] = (
                edits.type_cells("", rows(row), {"y": [str(y)]}),
                (points[row][0], y),
            )
        elif kind == "exclude":
            edit, excluded = edits.exclude(rows(row)), excluded | {row}
        elif kind == "include":
            edit, excluded = edits.include(rows(row)), excluded - {row}
        elif kind == "revert" and row in measured:
            edit, points[row] = edits.revert(rows(row)), measured[row]
        else:
            edit = (edits.revert if kind == "revert" else edits.delete_rows)(rows(row))
            del points[row]
        history.record(kind, edit.apply(history.project))
        plain.append((points, excluded))
    used = [point for row, point in plain[-1][0].items() if row not in plain[-1][1]]
    outcome = attempt(history.project.table, history.project.fit)
    if len({x for x, _ in used}) < 3:
        assert outcome.error
    else:
        expected = np.polynomial.polynomial.polyfit(*zip(*used, strict=True), 2)
        assert_allclose(outcome.result.coefficients, expected, atol=1e-9)


@pytest.mark.parametrize("x", [0.25, 40.0, -1.0])
def test_a_held_fit_equals_a_fresh_one(x):
    random = np.random.default_rng(0)
    data = {"x": random.uniform(0, 1, 9000), "y": random.normal(size=9000)}
    project = project_of(data, basis="1, x^2, x^3, sin(x)", where="x > 0", weights="1 + x")
    moved = edits.move_point(7, {"x": x, "y": 5.0}).apply(project)
    held, fresh = HeldFit(result_of(project).problem, 7).refit(moved.table), result_of(moved)
    assert held.n == fresh.n
    assert_allclose(held.coefficients, fresh.coefficients, rtol=1e-7)
    assert_allclose(held.standard_errors, fresh.standard_errors, rtol=1e-9)


def test_a_point_put_back_by_hand_is_no_longer_moved(table_a):
    steps = edits.move_point(1, {"y": 9.0}), edits.type_cells("", rows(1), {"y": ["3.9"]})
    assert not result_of(project_of(table_a, *steps)).altered


def test_renaming_a_column_breaks_nothing():
    data = {"t": [1, 2, 3, 5], "v": [2, 3, 7, 9], "z": [0, 1, 1, 3]}
    before = project_of(
        data, columns.define(None, "w", "z^2", ""), y="v + z", basis="1, x, w", where="z >= 0"
    )
    after = columns.define("z", "a `b`", "", "").apply(
        columns.define("t", "y", "", "").apply(before)
    )
    assert_array_equal(result_of(after).coefficients, result_of(before).coefficients)


def test_a_column_cannot_be_computed_from_itself_or_lose_its_input(table_a):
    project = project_of(
        table_a, columns.define(None, "a", "y + 1", ""), columns.define(None, "b", "2a", "")
    )
    with pytest.raises(InputError, match="computed from itself"):
        columns.define("a", "a", "b + 1", "").apply(project)
    with pytest.raises(InputError, match="b is computed from a"):
        columns.delete_columns(["a"]).apply(project)


def test_replicates_are_stacked_and_averaged_without_hiding_a_moved_point():
    data = {"c": [1, 2, 3], "a": [1, 2, 3], "b": [3, 6, 9]}
    stacked = project_of(
        data, edits.move_point(2, {"b": 11.0}), reshaping.stack_columns(["a", "b"])
    )
    assert stacked.table["group"].texts(slice(0, 6)).to_list() == list("aaabbb")
    assert (result_of(stacked).n, result_of(stacked).altered) == (6, "1 moved point")
    averaged = reshaping.average_replicates().apply(stacked)
    assert_allclose(averaged.table["value"].values(slice(0, 3)), [2, 4, 7])
    assert_allclose(averaged.table["standard error"].values(slice(0, 3)), [1, 2, 4])
    assert result_of(averaged).altered == "1 moved point"
    assert averaged.fit.series.count == "count"
    for step in (datasets.switch(0), edits.revert(), datasets.switch(averaged.dataset.id)):
        averaged = step.apply(averaged)
    assert_allclose(result_of(averaged).coefficients, [0, 2], atol=1e-14)


def test_files_are_stacked_by_the_names_of_their_columns(table_a):
    other = project_of({"y": [5, 6], "x": [7, 8], "note": ["p", "q"]}, name="b.csv")
    table = project_of(table_a, edits.exclude(rows(1)), stacking.stack_files([other])).table
    assert table["x"].values(slice(0, 7)).tolist() == [1, 2, 3, 4, 5, 7, 8]
    assert table["file"].texts(rows(4, 5)).to_list() == ["a.csv", "b.csv"]
    assert table.excluded.tolist() == [1]


def test_an_exclusion_stays_with_its_row_when_the_file_gains_a_first_row():
    project = project_of({"x": [1, 2, 3, 4, 5], "y": [2, 4, 30, 8, 10]}, edits.exclude(rows(2)))
    grown = reload(project_of({"x": range(6), "y": [0, 2, 4, 30, 8, 10]})).apply(project)
    assert grown.table.excluded.tolist() == [3]
    assert_array_equal(result_of(grown).coefficients, [0, 2])


def test_an_exclusion_whose_row_has_changed_is_cleared_with_a_notice():
    project = project_of({"x": [1, 2, 3], "y": [2, 30, 6]}, edits.exclude(rows(1)))
    fixed = reload(project_of({"x": [1, 2, 3], "y": [2, 4, 6]})).apply(project)
    assert not len(fixed.table.excluded)
    assert "1 row that you had excluded" in fixed.source.notes[0]
