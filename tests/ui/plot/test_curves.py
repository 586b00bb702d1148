"""Several curves of one fit on the plot, in the window and on paper."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from scipy import stats

from regress_gui.export.formats import FORMATS
from regress_gui.plotting.styles import style
from regress_gui.table.rows import as_ids

SHIFT = Qt.KeyboardModifier.ShiftModifier
X = np.arange(1.0, 9)
NOISE = np.random.default_rng(0).normal(0, 0.4, (3, 8)).round(2)
Y = dict(zip("ABC", np.outer([1, 2, 3], X + 10) - 10 + NOISE, strict=True))


@pytest.fixture
def wide(start, table_file):
    return start(table_file(x=X, **Y), x="x", y=list(Y))


@pytest.fixture
def long(start, table_file):
    columns = {"x": np.tile(X, 3), "y": np.concatenate([*Y.values()]), "g": np.repeat([*Y], 8)}
    return start(table_file(**columns), x="x", y="y", group="g")


@pytest.fixture(params=["wide", "long"])
def three(request):
    """Either way, the points of A are 0 to 7, those of B 8 to 15, and those of C the rest."""
    return request.getfixturevalue(request.param)


def scenes(user):
    """Of the window and of a figure, each with its frame."""
    figure = user.window.exporter.record().scene
    return (user.plot.plotted, user.plot.frame), (figure, user.plot.frame)


def lines(scene, frame):
    return {line.label: line.trace(frame) for line in scene.lines if line.label}


def marks(scene, name="point"):
    """The x and y of these points, by their colours and marker."""
    found = {}
    for layer in (one for one in scene.points if one.style == name):
        for ids in map(as_ids, layer.chunks()):
            for look, own in layer.looks(ids):
                found[look.colours, look.shape] = layer.read(ids[own])
    return found


def looks(scene):
    """Those of the legend, by name."""
    return {e.label: (style(e.marker).colours, style(e.marker).shape) for e in scene.curves}


def line_through(x, y, at):
    return np.polyval(np.polyfit(x, y, 1), at)


def test_each_curve_has_its_points_line_and_residuals_in_its_own_look(three):
    for scene, frame in scenes(three):
        assert len(set(looks(scene).values())) == 3
        for name, y in Y.items():
            assert_allclose(marks(scene)[looks(scene)[name]], [X, y])
            x, fitted = lines(scene, frame)[name]
            assert_allclose([x[0], x[-1]], [1, 8])
            assert_allclose(fitted, line_through(X, y, x))
    residuals = marks(three.window.plots.residuals.plotted)
    for name, look in looks(three.plot.plotted).items():
        assert_allclose(residuals[look][1], Y[name] - line_through(X, Y[name], X), atol=1e-9)


def test_curves_that_share_a_slope_are_drawn_parallel_each_with_its_band(three):
    three.session.specify("Share", equation="a + b*x", shared="b")
    three.session.look(confidence=True)
    three.settle()
    design = np.column_stack([np.repeat(np.eye(3), 8, axis=0), np.tile(X, 3)])
    beta, (q,), *_ = np.linalg.lstsq(design, np.concatenate([*Y.values()]))
    covariance = np.linalg.inv(design.T @ design) * q / 20
    for scene, frame in scenes(three):
        for k, name in enumerate(Y):
            x, fitted = lines(scene, frame)[name]
            assert_allclose(fitted, beta[k] + beta[3] * x)
            assert style(scene.areas[k].style).colours == looks(scene)[name][0]
            gradient = np.append(np.eye(3)[k], 1)
            half = stats.t.ppf(0.975, 20) * np.sqrt(gradient @ covariance @ gradient)
            ends = scene.areas[k].trace(frame)[1][[0, -1]]
            assert_allclose(ends, gradient @ beta + [-half, half], rtol=1e-6)


def test_points_keep_their_looks_while_the_model_is_in_error(three):
    before = looks(three.plot.plotted)
    three.session.specify("Type", equation="a + * x")
    three.settle()
    assert three.session.state.whole is None
    assert looks(three.plot.plotted) == before
    assert_allclose(marks(three.plot.plotted)[before["C"]], [X, Y["C"]])


def test_a_click_brings_a_curve_to_the_front_and_no_colour_changes(three):
    before = looks(three.plot.plotted)
    three.click_plot(three.point(19))
    assert three.window.plots.equation.text().startswith("C:")
    assert [entry.label for entry in three.plot.plotted.curves if entry.bold] == ["C"]
    assert looks(three.plot.plotted) == before
    assert three.plot.describe(19)[0] in ("C, row 4", "C, row 20")


@pytest.mark.parametrize("shared", ["", "b"])
def test_a_drag_refits_live_and_ends_as_it_was_last_shown(three, shared):
    three.session.specify("Share", equation="a + b*x", shared=shared)
    three.settle()
    begin = three.point(15)
    three.drag(begin, end := begin + QPointF(0, 60), release=False)
    live = lines(three.plot.plotted, three.plot.frame)["B"]
    assert live[1][-1] < line_through(X, Y["B"], 8) - 1
    three.mouse("release", end)
    three.settle()
    assert_allclose(three.session.state.result.along_x(live[0]), live[1], rtol=1e-6)
    assert three.session.state.whole.altered == "1 moved point"


def test_a_drag_in_a_wide_table_changes_one_cell(wide):
    begin = wide.point(10)
    wide.drag(begin, begin + QPointF(40, -30))
    now = np.array([wide.values(name) for name in "xABC"])
    assert np.argwhere(now != [X, *Y.values()]).tolist() == [[2, 2]]
    assert_allclose(wide.result.coefficients, np.polyfit(X, now[2], 1)[::-1])


def test_a_point_of_a_wide_table_is_excluded_and_deleted_by_itself(wide):
    wide.click_plot(wide.point(10))
    wide.keys("E")
    assert wide.session.state.whole.n == 23
    assert_allclose([*marks(wide.plot.plotted, "left out").values()], [[[3], [Y["B"][2]]]])
    wide.keys("E", "Del")
    assert np.isnan([wide.values(name) for name in "xABC"]).sum(axis=1).tolist() == [0, 0, 1, 0]


def test_an_added_point_joins_the_curve_in_front_and_the_selection_stays(three):
    three.click_plot(three.point(10))
    three.command("Add Tool")
    three.click_plot(three.pixel(4.5, 26))
    assert three.session.state.curves.plan.counts.tolist() == [8, 9, 8]
    assert_allclose(three.session.plotted.observed(three.session.selection), [[3], [Y["B"][2]]])


def test_a_point_of_a_stack_of_files_moves_in_its_file(start, table_file, answer_dialog):
    user = start(table_file("a.csv", x=X, y=Y["A"]))
    answer_dialog(table_file("b.csv", x=X, y=Y["B"]))
    user.command("Stack Files")
    begin = user.point(10)
    user.drag(begin, begin + QPointF(0, -40))
    tables = {one.name: one.table for one in user.session.project.datasets}
    assert tables["b.csv"].moved().tolist() == [2]
    assert not len(tables["a.csv"].moved())
    assert user.values("y")[10] == tables["b.csv"]["y"].values(np.array([2]))[0] > Y["B"][2]


def test_a_hidden_curve_is_still_fitted_and_stays_hidden_in_a_saved_project(
    three, start, answer_dialog, tmp_path
):
    before = looks(three.plot.plotted)
    three.click_curve(0, tick=True)
    answer_dialog(path := tmp_path / "hidden.regress")
    three.press("Save")
    again = start(path)
    assert again.session.state.whole.n == 24
    for scene, frame in (*scenes(three), *scenes(again)):
        assert list(lines(scene, frame)) == ["B", "C"]
        assert set(marks(scene)) == {before["B"], before["C"]}


def test_a_curve_is_renamed_in_the_list_and_its_name_stays_text(three):
    three.curve_menu(1, "Rename")
    three.type(name := "$<b>&_")
    three.keys("Return")
    assert three.curve_names == list(looks(three.plot.plotted)) == ["A", name, "C"]
    assert ">$&lt;b&gt;&amp;_<" in FORMATS["svg"].text(three.window.exporter.record())
    three.curve_menu(0, "Rename")
    three.type("C")
    three.keys("Return")
    assert "name of its own" in three.window.notice.message.text


def test_a_curve_with_no_model_keeps_its_points(three):
    before = looks(three.plot.plotted)
    three.curve_menu(1, "No Model")
    assert three.session.state.whole.n == 16
    for scene, frame in scenes(three):
        assert list(lines(scene, frame)) == ["A", "C"]
        assert_allclose(marks(scene)[before["B"]], [X, Y["B"]])
    three.curve_menu(1, "No Model")
    assert three.session.state.whole.n == 24


def test_a_curve_gets_a_model_of_its_own_and_comes_back(three):
    before = looks(three.plot.plotted)
    three.curve_menu(1, "Give It Its Own Model")
    three.press("Polynomial")
    for scene, frame in scenes(three):
        assert looks(scene) == before
        assert_allclose(marks(scene)[before["C"]], [X, Y["C"]])
        assert not marks(scene, "left out")
        for name, degree in (("A", 1), ("B", 2)):
            x, fitted = lines(scene, frame)[name]
            assert_allclose(fitted, np.polyval(np.polyfit(X, Y[name], degree), x))
    three.click_plot(three.pixel(3, Y["B"][2]))
    three.keys("E")
    three.mouse("hover", other := three.pixel(3, Y["C"][2]))
    layer, point = three.plot.point_at(other - three.plot.area.topLeft())
    assert layer.name(point) == "C"
    three.click_plot(three.pixel(3, Y["C"][2]))
    assert three.window.plots.equation.text().startswith("C:")
    assert three.session.state.whole.n == 16
    three.curve_menu(2, "Use the Model of the Others")
    assert three.curve_names == ["A", "B", "C"]
    assert three.session.state.whole.n == 23


def test_a_value_held_for_one_curve_goes_with_it(three):
    three.session.specify("Hold", equation="a + b*x", hold="b_B = 0, a_C = 0")
    three.settle()
    three.curve_menu(1, "Give It Its Own Model")
    assert_allclose(three.result.coefficients, [Y["B"].mean(), 0])
    three.click_curve(1)
    assert_allclose(three.result.coefficients, [0, X @ Y["C"] / (X @ X)])


def test_a_curve_that_fails_is_marked_with_the_reason(start, table_file):
    columns = {"x": [1, 2, 3, 4, 1], "y": [1, 2, 4, 4, 9], "g": [*"aaaab"]}
    user = start(table_file(**columns), x="x", y="y", group="g")
    curves = user.window.data.curves.list.model()
    why = [curves.index(k).data(Qt.ItemDataRole.AccessibleDescriptionRole) for k in range(2)]
    assert why == ["", str(user.session.state.curves.estimates.failures[1])]
    assert list(lines(user.plot.plotted, user.plot.frame)) == ["a"]


def test_further_ranges_are_curves_and_a_click_removes_one(start, table_file):
    x = np.arange(20.0)
    y = np.abs(x - 9.5) + np.sin(9 * x) / 10
    user = start(table_file(x=x, y=y))
    user.command("Range Tool")
    user.drag(user.pixel(-0.5, 5), user.pixel(6.5, 5))
    assert not user.window.data.curves.isVisible()
    user.press("Add a range")
    user.drag(user.pixel(12.5, 5), user.pixel(16.5, 5))
    user.curve_menu(1, "Rename")
    user.type("rise")
    user.keys("Return")
    user.drag(user.pixel(16.5, 5), user.pixel(19.5, 5))
    at, fitted = lines(user.plot.plotted, user.plot.frame)["rise"]
    assert_allclose(fitted, line_through(x[13:], y[13:], at))
    assert_allclose([*marks(user.plot.plotted, "left out").values()], [[x[7:13], y[7:13]]])
    user.click_plot(user.pixel(15, 2))
    assert_allclose(user.result.coefficients, np.polyfit(x[:7], y[:7], 1)[::-1])
    user.drag(user.pixel(12.5, 5), user.pixel(16.5, 5), modifiers=SHIFT)
    assert user.session.state.whole.n == 11


@pytest.mark.parametrize(("way", "error"), [("mean ± SD", stats.tstd), ("mean ± SEM", stats.sem)])
def test_replicates_are_shown_as_means_and_fitted_as_before(start, table_file, way, error):
    y = np.array([*Y.values()])
    user = start(table_file(x=np.tile(X, 3), y=y.ravel()))
    before = user.session.state.whole
    user.choose(user.window.plots.replicates, way)
    assert user.session.state.whole is before
    for scene, _ in scenes(user):
        layer = next(one for one in scene.points if one.style == "point")
        (ids,) = layer.chunks()
        assert_allclose(layer.read(ids), [X, y.mean(axis=0)])
        assert_allclose(layer.bars(ids)[1], error(y, axis=0))
    assert f">{way}<" in FORMATS["svg"].text(user.window.exporter.record())
    user.click_plot(middle := user.pixel(3, y[:, 2].mean()))
    assert user.session.selection.tolist() == [2, 10, 18]
    user.drag(middle, middle + QPointF(0, 40))
    assert user.values("y") == y.ravel().tolist()


def test_equal_x_in_different_curves_are_no_replicates(three):
    assert not three.window.plots.replicates.isVisible()


def test_a_zero_dose_has_a_place_on_a_logarithmic_axis(start, table_file):
    user = start(table_file(dose=[0, 1, 10, 100], y=[9, 8, 4, 1]))
    user.command("Log x")
    begin = user.point(0)
    assert user.plot.area.left() < begin.x() < user.point(1).x()
    assert user.plot.describe(0)[1] == "dose = 0"
    user.drag(begin, begin + QPointF(30, 30))
    assert user.values("dose")[0] == 0
    assert user.values("y")[0] < 9
    assert ">0<" in FORMATS["svg"].text(user.window.exporter.record())


def test_a_handle_moves_the_peak_of_the_curve_in_front_only(start, table_file):
    x = np.linspace(0, 10, 101)
    y = 3 * np.exp(-2 * (x - 3) ** 2) + 2 * np.exp(-2 * (x - 8) ** 2)
    user = start(table_file(x=x, A=y, B=2 * y), x="x", y=["A", "B"], basis="gaussian(x)")
    user.session.specify("Share", shared="sigma")
    user.settle()
    user.click_curve(1)
    top = next(h for h in user.window.plots.editor.handles.shown if not h.side)
    user.drag(user.pixel(top.x, top.y), user.pixel(8, 4), modifiers=SHIFT)
    found = dict(
        zip(user.session.state.whole.terms, user.session.state.whole.coefficients, strict=True)
    )
    assert_allclose([found["centre_A"], found["centre_B"], found["sigma"]], [3, 8, 0.5], atol=0.03)


@pytest.fixture
def many(start, table_file):
    """Lines whose slopes are in no order. The last has too few points."""
    slopes = np.random.default_rng(1).permutation(40) + 1.0
    y = np.outer(slopes, X) + np.sin(X)
    columns = {"x": np.tile(X, 40), "y": y.ravel(), "g": np.repeat(np.arange(40), 8)}
    path = table_file(**{name: values[:-7] for name, values in columns.items()})
    return start(path, x="x", y="y", group="g", equation="a + b*x"), slopes


def test_among_many_curves_the_one_in_front_stands_out(many):
    user, slopes = many
    steepest = int(slopes[:-1].argmax())
    user.click_plot(user.point(8 * steepest + 7))
    scene = user.plot.plotted
    assert [entry.label for entry in scene.named()] == [str(steepest), "39 others"]
    assert_allclose([*marks(scene).values()], [[X, slopes[steepest] * X + np.sin(X)]])
    assert sum(len(x) for x, _ in marks(scene, "crowd").values()) == 305
    assert ">40 curves<" in FORMATS["svg"].text(user.window.exporter.record())


def test_the_numbers_of_many_curves_catch_up_when_the_pointer_rests(many, qtbot):
    user, slopes = many
    steepest = int(slopes[:-1].argmax())
    user.click_plot(begin := user.point(8 * steepest + 7))
    before = user.window.plots.equation.text()
    user.drag(begin, begin + QPointF(-20, 60), release=False)
    x, y = (np.reshape(user.values(name)[:-1], (39, 8))[steepest] for name in "xy")
    at, fitted = lines(user.plot.plotted, user.plot.frame)[str(steepest)]
    assert x[-1] < 8
    assert_allclose(fitted, line_through(x, y, at))
    qtbot.waitUntil(lambda: user.window.plots.equation.text() != before)


def test_points_too_dense_for_markers_keep_their_colours_on_a_logarithmic_axis(start, table_file):
    x = np.tile(np.linspace(1, 9, 2_000), 2)
    user = start(table_file(x=x, y=x + np.repeat([0, 9], 2_000), g=np.repeat([*"ab"], 2_000)))
    user.session.specify("Group", x="x", y="y", group="g")
    user.command("Log x")
    layer, raster = next(one for one in user.plot.picture.survey.layers if one[0].style == "point")
    image = raster.image(layer, dark=False)
    for name, point in (("a", 1_000), ("b", 3_000)):
        place = user.plot.place_of(point).toPoint()
        colour = "#" + bytes(image[place.y(), place.x(), :3]).hex()
        assert colour == looks(user.plot.plotted)[name][0][0]
    assert "<image" in FORMATS["svg"].text(user.window.exporter.record())


def test_tiles_are_sorted_and_a_click_opens_one_alone(many):
    user, slopes = many
    user.press("Tiles")
    tiles = user.window.plots.tiles
    first = tiles.view.model().index(0, 0)
    user.choose(tiles.order, "worst fits first")
    assert first.data() == "39"
    user.choose(tiles.order, "by b")
    assert first.data() == (flattest := str(slopes[:-1].argmin()))
    place = tiles.view.visualRect(first).center()
    QTest.mouseClick(tiles.view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert user.plot.isVisible()
    assert user.plot.frame.y.high < 20
    for scene, frame in scenes(user):
        assert list(lines(scene, frame)) == [flattest]
    user.press("All curves")
    assert user.plot.frame.y.high > 300
