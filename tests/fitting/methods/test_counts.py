"""Errors that depend on the fit, where the maximum of the likelihood is at or near σ = 0."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import xlogy

from regress_gui import InputError, fit
from regress_gui.analyses.selection.resampling import resamples

ELEVEN, FORTY = np.arange(11.0), np.linspace(0, 10, 40)
FALLING = {"x": np.arange(8.0), "y": np.array([5, 3, 2, 1, 0, 0, 0, 0.0])}


def polynomial(x, *beta):
    return np.polyval(beta[::-1], x)


def decay(x, height, rate, base=0):
    return height * np.exp(-rate * x) + base


def peak(x, height, centre, width, base=0):
    return height * np.exp(-((x - centre) ** 2) / width) + base


def poisson_loss(mean, y):
    return np.sum(mean - xlogy(y, np.maximum(mean, 1e-300)))


def least_loss(loss, curve, start):
    """By SciPy's constrained optimizer, for a curve that may not be negative."""
    with np.errstate(all="ignore"):
        found = minimize(
            lambda beta: loss(curve(beta)),
            start,
            method="SLSQP",
            constraints={"type": "ineq", "fun": curve},
            options={"ftol": 1e-13, "maxiter": 500},
        )
    mean = curve(found.x)
    return found.fun + len(mean) * max(0, -mean.min())  # Less any gain from going below zero.


def on_boundary(result):
    return any("on a boundary" in note for note in result.notes)


@pytest.mark.parametrize(
    ("x", "model", "truth", "options", "trials"),
    [
        (ELEVEN, polynomial, (0.3, 0.2), {}, 100),
        (ELEVEN, polynomial, (0.05, 0.02), {}, 40),
        (FORTY, polynomial, (1.65, -0.8, 0.1), {"basis": "poly(x, 2)"}, 15),
        (FORTY, decay, (30, 1, 0.03), {"equation": "A*exp(-k*x) + c"}, 6),
        (FORTY, peak, (30, 3, 0.5, 0.02), {"equation": "A*exp(-(x - m)^2/w) + c"}, 18),
    ],
    ids=["line", "sparse line", "parabola", "decay", "peak"],
)
def test_low_counts_get_poissons_maximum_likelihood(x, model, truth, options, trials):
    boundaries = 0
    for seed in range(trials):
        y = np.random.default_rng(seed).poisson(model(x, *truth))
        result = fit({"x": x, "y": y}, sigma="sqrt(fit)", **options)
        mean = model(x, *result.coefficients)
        best = least_loss(lambda mean, y=y: poisson_loss(mean, y), lambda b: model(x, *b), truth)
        assert poisson_loss(mean, y) < best + 1e-6
        assert mean.min() > -1e-7
        assert np.isfinite([result.q, *result.standard_errors]).all()
        assert (result.standard_errors > 0).all()
        assert not result.doubts
        assert on_boundary(result) == (mean.min() < 1e-9) or 1e-12 < mean.min() < 1e-6
        boundaries += on_boundary(result)
    assert boundaries


def test_a_fit_on_the_boundary_says_so_and_gives_its_row_an_error_of_one_count():
    result = fit(FALLING, sigma="sqrt(fit)")
    # Through (7, 0) the line is b·(7 − x), and the likelihood is greatest at b = Σy/Σ(7 − x).
    assert_allclose(result.coefficients, [7 * 11 / 28, -11 / 28], rtol=1e-8)
    assert "on a boundary: it makes σ zero in row 8," in " ".join(result.notes)
    variances = np.append(11 / 28 * (7 - FALLING["x"][:7]), 1)
    design = np.vander(FALLING["x"], 2, increasing=True)
    covariance = np.linalg.inv(design.T @ (design / variances[:, None]))
    assert_allclose(result.covariance, covariance, rtol=1e-5)
    assert_allclose(result.q, np.sum(result.residuals**2 / variances), rtol=1e-8)


def test_a_long_stretch_of_zeros_keeps_a_flexible_curve_from_going_negative():
    x = np.linspace(0, 10, 300)
    y = np.random.default_rng(0).poisson(3 * np.maximum(0, x - 6))
    result = fit({"x": x, "y": y}, basis="poly(x, 4)", sigma="sqrt(fit)")
    design = np.polynomial.legendre.legvander(x / 5 - 1, 4)
    best = least_loss(lambda mean: poisson_loss(mean, y), design.dot, [3, 0, 0, 0, 0])
    assert_allclose(poisson_loss(result.fitted, y), best, atol=1e-5)
    assert result.fitted.min() > -1e-7


def test_counts_that_are_all_zero_in_a_group_or_everywhere_fit_zero():
    data = {"g": list("aaabbb"), "x": range(6), "y": [0, 0, 0, 4, 5, 9]}
    grouped = fit(data, basis="1, levels(g)", sigma="sqrt(fit)")
    assert grouped.coefficients[0] == 0
    assert_allclose(grouped.coefficients[1], 6)
    nothing = fit({"x": range(6), "y": [0] * 6}, sigma="sqrt(fit)")
    assert nothing.coefficients.tolist() == [0, 0]
    assert (nothing.standard_errors > 0.1).all()


def test_a_curve_that_is_zero_by_its_form_is_not_on_a_boundary():
    y = np.array([0, 1, 0, 2, 3, 1, 4])
    through_origin = fit({"x": range(7), "y": y}, basis="x", sigma="sqrt(fit)")
    assert_allclose(through_origin.coefficients, [11 / 21])
    assert_allclose(through_origin.standard_errors, [11**0.5 / 21])
    y = np.random.default_rng(1).poisson(peak(FORTY, 30, 3, 0.05))
    tailed = fit({"x": FORTY, "y": y}, equation="A*exp(-(x - m)^2/w)", sigma="sqrt(fit)")
    best = least_loss(lambda mean: poisson_loss(mean, y), lambda b: peak(FORTY, *b), (30, 3, 0.05))
    assert poisson_loss(tailed.fitted, y) < best + 1e-7
    assert np.isfinite([tailed.q, *tailed.standard_errors]).all()
    assert not on_boundary(through_origin)
    assert not on_boundary(tailed)


@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_relative_weights_find_the_same_boundary_in_any_unit(unit):
    result = fit({**FALLING, "y": FALLING["y"] * unit}, weights="1/fit")
    assert_allclose(result.coefficients / unit, [7 * 11 / 28, -11 / 28], rtol=1e-8)
    assert_allclose(
        result.standard_errors / unit, fit(FALLING, weights="1/fit").standard_errors, rtol=1e-5
    )


def test_shares_have_a_boundary_at_each_end():
    y = np.array([0, 0, 1, 2, 4, 5, 5]) / 5
    result = fit({"x": range(7), "y": y}, sigma="sqrt(fit*(1 - fit)/5)")
    assert_allclose(result.coefficients, [0, 1 / 6], atol=1e-8)
    assert "rows 1 and 7" in " ".join(result.notes)


def test_reweighting_that_would_swing_for_ever_settles():
    x = np.linspace(1, 10, 15)
    design = np.vander(x, 3, increasing=True)
    for seed in range(10):
        y = np.exp(x) * np.random.default_rng(seed).gamma(20, 0.05, 15)
        mean = fit({"x": x, "y": y}, basis="poly(x, 2)", weights="1/fit^2").fitted
        scores = design * ((y - mean) / mean**2)[:, None]
        assert_allclose(scores.sum(axis=0) / np.abs(scores).sum(axis=0), 0, atol=1e-7)


def test_every_resample_of_a_fit_on_the_boundary_is_fitted():
    y = np.random.default_rng(3).poisson(0.2 * FORTY)
    result = fit({"x": FORTY, "y": y}, sigma="sqrt(fit)")
    assert on_boundary(result)
    assert len(list(resamples(result, 40))) == 40


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({"basis": "x"}, 1),
        ({"hold": "b0 = 0"}, 1),
        ({"through": "6, 0"}, 8),
        ({"method": "huber"}, 8),
        ({"method": "minimax"}, 8),
        ({"sigma_x": "0.1"}, 8),
    ],
)
def test_a_fit_that_cannot_keep_sigma_positive_names_the_row(options, row):
    with pytest.raises(InputError, match=rf"makes them zero.* row {row}\."):
        fit(FALLING, sigma="sqrt(fit)", **options)
