"""Averaging replicates changes the picture, and not the answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regress_gui import InputError, Result
from regress_gui.fitting.attempt import fit_table
from regress_gui.formula.evaluation import Values
from regress_gui.options import fit_of
from regress_gui.project.edits.reshaping import average_replicates
from regress_gui.project.project import Project
from regress_gui.readers.arrays import table_from

X = np.repeat([1.0, 2, 4, 8, 16], [3, 3, 2, 1, 3])
RANDOM = np.random.default_rng(0)
DATA = {
    "x": X,
    "y": 60 * X / (100 + X) + 0.3 * np.sqrt(X) + RANDOM.normal(0, 0.5, 12),
    "s": RANDOM.uniform(0.3, 1, 12),
}


def before_and_after(data, **options):
    project = Project.of(table_from(data), None, fit_of(**{"x": "x", "y": "y"} | options))
    averaged = average_replicates().apply(project)
    return [Result.of(fit_table(one.table, one.fit)) for one in (project, averaged)]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": "1/x^2"},
        {"weights": "1/s^2"},
        {"sigma": "s"},
        {"sigma": "10%"},
        {"y": "y^2", "basis": "poly(x, 2)", "sigma": 0.5},
        {"equation": "V*x/(K + x)"},
    ],
)
def test_the_means_give_the_intervals_of_the_measurements(options):
    raw, means = before_and_after(DATA, at=3, **options)
    assert means.n == 5
    for name in ("coefficients", "standard_errors", "confidence_intervals", "p_values"):
        assert_allclose(getattr(means, name), getattr(raw, name), rtol=1e-4)
    if (
        "s" not in str(options.get("weights", "") or options.get("sigma", ""))
        and "y" not in options
    ):
        ends = [one.analysis("predictions")["prediction_high"] for one in (raw, means)]
        assert_allclose(*ends, rtol=1e-4)


def test_the_error_bars_are_the_standard_errors_of_the_means():
    _, means = before_and_after(DATA)
    bars = Values(means.table, slice(0, 5)).of(means.problem.weighting.bars)
    assert_allclose(bars[0], DATA["y"][:3].std(ddof=1) / np.sqrt(3))
    assert np.isnan(bars[3])


def test_each_group_keeps_its_own_means():
    data = {"x": [1, 1, 2, 2] * 2, "y": [1, 3, 4, 6, 11, 13, 24, 26], "drug": [*"AAAABBBB"]}
    _, means = before_and_after(data, group="drug")
    assert means.table["y"].values(slice(0, 4)).tolist() == [2, 12, 5, 25]
    assert means.analysis("groups")["x"] == pytest.approx([3, 13])


def test_shares_keep_their_number_of_trials():
    data = {"x": np.repeat([1, 2, 3], 6), "y": [0] * 5 + [1, 0, 1] * 3 + [1] * 4}
    raw, means = before_and_after(data, method="logistic")
    assert_allclose(means.standard_errors, raw.standard_errors, rtol=1e-6)


def test_rows_with_errors_in_x_are_not_averaged():
    with pytest.raises(InputError, match="errors in x"):
        before_and_after(DATA, sigma=1, sigma_x=0.1)
