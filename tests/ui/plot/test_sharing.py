"""Several fits on one plot."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF

from regress_gui.export.formats import FORMATS

X = np.arange(10.0)
Y, Z = X**2, 500 - 3 * X + X % 2


@pytest.fixture
def kept(start, table_file):
    """A line through y is kept, and a copy of it is being edited."""
    user = start(table_file(x=X, y=Y, z=Z))
    user.tool("fits")
    user.press("Keep and try another")
    return user


def curve(scene, frame, label):
    return next(line for line in scene.lines if line.label.startswith(label)).trace(frame)


def other_points(scene):
    points = next(points for points in scene.points if points.fit is not None)
    return np.concatenate([points.read(rows) for rows in points.chunks()], axis=1)


def scenes(user):
    """Of the window and of a figure, each with its frame."""
    figure = user.window.exporter.record().scene
    return (user.plot.plotted, user.plot.frame), (figure, figure.frame())


def test_a_kept_fit_is_drawn_over_its_own_rows(kept):
    kept.type("x < 4", kept.window.data.where)
    kept.keys("Return")
    kept.press("Keep and try another")
    kept.type("x > 5", kept.window.data.where)
    kept.click_curve(0, tick=True)
    for scene, frame in scenes(kept):
        x, y = curve(scene, frame, "Fit 2")
        assert_allclose(x[[0, -1]], [0, 3], atol=1e-9)
        assert_allclose(y, np.polyval(np.polyfit(X[:4], Y[:4], 1), x), atol=1e-9)
        assert_allclose(other_points(scene), [X[:4], Y[:4]])
        assert [one.label for one in scene.named()] == ["Fit 2", "Fit 3"]


def test_a_kept_fit_of_another_y_has_its_points_in_the_frame(kept):
    kept.choose(kept.window.data.axes["y"].choice, "z")
    for scene, frame in scenes(kept):
        assert_allclose(other_points(scene), [X, Y])
        assert frame.y.low < 0 < 500 < frame.y.high
        assert [one.label for one in scene.named()] == ["Fit 1: y", "Fit 2: z"]
        assert scene.y_label == "z, y"


def test_another_data_set_shares_the_plot_when_asked_and_is_not_ranked(
    start, table_file, tmp_path, answer_dialog
):
    user = start(table_file("first.csv", x=X + 100, y=Y))
    user.drop(table_file("second.csv", x=X, y=Z))
    assert user.plot.frame.x.high < 100
    assert "comparison" not in user.window.exporter.record().sheets
    user.press("Plot together")
    for scene, frame in scenes(user):
        assert_allclose(other_points(scene), [X + 100, Y])
        assert frame.x.low < 0 < 109 < frame.x.high
    assert ">first<" in FORMATS["svg"].text(user.window.exporter.record())
    sheet = user.tool("fits").page.sheet
    assert sheet["note"][0] == "not comparable: another data set"
    assert np.isnan(sheet["aicc"][0])
    answer_dialog(path := tmp_path / "both.regress")
    user.press("Save")
    again = start(path)
    again.click_curve(0)
    assert_allclose(other_points(again.plot.plotted), [X, Z])
    again.click_curve(1, tick=True)
    assert again.values("y") == Y.tolist()
    assert not again.plot.plotted.legend


def test_tables_that_count_time_differently_line_up(start, table_file):
    hours = [f"2020-03-05 {hour:02}:00" for hour in range(0, 24, 6)]
    user = start(table_file("hours.csv", when=hours, y=[1, 2, 3, 4]))
    days = [f"2020-03-{day:02}" for day in (1, 5, 9, 13)]
    user.drop(table_file("days.csv", when=days, y=[4, 3, 1, 1]))
    user.press("Plot together")
    assert_allclose(other_points(user.plot.plotted)[0], [4, 4.25, 4.5, 4.75])
    x, y = curve(user.plot.plotted, user.plot.frame, "hours")
    assert_allclose(y, 1 + 4 * (x - 4))
    user.drop(table_file("plain.csv", x=X, y=Y))
    user.press("Plot together")
    assert "hours is not drawn" in user.window.plots.strip.message.text


def test_the_other_fits_wait_for_the_end_of_a_drag(kept):
    kept.press("Polynomial")
    first, start = kept.session.project.fits[0], kept.point(9)
    before = kept.session.kept.last(first)
    kept.drag(start, start + QPointF(0, 80), release=False)
    assert kept.session.kept.last(first) is before
    x, y = curve(kept.plot.plotted, kept.plot.frame, "Fit 1")
    assert_allclose(y, np.polyval(np.polyfit(X, Y, 1), x), atol=1e-9)
    kept.mouse("release", start + QPointF(0, 80))
    kept.settle()
    assert kept.values("y")[9] < 81
    x, y = curve(kept.plot.plotted, kept.plot.frame, "Fit 1")
    assert_allclose(y, np.polyval(np.polyfit(X, kept.values("y"), 1), x), atol=1e-9)


def test_changing_one_fit_does_not_refit_another(kept):
    first = kept.session.project.fits[0]
    before = kept.session.kept.last(first)
    kept.press("Polynomial")
    assert before.result
    assert kept.session.kept.last(first) is before


def test_fits_of_one_and_of_two_predictors_share_a_plot_either_way(kept):
    kept.type("1, x, z", kept.window.model.line)
    kept.keys("Return")
    assert_allclose(other_points(kept.plot.plotted), [np.polyval(np.polyfit(X, Y, 1), X), Y])
    kept.click_curve(0)
    design = np.column_stack([np.ones(10), X, Z])
    fitted = next(points for points in kept.plot.plotted.points if points.style == "rings")
    assert_allclose(fitted.read(slice(0, 10)), [X, design @ np.linalg.lstsq(design, Y)[0]])


@pytest.fixture
def together(kept, table_file):
    for k in (2, 3):
        kept.drop(table_file(f"run{k}.csv", x=X, y=k * Y))
        kept.press("Plot together")
    return kept


def test_a_table_joins_the_plot_that_was_showing_with_all_its_curves(together):
    for scene, _ in scenes(together):
        assert len(scene.named()) == 4
    together.click_tab(0)
    assert len(together.plot.plotted.named()) == 4


def test_a_fit_has_one_name_in_the_list_the_legend_the_comparison_and_the_report(together):
    names, compare = together.curve_names, together.tool("fits")
    assert names[2:] == ["run2", "run3"]
    assert [one.label for one in together.plot.plotted.named()] == names
    assert list(compare.page.sheet["fit"]) == names
    assert compare.name.text() == "run3"
    assert set(together.window.exporter.record().sheets["comparison"]["fit"]) == set(names)


def test_a_fit_named_like_another_data_set_keeps_its_own_row(together):
    together.type("run2", together.tool("fits").name)
    together.keys("Return")
    assert len(set(together.window.exporter.record().sheets["comparison"]["fit"])) == 4


def test_a_fit_of_other_rows_shows_its_terms_and_q_but_is_not_ranked(kept):
    kept.type("x > 3", kept.window.data.where)
    kept.keys("Return")
    sheet = kept.tool("fits").page.sheet
    assert_allclose([sheet["terms"][0], sheet["q"][0]], [2, np.polyfit(X, Y, 1, full=True)[1][0]])
    assert np.isnan([sheet[key][0] for key in ("aicc", "bic", "cv_error", "f", "p")]).all()


def test_long_names_and_the_notes_of_a_comparison_stay_in_sight(kept, table_file):
    kept.window.resize(1280, 720)
    kept.drop(table_file("kinetics_of_the_second_run.csv", x=X, y=Z))
    kept.press("Plot together")
    compare, name = kept.tool("fits"), "kinetics_of_the_second_run"
    assert kept.curve_names[2] == name
    assert compare.grid.columnWidth(0) > compare.fontMetrics().horizontalAdvance(name)
    assert compare.grid.horizontalHeader().length() <= compare.grid.viewport().width()
    assert "another data set" in " ".join(compare.notes.wrapped(compare.notes.lines))
