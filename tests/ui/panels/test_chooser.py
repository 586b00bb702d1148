import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from regress_gui.models.families.catalogue import FAMILIES


@pytest.mark.parametrize(
    ("preset", "terms"),
    [
        ("Origin", ["x"]),
        ("Quadratic", ["1", "x", "x^2"]),
        ("Log", ["1", "ln(x)"]),
        ("Inverse", ["1", "1/x"]),
    ],
)
def test_one_click_gives_a_common_basis(user, preset, terms):
    user.press(preset)
    assert user.result.terms == terms


def test_a_slider_refits_as_it_moves_and_is_one_undo_step(start):
    user = start()
    slider, left = user.window.model.cards[0].slider, Qt.MouseButton.LeftButton
    QTest.mousePress(slider, left, pos=QPoint(18, slider.height() // 2))
    counts = []
    for across in (45, 70, 95):
        QTest.mouseMove(slider, QPoint(across, slider.height() // 2))
        user.settle()
        counts.append(len(user.result.terms))
    QTest.mouseRelease(slider, left)
    assert 2 < counts[0] < counts[1] < counts[2]
    user.keys("Ctrl+Z")
    assert user.result.terms == ["1", "x"]


def test_a_term_can_be_ticked_off(user):
    user.press("Quadratic")
    user.press("x", user.window.model)
    assert user.result.terms == ["1", "x^2"]
    user.press("x", user.window.model)
    assert len(user.result.terms) == 3


def test_a_formula_is_checked_as_it_is_typed(user):
    user.command("Your own formula")
    field = user.window.model.cards[-1].field
    user.type("log(x)")
    assert "ln or log10" in field.problem.text()
    assert user.result.terms == ["1", "x"]
    user.type("sqrt(x)", field)
    assert not field.problem.isVisible()
    assert user.result.terms == ["1", "x", "sqrt(x)"]


@pytest.mark.parametrize("family", [f for f in FAMILIES.values() if f.count], ids=lambda f: f.name)
def test_every_family_can_be_added_from_the_menu(start, family):
    user = start()
    user.command("Monthly readings")
    user.press("Line")
    q = user.result.q
    user.command(family.title)
    assert user.result.q < q


def test_several_predictors_show_observed_against_fitted(start):
    user = start()
    user.command("Reaction yield")
    assert user.plot.plotted.x_label == "fitted yield"


def test_the_contributions_of_the_terms_add_up_to_the_curve(user):
    user.press("Quadratic")
    user.command("Each Term")
    traces = {line.label: line.trace(user.plot.frame)[1] for line in user.plot.plotted.lines}
    assert_allclose(traces["1"] + traces["time"] + traces["time²"], traces["fit"])


def test_an_undefined_term_offers_to_exclude_its_rows(start, table_file):
    user = start(table_file(t=[0, 1, 2, 4], v=[9, 1, 2, 3]))
    user.press("Log")
    assert "row 1" in user.window.results.problem.label.text()
    user.press("Exclude this row")
    assert_allclose(user.result.coefficients, [1, 1 / np.log(2)])
