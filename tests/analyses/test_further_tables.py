"""Numbers beside the coefficients, each against its definition or another library."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from sklearn.metrics import confusion_matrix

from regress_gui import fit
from regress_gui.fitting.methods.folds import folds

RANDOM = np.random.default_rng(0)
X, Z = np.linspace(0, 5, 200), RANDOM.normal(size=200)
Y = 3 + np.sin(X) + RANDOM.normal(0, 0.3, 200)
DATA = {"x": X, "y": Y, "z": Z}
TRIALS = RANDOM.integers(1, 9, 200)
SUCCESSES = RANDOM.binomial(TRIALS, 1 / (1 + np.exp(3 - X)))
CLASSES = 1.0 * (RANDOM.random(200) < 1 / (1 + np.exp(3 - X)))


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def ridge_smoother(design, penalty):
    """The hat matrix of ridge with a free constant."""
    standardized = (design - design.mean(axis=0)) / design.std(axis=0)
    gram = standardized.T @ standardized + penalty * np.eye(design.shape[1])
    return 1 / len(design) + standardized @ np.linalg.solve(gram, standardized.T)


def test_a_logistic_fit_of_shares_is_the_binomial_model():
    data = {"x": X, "y": SUCCESSES / TRIALS, "trials": TRIALS}
    result = fit(data, method="logistic", weights="trials")
    outcomes = np.column_stack([SUCCESSES, TRIALS - SUCCESSES])
    peer = sm.GLM(outcomes, sm.add_constant(X), sm.families.Binomial()).fit(tol=1e-13)
    assert_allclose([result.coefficients, result.standard_errors], [peer.params, peer.bse], 1e-6)
    assert_allclose([result.deviance, result.null_deviance], [peer.deviance, peer.null_deviance])
    rows, influence = result.analysis("influence"), peer.get_influence()
    assert_allclose(rows["leverage"], influence.hat_matrix_diag, rtol=1e-6)
    assert_allclose(rows["studentized"], influence.resid_studentized, rtol=1e-6)


def test_the_slope_of_a_probability_has_the_error_of_the_delta_method():
    def slope(beta):
        above, below = (1 / (1 + np.exp(-beta[0] - beta[1] * (1 + h))) for h in (1e-4, -1e-4))
        return (above - below) / 2e-4

    result = fit({"x": X, "y": CLASSES}, method="logistic", at="1")
    beta, sheet = result.coefficients, result.analysis("predictions")
    gradient = np.array([slope(beta + h) - slope(beta - h) for h in 1e-4 * np.eye(2)]) / 2e-4
    assert_allclose(sheet["slope"], slope(beta), rtol=1e-6)
    assert_allclose(sheet["slope_error"] ** 2, gradient @ result.covariance @ gradient, rtol=1e-5)


def test_the_confusion_matrix_has_the_observed_classes_in_its_rows():
    result = fit({"x": X, "y": CLASSES}, method="logistic")
    expected = confusion_matrix(CLASSES, result.fitted > 0.5)
    assert expected[0, 1] != expected[1, 0]
    assert [list(row[1:]) for row in result.analysis("confusion").rows()] == expected.tolist()


@pytest.mark.parametrize("part", [(), ("1", "x"), ("x^2",), ("1", "x", "x^2")])
def test_a_prediction_and_its_slope_have_the_errors_of_their_contrasts(part):
    result = fit(DATA, basis="poly(x, 3)", at="2", part=part)
    peer = sm.OLS(Y, np.vander(X, 4, increasing=True)).fit()
    chosen = [term in part or not part for term in result.terms]
    contrasts = peer.t_test(np.array([[1, 2, 4, 8], [0, 1, 4, 12]]) * chosen)
    sheet = result.analysis("predictions")
    assert_allclose([*sheet["fit"], *sheet["slope"]], contrasts.effect)
    assert_allclose([*sheet["standard_error"], *sheet["slope_error"]], contrasts.sd)


def test_the_automatic_lag_is_andrews_rule():
    y = X + lfilter([1], [1, -0.8], Z)
    residuals = sm.OLS(y, sm.add_constant(X)).fit().resid
    rho = sm.tsa.acf(residuals, nlags=1)[1]
    alpha = 4 * rho**2 / ((1 - rho) ** 2 * (1 + rho) ** 2)
    assert fit({"x": X, "y": y}, errors="newey-west").lag == int(1.1447 * (alpha * 200) ** (1 / 3))


@pytest.mark.parametrize("basis", ["poly(x, 2)", "chebyshev(x, 2)"])
def test_the_sweep_of_degrees_has_training_test_and_cross_validated_errors(basis):
    result, held = fit(DATA, basis=basis, test="z > 1"), Z > 1
    sheet = result.analysis("degree-sweep")
    place = list(sheet["degree"]).index(3)

    def misses(trained):
        return Y - np.polyval(np.polyfit(X[trained], Y[trained], 3), X)

    parts = [np.isin(np.arange(200), rows) for rows in folds(result.problem)]
    squares = [misses(~held & ~part)[part] ** 2 for part in parts]
    mean, spread = np.concatenate(squares).mean(), np.std(list(map(np.mean, squares)), ddof=1)
    assert_allclose(sheet["training_rmse"][place], rms(misses(~held)[~held]))
    assert_allclose(sheet["test_rmse"][place], rms(misses(~held)[held]))
    assert_allclose(sheet["cv_error"][place], mean**0.5)
    assert_allclose(sheet["cv_error_spread"][place], (mean + spread / 10**0.5) ** 0.5 - mean**0.5)


def test_the_sweep_of_penalties_follows_the_hat_matrix_of_ridge():
    sheet = fit(DATA, basis="poly(x, 3)", method="ridge").analysis("penalty-sweep")
    for place in (40, 60, 80):
        smoother = ridge_smoother(X[:, None] ** [1, 2, 3], sheet["penalty"][place])
        assert_allclose(sheet["training_rmse"][place], rms(Y - smoother @ Y))
        assert_allclose(sheet["effective_parameters"][place], np.trace(smoother))


def test_the_bias_and_variance_of_ridge_follow_its_hat_matrix():
    result = fit(DATA, basis="poly(x, 3)", method="ridge", penalty=2, truth="3 + sin(x)")
    sheet, truth = result.analysis("bias-variance"), 3 + np.sin(X)
    place, smoother = list(sheet["degree"]).index(3), ridge_smoother(X[:, None] ** [1, 2, 3], 2)
    assert_allclose(sheet["bias²"][place], rms(smoother @ truth - truth) ** 2)
    assert_allclose(sheet["variance"][place], rms(Y - truth) ** 2 * np.sum(smoother**2) / 200)


def quantities(y, basis):
    sheet = fit({"x": X, "y": y}, basis=basis).analysis("derived")
    return dict(zip(sheet["quantity"], sheet["value"], strict=True))


def test_rates_and_times_mean_what_they_say():
    halving, doubling = quantities(2 ** (-X / 3), "decay(x)"), quantities(2 ** (X / 3), "growth(x)")
    assert_allclose([halving["half_life"], halving["rate"]], [3, -np.log(2) / 3])
    assert_allclose(doubling["doubling_time"], 3)
    # The energy falls by 1/e in Q radians, so the amplitude does in 2Q.
    ringing = quantities(np.exp(-10 * X / (2 * 12)) * np.sin(10 * X + 1), "damped(x)")
    assert_allclose([ringing["quality_factor"], ringing["frequency"]], [12, 10 / (2 * np.pi)])


def test_a_wave_has_its_amplitude_and_phase():
    found = quantities(2 * np.sin(2 * np.pi * X + 0.3), "fourier(x, 1, period=1)")
    assert_allclose(list(found.values()), [2, 0.3])


def test_a_percentage_error_of_a_transformed_y_is_taken_at_the_fit():
    """5% of y is 0.05 in ln y, wherever y was measured."""
    result = fit({"x": X, "v": np.exp(Y)}, y="ln(v)", sigma="5%")
    peer = sm.OLS(Y, sm.add_constant(X)).fit()
    assert_allclose(result.coefficients, peer.params)
    assert_allclose(result.standard_errors, peer.bse * 0.05 / peer.scale**0.5)
