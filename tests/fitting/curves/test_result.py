"""The result of several curves, against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from regress_gui import InputError, compare, fit

X, GROUP = np.tile(np.linspace(0, 5, 9), 3), np.repeat([0, 1, 2], 9)
NOISE = np.random.default_rng(1).normal(0, 0.05, 27) * (1 + GROUP)
LINES = {"x": X, "y": GROUP + 2 * X + NOISE, "g": np.array(list("abc"))[GROUP]}
DECAYS = LINES | {"y": (3 + GROUP) * np.exp(-X / 1.5) + NOISE}
DUMMIES = np.eye(3)[GROUP]
DECAY = {"equation": "A*exp(-x/tau)", "group": "g"}


def test_independent_curves_each_have_their_own_scatter():
    result = fit(LINES, group="g")
    each = [sm.OLS(LINES["y"][k == GROUP], sm.add_constant(X[:9])).fit() for k in range(3)]
    assert_allclose(result.standard_errors, np.array([one.bse for one in each]).T.ravel())
    assert_allclose(result.p_values, np.array([one.pvalues for one in each]).T.ravel(), rtol=1e-6)
    assert_allclose(result.covariance[1::3, 1::3], each[1].cov_params())
    assert not result.covariance[0, [1, 2, 4, 5]].any()
    assert_allclose(result.residuals, np.concatenate([one.resid for one in each]), atol=1e-12)
    assert (result.n, result.dof) == (27, 21)


@pytest.mark.parametrize("scope", [{"shared": "x"}, {"shared": "b1"}, {"separate": "1"}], ids=str)
def test_parallel_lines_are_an_analysis_of_covariance(scope):
    result, peer = fit(LINES, group="g", **scope), sm.OLS(LINES["y"], np.c_[DUMMIES, X]).fit()
    assert result.terms == ["1_a", "1_b", "1_c", "x"]
    assert_allclose(result.confidence_intervals, peer.conf_int(), rtol=1e-5)
    assert_allclose(result.covariance, peer.cov_params(), rtol=1e-7)
    assert_allclose([result.q, result.r_squared], [peer.ssr, peer.rsquared])
    at = fit(LINES, group="g", at=7, **scope).analysis("predictions")
    frame = peer.get_prediction(np.c_[np.eye(3), [7] * 3]).summary_frame()
    assert at["group"] == list("abc")
    assert_allclose(at["low"], frame["mean_ci_lower"])
    assert_allclose(at["prediction_high"], frame["obs_ci_upper"])


def test_a_shared_shape_is_scipys_global_fit():
    def model(x, *p):
        return np.array(p[:3])[GROUP] * np.exp(-x / p[3])

    values, covariance = curve_fit(model, X, DECAYS["y"], [3, 4, 5, 1], xtol=1e-13, ftol=1e-13)
    result = fit(DECAYS, shared="tau", **DECAY)
    assert_allclose(result.coefficients, values, rtol=1e-6)
    assert_allclose(result.covariance, covariance, rtol=1e-4)
    assert_allclose(result.member("b").covariance, covariance[1::2, 1::2], rtol=1e-4)
    found = result.predict({"x": [1, 1], "g": ["c", "z"]})
    assert_allclose(found, [values[2] * np.exp(-1 / values[3]), np.nan], rtol=1e-6)


@pytest.mark.parametrize("shared", ["", "tau"])
def test_a_value_can_be_held_in_one_curve_or_in_all(shared):
    one = fit(DECAYS, hold="A_b = 4", shared=shared, **DECAY)
    assert (one.coefficients[1], one.standard_errors[1]) == (4, 0)
    assert one.standard_errors[[0, 2]].all()
    every = fit(DECAYS, hold="A = 4", shared=shared, **DECAY)
    assert (every.terms[0], every.coefficients[0]) == ("A", 4)


def test_a_curve_that_fails_stops_no_other():
    data = {name: values[:19] for name, values in DECAYS.items()}
    sheet = fit(data, **DECAY).analysis("groups")
    assert_allclose(sheet["tau"][:2], fit(DECAYS, **DECAY).analysis("groups")["tau"][:2], rtol=1e-6)
    assert np.isnan(sheet["tau"][2])
    assert "only 1 row" in sheet["doubts"][2]
    assert list(sheet.alarms) == [False, False, True]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shared": "k"}, "no parameter k"),
        ({"shared": "A", "separate": "A"}, "both shared and separate"),
        ({"shared": "A", "hold": "A_a = 1"}, "A is shared"),
        ({"hold": "A_z = 1"}, "no parameter A_z"),
    ],
)
def test_settings_that_cannot_hold_are_refused(options, words):
    with pytest.raises(InputError, match=words):
        fit(DECAYS, **DECAY, **options)


def test_a_prediction_needs_to_be_told_its_curve():
    with pytest.raises(InputError, match="give values for the column g"):
        fit(LINES, group="g").predict({"x": [1]})


def test_sharing_among_one_curve_changes_nothing():
    assert_allclose(fit(LINES, shared="x").coefficients, np.polyfit(X, LINES["y"], 1)[::-1])


def test_a_column_that_is_constant_in_each_curve_is_no_predictor():
    data = DECAYS | {"dose": 3.0 + GROUP}
    result = fit(data, x="x", y="y", equation="F*dose*exp(-x/tau)", group="g")
    plain = fit(DECAYS, **DECAY)
    assert not result.predictors
    assert_allclose(result.coefficients[:3] * [3, 4, 5], plain.coefficients[:3], rtol=1e-6)
    assert_allclose(result.along(X[:9], np.arange(3)).ravel(), plain.fitted, rtol=1e-6)


def test_whole_fits_are_compared_by_an_f_test():
    peers = [
        sm.OLS(LINES["y"], design).fit()
        for design in (np.c_[DUMMIES, X], np.c_[DUMMIES, DUMMIES * X[:, None]])
    ]
    sheet = compare(parallel=fit(LINES, group="g", shared="x"), free=fit(LINES, group="g"))
    assert_allclose(sheet["p"][1], peers[1].compare_f_test(peers[0])[1])
    assert_allclose(sheet["bic"], [peer.bic for peer in peers])
    assert np.isfinite(sheet["cv_error"]).all()
