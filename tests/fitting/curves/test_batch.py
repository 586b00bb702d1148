"""Curves that are fitted all at once, against SciPy and against fits of one curve."""

import numpy as np
import pytest
from scipy.optimize import curve_fit, least_squares

from regress_gui import InputError, fit
from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.dragging import follower
from regress_gui.project.edits import moved
from tests.fitting.curves.plates import DECAY, FAMILIES, LOGISTIC, PEAK, fitted, one_of, plate


def assert_as_alone(data, curves, rtol=1e-6, **options):
    result = fitted(data, **options)
    for curve in curves:
        alone = fit(one_of(data, curve), x="x", y="y", **options)
        np.testing.assert_allclose(result.estimates.values[curve], alone.coefficients, rtol)
        np.testing.assert_allclose(result.errors[curve], alone.standard_errors, 10 * rtol)
        assert result.estimates.norms[curve] == pytest.approx(alone.residual_norm, 1e-7)
        assert result.trouble(curve) == " ".join(alone.doubts)
    return result


@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize("equation", FAMILIES)
def test_each_curve_reaches_what_scipy_does_from_the_truth(equation, ragged):
    data, truths = plate(equation, 120, ragged=ragged)
    result, function = fitted(data, equation=equation), FAMILIES[equation][0]
    for curve, truth in enumerate(truths):
        x, y, _ = one_of(data, curve).values()
        values, covariance = curve_fit(function, x, y, truth, ftol=1e-13, maxfev=50_000)
        q, errors = np.sum((y - function(x, *values)) ** 2), np.sqrt(np.diag(covariance))
        assert result.estimates.norms[curve] ** 2 <= q * (1 + 1e-7)
        if not result.trouble(curve):
            assert (np.abs(result.estimates.values[curve] - values) < 1e-3 * errors).all()
            np.testing.assert_allclose(result.errors[curve], errors, 2e-3)
    assert len(result.estimates.doubts) < 15
    residuals = np.bincount(data["g"], result.residuals**2)
    np.testing.assert_allclose(residuals, result.estimates.norms**2, 1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {"basis": "1, gaussian(x)"},
        {"equation": PEAK, "hold": "c = 1"},
        {"equation": PEAK, "bounds": "c > 1, s < 1.5"},
        {"equation": PEAK, "start": "s = -1"},
        {"equation": PEAK, "sigma": "0.02 + 0.01*x"},
        {"equation": PEAK, "weights": "1/x"},
        {"basis": "poly(x, 3)"},
        {"basis": "poly(x, 2), sin(x)", "hold": "b1 = 1"},
        {"basis": "chebyshev(x, 5)"},
    ],
    ids=str,
)
def test_a_curve_among_many_is_fitted_as_it_is_alone(options):
    assert_as_alone(plate(PEAK, 30)[0], range(0, 30, 5), **options)


def test_curves_may_differ_by_orders_of_magnitude_in_x_and_y():
    data, _ = plate(PEAK, 60)
    scales = 10 ** np.random.default_rng(1).uniform(-6, 6, (2, 60))
    scaled = {**data, "x": data["x"] * scales[0, data["g"]], "y": data["y"] * scales[1, data["g"]]}
    expected = fitted(data, equation=PEAK).estimates.values * scales[[1, 0, 0, 1]].T
    np.testing.assert_allclose(fitted(scaled, equation=PEAK).estimates.values, expected, 1e-6)


def test_a_formula_may_read_other_columns():
    data, _ = plate(DECAY, 30)
    data["z"] = np.random.default_rng(2).uniform(0, 3, len(data["x"]))
    data["y"] = data["y"] + 2 * data["z"] ** 1.5
    assert_as_alone(data, (0, 11, 29), equation="a*exp(-k*x) + c + b*z^n")


def test_the_rates_of_absorption_and_elimination_come_in_one_order(shared_data):
    path, equation = (
        shared_data / "real" / "theoph.csv",
        "Dose*ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))",
    )
    options = {"x": "Time", "y": "conc", "equation": equation}
    ka, _, ke = fit(path, group="Subject", **options).estimates.values.T
    assert (ka > ke).all()
    assert ka[0] == pytest.approx(fit(path, where="Subject == 1", **options).coefficients[0])


def test_one_curve_can_have_a_value_held_or_bounded():
    data, _ = plate(DECAY, 20)
    result = fitted(data, equation=DECAY, hold="k_3 = 0.4, c_4 = 1", bounds="a_5 < 2")
    for curve, options in {
        3: {"hold": "k = 0.4"},
        4: {"hold": "c = 1"},
        5: {"bounds": "a < 2"},
        6: {},
    }.items():
        alone = fit(one_of(data, curve), x="x", y="y", equation=DECAY, **options)
        np.testing.assert_allclose(result.estimates.values[curve], alone.coefficients, 1e-6)
        np.testing.assert_allclose(result.errors[curve], alone.standard_errors, 1e-5)


def test_flat_short_and_undefined_curves_are_marked_and_stop_no_other():
    data, _ = plate(LOGISTIC, 60)
    clean = fitted(data, equation=LOGISTIC).estimates.values
    data["y"][data["g"] == 0] = 0
    data["y"][data["g"] == 1] = 3 + 0.05 * np.cos(np.pi * np.arange(24))
    data["y"][np.flatnonzero(data["g"] == 2)[2:]] = np.nan
    data["x"][np.flatnonzero(data["g"] == 3)[0]] = -1
    result = fitted(data, equation=LOGISTIC)
    assert "cannot determine" in result.trouble(0)
    assert "cannot determine" in result.trouble(1)
    assert "only 2 rows" in result.trouble(2)
    assert result.trouble(3)
    np.testing.assert_allclose(result.estimates.values[4:], clean[4:], 1e-6)


def test_decays_in_years_do_not_overflow():
    data, _ = plate(DECAY, 10)
    expected = fitted(data, equation=DECAY).estimates.values[:, 1]
    found = fitted({**data, "x": data["x"] + 2000}, equation=DECAY).estimates.values[:, 1]
    np.testing.assert_allclose(found, expected, 1e-6)


@pytest.mark.parametrize(("origin", "apart"), [(2000, 0), (1.7e9, 86_400)])
def test_cubics_far_from_zero_keep_their_digits(origin, apart):
    data, _ = plate(DECAY, 40)
    data["x"] = data["x"] + origin + apart * data["g"]
    result = assert_as_alone(data, (0, 39), 1e-10, basis="poly(x, 3)")
    x, y, _ = one_of(data, 39).values()
    assert result.fitted[39 * 24 + 5] == pytest.approx(np.polyfit(x - x[5], y, 3)[-1], 1e-9)


def test_a_line_through_one_x_fails_with_the_reason():
    data, _ = plate(DECAY, 20)
    data["x"][data["g"] == 7] = 3
    result = fitted(data, basis="1, x")
    assert list(result.estimates.failures) == [7]
    assert "All values of x are equal" in result.trouble(7)


def test_terms_that_no_curve_can_tell_apart_are_an_error():
    with pytest.raises(InputError, match=r"sin\(x\)\^2"):
        fitted(plate(DECAY, 20)[0], basis="1, sin(x)^2, cos(x)^2")


@pytest.mark.parametrize("equation", FAMILIES)
def test_shared_parameters_agree_with_one_dense_least_squares(equation):
    (function, usual), count = FAMILIES[equation], 5
    shared = [1, len(usual) - 1][: len(usual) - 1]
    data, truths = plate(equation, count, seed=3, ragged=True, shared=shared)
    names = fit(one_of(data, 0), x="x", y="y", equation=equation).terms
    result = fitted(data, equation=equation, shared=",".join(names[k] for k in shared))
    places = np.arange(truths.size).reshape(truths.shape)
    places[:, shared] = places[0, shared]
    kept, places = np.unique(places, return_inverse=True)

    def residuals(numbers):
        return function(data["x"], *numbers[places][data["g"]].T) - data["y"]

    dense = least_squares(
        residuals, truths.ravel()[kept], "3-point", xtol=1e-14, ftol=1e-14, gtol=1e-14
    )
    covariance = (
        np.linalg.inv(dense.jac.T @ dense.jac) * 2 * dense.cost / (len(data["x"]) - len(kept))
    )
    order = places[result.places]
    assert result.q == pytest.approx(2 * dense.cost, 1e-9)
    np.testing.assert_allclose(result.coefficients, dense.x[order], 1e-6)
    np.testing.assert_allclose(result.covariance, covariance[np.ix_(order, order)], 1e-3, 1e-12)


def test_a_slope_in_timestamps_is_shared_by_thousands_of_lines():
    random, g = np.random.default_rng(0), np.arange(3_000).repeat(6)
    x = 1.7e9 + random.uniform(0, 600, len(g))
    y = random.normal(size=3_000)[g] + 0.01 * (x - 1.7e9) + random.normal(size=len(g))
    result = fitted({"x": x, "y": y, "g": g}, equation="a + b*x", shared="b")
    dx, dy = (v - (np.bincount(g, v) / 6)[g] for v in (x - 1.7e9, y))
    slope = dx @ dy / (dx @ dx)
    error = np.sqrt(np.sum((dy - slope * dx) ** 2) / (len(g) - 3_001) / (dx @ dx))
    assert result.coefficients[-1] == pytest.approx(slope, 1e-8)
    assert result.standard_errors[-1] == pytest.approx(error, 1e-7)


def test_a_shared_rate_is_found_among_hundreds_of_curves_with_some_flat():
    data, truths = plate(DECAY, 400, shared=[1])
    data["y"][data["g"] % 10 == 0] = 1
    result = fitted(data, equation=DECAY, shared="k")

    def q(k):
        design = np.column_stack([np.exp(-k * data["x"][:24]), np.ones(24)])
        return np.linalg.lstsq(design, data["y"].reshape(-1, 24).T)[1].sum()

    k = result.estimates.values[0, 1]
    assert abs(k - truths[0, 1]) < 4 * result.errors[0, 1]
    assert result.q == pytest.approx(q(k), 1e-9)
    assert q(k) < min(q(k * (1 + 1e-5)), q(k * (1 - 1e-5)))


def test_a_shared_parameter_keeps_to_its_bound():
    data, _ = plate(DECAY, 6, shared=[1])
    result, held = (
        fitted(data, equation=DECAY, **o)
        for o in ({"shared": "k", "bounds": "k < 0.3"}, {"hold": "k = 0.3"})
    )
    np.testing.assert_allclose(result.estimates.values, held.estimates.values, 1e-8)
    assert result.doubts == ("The fit sits on a bound of k, and errors take it as fixed.",)


@pytest.mark.parametrize("options", [{"equation": DECAY}, {"basis": "1, exp(-x/2)"}], ids=str)
@pytest.mark.parametrize("errors", [{"sigma": "sqrt(fit)"}, {"weights": "1/fit^2"}], ids=str)
def test_weights_may_follow_the_fit(options, errors):
    data, _ = plate(DECAY, 12, noise=0, ragged=True)
    data["y"] = np.random.default_rng(0).poisson(30 * data["y"]).astype(float)
    data["y"][np.flatnonzero(data["g"] == 5)[0]] = 0 if "sigma" in errors else 20
    assert_as_alone(data, (0, 5, 11), **options, **errors)


def test_a_parameter_is_shared_under_weights_that_follow_the_fit():
    data, _ = plate(DECAY, 150, noise=0, shared=[1])
    data["y"] = np.random.default_rng(0).poisson(30 * data["y"]).astype(float)
    result = fitted(data, equation=DECAY, shared="k", sigma="sqrt(fit)")
    a, k, _ = result.estimates.values[data["g"]].T
    scores, decay = data["y"] / result.fitted - 1, np.exp(-k * data["x"])
    assert np.abs([np.bincount(data["g"], scores * slope) for slope in (1, decay)]).max() < 1e-5
    assert abs(scores @ (a * data["x"] * decay)) * result.errors[0, 1] < 1e-5


def test_a_robust_fit_with_a_shared_parameter_starts_from_least_squares():
    data, truths = plate(PEAK, 4, shared=[2])
    data["y"][5] += 3
    result = fitted(data, equation=PEAK, shared="s", method="huber")
    np.testing.assert_allclose(result.estimates.values, truths, 0.06)


def test_a_curve_that_is_undefined_leaves_the_shared_parameter_to_the_others():
    data, _ = plate("a*x^b", 6, shared=[1])
    data["x"][0] = -1
    result = fitted(data, equation="a*sqrt(x)^b", shared="b")
    others = fitted(data, equation="a*sqrt(x)^b", shared="b", where="g > 0")
    assert [*result.estimates.failures, *result.estimates.doubts] == [0]
    np.testing.assert_allclose(result.estimates.values[1:], others.estimates.values)
    np.testing.assert_allclose(result.errors[1:], others.errors)


@pytest.mark.parametrize("unit", [1e-170, 1e100])
def test_y_may_be_in_any_units(unit):
    data, _ = plate(DECAY, 9)
    expected, found = (fitted({**data, "y": data["y"] * u}, basis="1, x") for u in (1, unit))
    np.testing.assert_allclose(found.errors, expected.errors * unit)


def test_both_signs_of_an_exponent_are_tried_in_a_large_batch():
    def function(x, d, c, b, g):
        return d - d / (1 + (x / c) ** b) ** g

    random, x = np.random.default_rng(5), np.geomspace(0.01, 1000, 20)
    truths = random.uniform((90, 1, 0.8, 0.5), (110, 20, 2, 2), (1_100, 4))
    y = function(x, *truths.T[:, :, None]) + random.normal(0, 1.5, (1_100, 20))
    data = {"x": np.tile(x, 1_100), "y": y.ravel(), "curve": np.arange(1_100).repeat(20)}
    result = fit(data, x="x", y="y", group="curve", equation="d + (a - d)/(1 + (x/c)^b)^g")
    for curve in range(0, 1_100, 10):

        def residuals(p, curve=curve):
            return p[4] + function(x, *p[:4]) - y[curve]

        with np.errstate(all="ignore"):
            least = 2 * least_squares(residuals, [*truths[curve], 0], method="lm").cost
        assert result.estimates.norms[curve] ** 2 <= least * (1 + 1e-6)


@pytest.mark.parametrize("options", [{}, {"shared": "k"}, {"weights": "1/fit"}], ids=str)
def test_the_frames_of_a_drag_follow_a_fresh_fit(options):
    data, _ = plate(DECAY, 20, shared=[1])
    start = fitted(data, equation=DECAY, **options)
    refit = follower(Attempt.of(start), start.listing.asked, 30)
    for rise in (0.1, 0.2, 0.3):
        frame = refit(moved(start.listing.source, 30, {"y": data["y"][30] + rise})).result
    data["y"] = data["y"] + 0.3 * (np.arange(len(data["y"])) == 30)
    fresh = fitted(data, equation=DECAY, **options)
    assert (np.abs(frame.coefficients - fresh.coefficients) < 0.01 * fresh.standard_errors).all()
    assert not frame.doubts
