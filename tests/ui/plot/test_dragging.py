import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF, Qt

from regress_gui.project import edits
from regress_gui.project.edits import columns

SHIFT = Qt.KeyboardModifier.ShiftModifier


def polyfit(user, x="time", y="volts"):
    return np.polynomial.polynomial.polyfit(user.values(x), user.values(y), 1)


def test_dragging_a_point_refits_and_is_one_undo_step(user):
    before = user.result
    user.drag(user.point(4), user.pixel(5, 12))
    assert user.values("volts")[4] == 12
    assert_allclose(user.result.coefficients, [-0.71, 2.37])
    assert_allclose(user.result.q, 1.931)
    user.keys("Ctrl+Z")
    assert_array_equal(user.result.coefficients, before.coefficients)
    assert not user.session.history.undo_label
    user.keys("Ctrl+Shift+Z")
    assert_allclose(user.result.q, 1.931)


def test_every_view_follows_during_a_drag_while_the_axes_hold_still(user):
    frames = user.plot.frame, user.window.plots.residuals.frame
    user.drag(user.point(4), user.pixel(5, 12), release=False)
    assert float(user.window.results.table.model().index(1, 1).data()) == pytest.approx(2.37)
    assert user.window.results.values["q"].text() == "1.931"
    assert "2.37" in user.window.plots.equation.text()
    assert user.cell(4, "volts") == "12"
    assert float(user.cell(0, "residual")) == pytest.approx(2.1 - (2.37 - 0.71))
    assert (user.plot.frame, user.window.plots.residuals.frame) == frames


def test_escape_cancels_a_drag(user):
    user.drag(user.point(2), user.pixel(2, 9), release=False)
    user.keys("Esc")
    user.mouse("release", user.pixel(2, 9))
    assert user.result.q == pytest.approx(0.107)
    assert not user.session.unsaved


def test_shift_keeps_one_axis(user):
    user.drag(user.point(2), user.point(2) + QPointF(15, -80), modifiers=SHIFT)
    assert user.values("time")[2] == 3
    assert user.values("volts")[2] > 7


def test_arrow_keys_nudge_the_selected_point(user):
    user.click_plot(user.point(1))
    assert not user.session.unsaved
    user.keys("Up", "Up", "Shift+Right")
    assert 3.9 < user.values("volts")[1] < 4
    assert 2.05 < user.values("time")[1] < 2.2
    assert_allclose(user.result.coefficients, polyfit(user))


def test_panning_moves_no_point(user):
    low = user.plot.frame.x.low
    user.drag(user.pixel(1.5, 9), user.point(4))
    user.drag(user.point(0), user.point(0) + QPointF(-40, 0), button=Qt.MouseButton.MiddleButton)
    assert user.plot.frame.x.low < low
    assert user.window.plots.residuals.frame.x.low == user.plot.frame.x.low
    assert not user.session.unsaved


def test_moved_and_added_points_are_flagged_and_can_be_reverted(user):
    strip = user.window.plots.strip
    user.drag(user.point(0), user.pixel(1, 4))
    user.drag(user.point(1), user.pixel(2, 6))
    user.press("Add")
    user.click_plot(user.pixel(4.5, 3))
    assert strip.label.text() == "This fit rests on 2 moved points and 1 added point."
    assert_allclose(user.result.coefficients, polyfit(user))
    ghosts = user.plot.plotted.points[0]
    assert_array_equal(ghosts.read(next(iter(ghosts.chunks())))[1], [2.1, 3.9])
    user.click_plot(user.point(0))
    user.command("Revert to Measured")
    assert user.values("volts") == [2.1, 6, 6.2, 7.8, 10.1, 3]
    user.press("Revert")
    assert user.result.q == pytest.approx(0.107)
    assert strip.message.kind == "note"


def test_locked_data_cannot_be_edited_but_can_be_excluded_and_stays_locked(user, start):
    user.press("Lock data")
    user.drag(user.point(4), user.pixel(5, 8))
    user.click_cell(0, 2)
    user.type("7")
    user.keys("Return")
    assert user.values("volts") == [2.1, 3.9, 6.2, 7.8, 10.1]
    user.click_cell(2, 0)
    assert user.result.n == 4
    assert start().session.locked


def test_rubber_band_selects_for_excluding_and_deleting(user):
    user.press("Select")
    user.drag(user.pixel(3.5, 10.4), user.pixel(5.2, 7))
    assert user.table.block()[0].tolist() == [3, 4]
    user.keys("E")
    assert user.window.status.summary.text() == "3 of 5 rows used (2 excluded) · 2 selected"
    user.keys("E", "Del")
    assert user.values("time") == [1, 2, 3]


@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (0, 1e-18)])
def test_dragging_works_at_extreme_x(start, table_file, offset, unit):
    user = start(table_file(t=offset + unit * np.arange(1, 11), v=range(10)))
    user.drag(user.point(3), user.pixel(offset + 6.5 * unit, 2))
    assert (user.values("t")[3] - offset) / unit == pytest.approx(6.5, abs=0.02)
    labels = [text for _, text in user.plot.getPlotItem().getAxis("bottom")._tickLevels[0]]
    assert len(set(labels)) == len(labels) > 2


def test_dragging_works_on_log_axes(start, table_file):
    user = start(table_file(t=[1, 10, 100, 1000], v=[2, 30, 150, 4000]))
    user.press("Log x")
    user.press("Log y")
    user.drag(user.point(1), user.pixel(3, 500))
    assert (user.values("t")[1], user.values("v")[1]) == pytest.approx((3, 500), rel=0.02)


def test_a_point_on_a_formula_axis_changes_its_measurement(start, a_csv):
    user = start(a_csv, y="ln(volts)")
    user.drag(user.point(0), user.pixel(1, 2))
    assert user.values("volts")[0] == pytest.approx(np.exp(2), rel=1e-6)


def test_a_point_that_cannot_be_dragged_says_why(start, table_file):
    user = start(table_file(t=[1, 2, 3], a=[1, 2, 4], b=[2, 3, 5]), y="a*b")
    user.drag(user.point(0), user.point(0) + QPointF(0, -50))
    assert "computed from a and b" in user.window.status.hint.text()
    assert not user.session.unsaved


def test_a_lone_outlier_among_many_points_can_be_grabbed(start, table_file):
    x = np.linspace(0, 1, 30_000)
    y = x + np.random.default_rng(0).normal(size=len(x)) / 50
    y[12_345] = 3
    user = start(table_file(t=x, v=y))
    assert user.plot.picture.survey.layers[2][1].counts is not None
    user.drag(user.point(12_345), user.pixel(0.9, 2), release=False)
    assert_allclose(user.result.coefficients, polyfit(user, "t", "v"), rtol=1e-9)
    user.mouse("release", user.pixel(0.9, 2))
    user.settle()
    assert user.session.project.table.moved().tolist() == [12_345]


def test_dragging_across_the_plot_sets_the_fit_range(user):
    user.press("Range")
    user.drag(user.pixel(1.5, 5), user.pixel(4.5, 5))
    assert user.result.left_out == {"outside the range": 2}
    assert_allclose(user.result.coefficients[1], 1.95)
    user.keys("Ctrl+Z")
    assert user.result.n == 5


def test_a_name_with_a_unit_can_be_typed_short_and_renamed(start, table_file):
    user = start(table_file(**{"L (m)": [1, 2, 3], "T (s)": [2, 3, 5]}), y="T^2", basis="L")
    user.session.apply(columns.define("T (s)", "period", "", "s"))
    assert (user.result.y, user.result.coefficients[0]) == ("period^2", pytest.approx(97 / 14))


def test_hovering_reads_out_a_point(user):
    user.mouse("hover", user.point(2))
    assert user.plot.row_at(user.plot.place_of(2)) == 2
    assert user.plot.describe(2) == ["row 3", "time = 3", "volts = 6.2", "residual = 0.18"]


def test_an_aggregate_holds_still_during_a_drag_and_follows_on_release(user):
    before = np.array(user.values("volts"))
    user.session.apply(edits.specify("", y="volts - mean(volts)"))
    user.settle()
    user.drag(user.point(4), end := user.pixel(5, 2), release=False)
    volts = [*before[:4], before.mean() + 2]
    held = np.polynomial.polynomial.polyfit(user.values("time"), volts - before.mean(), 1)
    assert_allclose(user.result.coefficients, held, atol=0.05)
    user.mouse("release", end)
    user.settle()
    assert_allclose(user.values("volts"), volts, atol=0.05)
    assert_allclose(user.result.coefficients, polyfit(user) - [np.mean(user.values("volts")), 0])
