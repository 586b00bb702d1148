import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF, Qt

X = np.linspace(0, 10, 81)
NOISE = np.random.default_rng(0).normal(0, 0.005, len(X))
PEAKS = sum(h * np.exp(-(((X - c) / 0.4) ** 2) / 2) for h, c in ((1, 2), (3, 5), (2, 8))) + NOISE


@pytest.fixture
def decaying(start, table_file):
    return start(table_file(time=X, volts=3 * np.exp(-X / 2) + 0.5 + NOISE, run=np.arange(81) % 2))


@pytest.fixture
def spectrum(start, table_file):
    return start(table_file(nm=X, signal=PEAKS), basis="gaussian(x)")


def value(user, name):
    return user.result.coefficients[user.result.terms.index(name)]


def handle(user, side):
    found = next(h for h in user.window.plots.editor.handles.shown if h.side == side)
    return user.pixel(found.x, found.y)


def test_an_equation_lists_its_names_as_it_is_typed_and_a_preset_leaves_it(decaying):
    user, pane = decaying, decaying.window.model.equation
    user.press("Equation")
    user.type("a*exp(-x/tau) + c + b*run")
    assert pane.parameters.text() == "Parameters: a, tau, c and b"
    assert pane.columns.text() == "Columns: x (time) and run"
    assert_allclose(user.result.coefficients, [3, 2, 0.5, 0], atol=0.02)
    user.press("Quadratic")
    assert (user.result.terms, pane.isVisible()) == (["1", "x", "x^2"], False)
    user.press("Equation")
    assert user.result.terms == ["a", "tau", "c", "b"]


def test_a_shape_from_the_menu_mixes_with_the_basis_and_follows_a_drag(decaying):
    user = decaying
    user.command("Exponential decay")
    assert user.result.terms == ["1", "x", "amplitude", "tau"]
    assert (
        "half\N{NO-BREAK SPACE}life\N{NO-BREAK SPACE}1.3" in user.window.model.cards[1].found.text()
    )
    before, end = value(user, "tau"), user.point(3) + QPointF(0, 40)
    user.drag(user.point(3), end, release=False)
    during = value(user, "tau")
    user.mouse("release", end)
    user.settle()
    assert abs(during - before) > 0.02
    assert_allclose(value(user, "tau"), during, rtol=1e-3)


def test_a_click_places_a_peak_and_leaves_the_others(spectrum):
    spectrum.press("+ Peak")
    spectrum.click_plot(spectrum.pixel(2.2, 2))
    assert_allclose([value(spectrum, "centre1"), value(spectrum, "centre2")], [5, 2], atol=0.01)
    spectrum.press("+ Peak")
    spectrum.keys("Esc")
    spectrum.click_plot(spectrum.pixel(8, 2.8))
    assert len(spectrum.result.terms) == 6


def test_dragging_a_handle_moves_the_peak_and_is_one_undo_step(spectrum):
    spectrum.drag(handle(spectrum, 0), spectrum.pixel(7.8, 2))
    assert_allclose(spectrum.result.coefficients, [2, 8, 0.4], atol=0.01)
    assert not spectrum.result.altered
    spectrum.keys("Ctrl+Z")
    assert_allclose(value(spectrum, "centre"), 5, atol=0.01)


def test_shift_holds_a_width_which_stays_with_its_peak_when_another_comes(spectrum):
    shift = Qt.KeyboardModifier.ShiftModifier
    spectrum.drag(handle(spectrum, 1), spectrum.pixel(5.6, 1.5), modifiers=shift)
    held = value(spectrum, "sigma")
    assert_allclose(held, 0.6 / np.sqrt(2 * np.log(2)), rtol=0.03)
    spectrum.command("Lorentzian peak")
    assert value(spectrum, "sigma1") == held
    spectrum.press("Line")
    assert spectrum.result.terms == ["1", "x"]


def test_the_parameters_tool_bounds_holds_and_profiles(decaying):
    user = decaying
    user.session.specify("Type", equation="a*exp(-x/tau) + c")
    tool = user.window.plots.tools.open("Parameters")
    user.settle()
    user.type("3", tool.fields["tau", "low"])
    assert "bound of tau" in user.window.results.problem.label.text()
    user.type("2", tool.fields["tau", "high"])
    assert "no room" in tool.problem.text()
    user.keys("Ctrl+A", "Del")
    user.type("1", tool.fields["tau", "low"])
    user.type("0.5", tool.fields["c", "held"])
    assert_allclose(user.result.coefficients, [3, 2, 0.5], atol=0.02)
    user.choose(tool.choice, "Profile intervals")
    assert_allclose(tool.page.sheet["low"], user.result.confidence_intervals[:, 0], rtol=1e-4)


def test_a_held_width_is_called_held_and_no_column_of_the_result_is_cut(start, table_file):
    user = start(table_file(nm=X, signal=PEAKS), basis="1, gaussian(x)")
    user.window.resize(1280, 720)
    for centre in (2, 8):
        user.press("+ Peak")
        user.click_plot(user.pixel(centre, 1))
    user.type("0.5", user.tool("Parameters").fields["sigma2", "held"])
    user.keys("Return")
    assert "FWHM 1.1774 (held)" in " ".join(user.window.model.cards[2].found.text().split())
    table = user.window.results.table
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert table.grid.cell(user.result.terms.index("sigma2"), 2).shown == "held"
    assert "textbook" in table.as_text()


def test_a_card_quotes_the_same_error_as_the_result_under_correlated_noise(start, table_file):
    drifting = np.exp(-(((X - 5) / 0.8) ** 2) / 2) + np.cumsum(NOISE)
    user = start(table_file(nm=X, signal=drifting), basis="1, gaussian(x)")
    place = user.result.terms.index("centre")
    quoted = user.window.results.table.grid.cell(place, 2).shown
    assert float(quoted) > 1.2 * user.result.standard_errors[place]
    assert user.window.model.cards[1].found.text().split(",")[0].split()[-1] == quoted


def test_the_table_of_peaks_is_a_click_away_and_becomes_data(start, table_file):
    user = start(table_file(nm=X, signal=PEAKS), basis="gaussian(x), gaussian(x), gaussian(x)")
    user.press("Peaks")
    user.press("Use as data")
    assert_allclose(user.values("centre"), [2, 5, 8], atol=0.01)
    assert_allclose(user.values("area"), np.array([1, 3, 2]) * 0.4 * np.sqrt(2 * np.pi), atol=0.01)
