"""The residual plot is as tall as the residuals of the rows that were fitted."""

import re

import numpy as np
import pytest

from regress_gui import fit, render
from regress_gui.project import edits

X = np.arange(0, 20.5, 0.5)
Y = np.exp(X / 2)
USED = X <= 4
LARGEST = np.abs(Y - np.polyval(np.polyfit(X[USED], Y[USED], 1), X))[USED].max()
CHOICES = [{"x_range": (0, 4)}, {"where": "x <= 4"}]


def holds_just_the_rows_used(scale):
    return LARGEST < scale.high == -scale.low < 1.3 * LARGEST


@pytest.mark.parametrize("choice", CHOICES)
def test_rows_outside_a_range_or_filter_do_not_set_the_scale(start, table_file, choice):
    user = start(table_file(x=X, y=Y), **choice)
    frame = user.window.plots.residuals.frame
    assert holds_just_the_rows_used(frame.y)
    assert frame.x.high > 20
    assert user.plot.frame.y.high > Y.max()


def test_excluded_rows_do_not_set_the_scale(start, table_file):
    user = start(table_file(x=X, y=Y))
    user.session.apply(edits.exclude(np.flatnonzero(~USED)))
    user.settle()
    assert holds_just_the_rows_used(user.window.plots.residuals.frame.y)


@pytest.mark.parametrize("choice", CHOICES)
def test_a_figure_has_the_same_scale(choice):
    below = render(fit({"x": X, "y": Y}, **choice), "svg").partition('id="axes_2"')[2]
    ticks = re.findall(r'id="ytick_\d+".*?>([−\d.]+)</text>', below, re.DOTALL)
    assert LARGEST / 3 < max(float(tick.replace("−", "-")) for tick in ticks) < 1.3 * LARGEST
