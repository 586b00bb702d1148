"""Whole jobs on public data, from opening the file to the export."""

import json

import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF


def drag_undo_export(user, path, answer_dialog):
    q = user.result.q
    user.drag(user.point(40), user.point(40) + QPointF(0, -60))
    assert user.result.q > q
    user.keys("Ctrl+Z")
    answer_dialog(path)
    user.command("Coefficients as JSON")
    return json.loads(path.read_text())


def test_mauna_loa_as_a_quadratic_with_two_yearly_harmonics(
    start, shared_data, tmp_path, answer_dialog
):
    user = start(shared_data / "real" / "co2_mm_mlo.csv")
    assert (user.result.x, user.result.y) == ("decimal date", "average")
    user.press("Season")
    user.window.model.cards[0].slider.setFocus()
    user.keys("Right")
    exported = drag_undo_export(user, tmp_path / "co2.json", answer_dialog)
    t = np.array(user.values("decimal date")) - 2000
    waves = [f(2 * np.pi * k * t) for k in (1, 2) for f in (np.sin, np.cos)]
    peer = sm.OLS(user.values("average"), np.column_stack([t**0, t, t**2, *waves])).fit()
    assert_allclose(exported["coefficients"][2:], peer.params[2:], rtol=1e-8)
    assert_allclose(exported["standard_errors"][2:], peer.bse[2:], rtol=1e-8)


def test_the_nuclear_equation_of_state(start, shared_data, tmp_path, answer_dialog):
    path = shared_data / "real" / "EoS.csv"
    user = start(path)
    user.type("1, x^(2/3), x, x^(4/3), x^(5/3)", user.window.model.line)
    exported = drag_undo_export(user, tmp_path / "eos.json", answer_dialog)
    x, y = np.loadtxt(path, delimiter=",").T
    peer = sm.OLS(y, x[:, None] ** (np.array([0, 2, 3, 4, 5]) / 3)).fit()
    assert_allclose(exported["coefficients"], peer.params, rtol=1e-8)
