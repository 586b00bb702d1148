"""Weights reach every method and every statistic. The references get rows multiplied by √w."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import curve_fit
from sklearn.linear_model import Lasso, Ridge

from regress_gui import fit
from regress_gui.fitting.solving import solve

RANDOM = np.random.default_rng(0)
X, Z = np.repeat(np.arange(1.0, 11), 4), RANDOM.normal(size=40)
W = RANDOM.uniform(0.2, 9, 40)
Y = 2 + X + 0.05 * X**2 + RANDOM.standard_t(3, 40) / np.sqrt(W)
DATA = {"x": X, "y": Y, "z": Z, "w": W, "s": W**-0.5}
LINE, ROOTS = sm.add_constant(X), np.sqrt(W)
WHITENED = sm.OLS(Y * ROOTS, LINE * ROOTS[:, None]).fit()


def weighted(**options):
    return fit(DATA, x="x", y="y", weights="w", **options)


def assert_scored_by_the_weights(result, fitted):
    q = W @ (Y - fitted) ** 2
    assert_allclose(result.q, q, rtol=1e-6)
    assert_allclose(1 - result.r_squared, q / (W @ (Y - np.average(Y, weights=W)) ** 2), rtol=1e-6)


def test_each_rows_influence_is_that_of_the_whitened_fit():
    rows, peer = weighted().analysis("influence"), WHITENED.get_influence()
    assert_allclose(rows["leverage"], peer.hat_matrix_diag)
    assert_allclose(rows["studentized"], peer.resid_studentized_external)
    assert_allclose(rows["cooks_distance"], peer.cooks_distance[0])
    assert_allclose(rows["leave_one_out"] * ROOTS, peer.resid_press)


def test_summary_statistics_weigh_only_what_they_should():
    found, residuals = weighted().analysis("statistics"), WHITENED.resid / ROOTS
    assert_allclose(found["press"], WHITENED.get_influence().ess_press)
    assert_allclose(found["durbin_watson"], sm.stats.durbin_watson(WHITENED.resid))
    assert_allclose(found["log_likelihood"], sm.WLS(Y, LINE, W).fit().llf)
    assert_allclose(found["mse"], np.mean(residuals**2))
    assert_allclose(found["mae"], np.mean(np.abs(residuals)))
    assert_allclose(found["relative_error"], 100 * np.mean(np.abs(residuals / Y)))


def test_the_likelihood_with_known_errors_is_the_normal_density():
    result = fit(DATA, x="x", y="y", sigma="s")
    density = stats.norm.logpdf(Y, LINE @ WHITENED.params, DATA["s"]).sum()
    assert_allclose(result.analysis("statistics")["log_likelihood"], density)


def test_the_analysis_of_variance_is_weighted():
    line, means = sm.WLS(Y, LINE, W).fit(), sm.WLS(Y, 1.0 * (X[:, None] == X[::4]), W).fit()
    sheet = weighted().analysis("anova")
    squares = [line.ess, line.ssr, line.ssr - means.ssr, means.ssr, line.centered_tss]
    assert_allclose(sheet["sum of squares"], squares)
    assert_allclose([sheet["f"][2], sheet["p"][2]], means.compare_f_test(line)[:2])
    through_origin = weighted(basis="x").analysis("anova")
    assert_allclose(through_origin["f"][0], sm.WLS(Y, X, W).fit().fvalue)


def test_variance_inflation_is_weighted():
    expected = 1 / (1 - sm.WLS(Z, LINE, W).fit().rsquared)
    assert_allclose(weighted(basis="1, x, z").analysis("vif")["vif"][1:], expected)


def test_the_weighted_normal_equations_hold():
    assert_allclose(weighted().analysis("normal-equations")["Xᵀ(y − Xβ)"], 0, atol=1e-9)


def test_the_error_of_test_rows_is_weighted():
    held = Z > 0.5
    beta = sm.WLS(Y[~held], LINE[~held], W[~held]).fit().params
    expected = np.sqrt(np.mean((W * (Y - LINE @ beta) ** 2)[held]))
    assert_allclose(weighted(test="z > 0.5").test_rmse, expected)


def test_robust_errors_are_those_of_the_whitened_fit():
    assert_allclose(weighted(errors="hc3").standard_errors, WHITENED.HC3_se)
    peer = WHITENED.get_robustcov_results("HAC", maxlags=3, use_correction=False)
    assert_allclose(weighted(errors="newey-west", lag=3).standard_errors, peer.bse)


def test_hubers_fit_is_that_of_the_whitened_rows():
    peer = sm.RLM(Y * ROOTS, LINE * ROOTS[:, None]).fit(tol=1e-12, conv="coefs", maxiter=500)
    result = weighted(method="huber")
    assert_allclose(result.coefficients, peer.params, rtol=1e-6)
    assert_allclose(result.standard_errors, peer.bse, rtol=1e-6)
    assert_scored_by_the_weights(result, LINE @ peer.params)


@pytest.mark.parametrize(
    ("method", "peer"), [("ridge", Ridge(3)), ("lasso", Lasso(0.1, tol=1e-12))]
)
def test_a_penalty_takes_the_weights_as_averaging_one(method, peer):
    design = np.column_stack([X, Z])
    scales = np.sqrt(np.diag(np.cov(design.T, aweights=W, ddof=0)))
    peer.fit(design / scales, Y, sample_weight=W / W.mean())
    result = weighted(basis="1, x, z", method=method, penalty=peer.alpha)
    assert_allclose(result.coefficients, [peer.intercept_, *peer.coef_ / scales], atol=1e-8)
    assert_scored_by_the_weights(result, peer.predict(design / scales))


def test_a_nonlinear_fit_is_scored_by_its_weights():
    def curve(x, a, b):
        return a * x**b

    beta, covariance = curve_fit(curve, X, Y, sigma=DATA["s"], xtol=1e-14, ftol=1e-14)
    result = weighted(equation="a*x^b")
    assert_allclose(result.covariance, covariance, rtol=1e-5)
    assert_scored_by_the_weights(result, curve(X, *beta))


def test_gradient_descent_takes_the_weights_as_averaging_one():
    """The functions are standardized, so a step at rate 1 lands on the line."""
    sheet = weighted(learning_rate=1, steps=1).analysis("descent")
    assert_allclose([sheet["β of 1"][1], sheet["β of x"][1]], WHITENED.params)


def test_with_errors_in_x_a_residual_is_weighted_by_its_effective_variance():
    result = fit(DATA, x="x", y="y", sigma="s", sigma_x="0.5")
    weights = 1 / (1 / W + (0.5 * result.coefficients[1]) ** 2)
    peer = sm.OLS(result.residuals * weights**0.5, LINE * weights[:, None] ** 0.5).fit()
    found = result.analysis("statistics")["durbin_watson"]
    assert_allclose(found, sm.stats.durbin_watson(peer.model.endog), rtol=1e-8)


@pytest.mark.parametrize(
    "options",
    [
        {"weights": "w"},
        {"sigma": "sqrt(fit)"},
        {"sigma": "s", "sigma_x": "0.5"},
        {"weights": "w", "equation": "a*x^b"},
        {"weights": "w", "method": "huber"},
    ],
)
def test_a_resample_is_the_fit_of_its_rows_repeated(options):
    counts = np.bincount(np.random.default_rng(1).integers(40, size=40), minlength=40)
    data = {**DATA, "y": np.abs(Y)}
    problem = fit(data, x="x", y="y", **options).problem
    repeated = {name: np.repeat(values, counts) for name, values in data.items()}
    assert_allclose(
        solve(replace(problem, counts=counts.astype(float))).coefficients,
        fit(repeated, x="x", y="y", **options).coefficients,
        rtol=1e-5,
    )
