import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regress_gui import fit
from tests.references import NIST_LINEAR, correct_digits, exact_fit, nist_linear


@pytest.mark.parametrize("name", NIST_LINEAR)
def test_nist_linear_sets_have_13_correct_digits(shared_data, name):
    columns, beta, errors = nist_linear(shared_data, name)
    result = fit(columns, x="x", y="y", basis=NIST_LINEAR[name])
    assert correct_digits(result.coefficients, beta) >= 13
    assert correct_digits(result.standard_errors, errors) >= 13


HARD_X = {
    "timestamps": 1.7e9 + np.arange(40.0),
    "tiny": np.arange(1.0, 41) * 1e-18,
    "log-spaced": np.geomspace(1e-3, 1e4, 40),
    "a stray": np.append(np.linspace(0, 1, 39), 9999),
}


@pytest.mark.parametrize("spacing", HARD_X)
@pytest.mark.parametrize("powers", [range(8), (0, 2, 5), (1, 2, 3), (3,), (1, 3, 5, 7)])
@pytest.mark.parametrize("weighted", [False, True])
def test_powers_agree_with_exact_arithmetic(spacing, powers, weighted):
    x = HARD_X[spacing] + (spacing == "a stray")
    y = np.random.default_rng(1).normal(size=len(x)) + np.arange(len(x))
    basis = ", ".join(f"x^{k}" if k else "1" for k in powers)
    result = fit({"x": x, "y": y}, basis=basis, weights="1/x^2" if weighted else None)
    beta, q = exact_fit(x, y, powers, 1 / x**2 if weighted else None)
    assert_allclose(result.coefficients, beta, rtol=1e-10)
    assert_allclose(result.q, q, rtol=1e-11)


def test_degree_40_has_the_q_of_a_chebyshev_fit():
    x = np.cos(np.linspace(0, np.pi, 300))
    y = 1 / (1 + 25 * x**2)
    series, (squares, *_) = np.polynomial.Chebyshev.fit(x, y, 40, full=True)
    for basis in ("poly(x, 40)", "chebyshev(x, 40)"):
        result = fit({"x": x, "y": y}, basis=basis)
        assert_allclose(result.q, squares[0], rtol=1e-9)
        assert_allclose(result.predict({"x": x}), series(x), atol=1e-12)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([12, 200, 30_000]), st.booleans())
def test_random_problems_agree_with_statsmodels(seed, n, weighted):
    random = np.random.default_rng(seed)
    x, z, w = random.uniform(0.5, 4, (3, n))
    design = np.column_stack([x**0, x, np.log(x), z, x * z, np.sin(3 * x)])
    y = design @ random.normal(size=6) + random.normal(size=n)
    data = {"x": x, "y": y, "z": z, "w": w}
    result = fit(data, basis="1, x, ln(x), z, x*z, sin(3x)", weights="w" if weighted else None)
    peer = sm.WLS(y, design, w if weighted else 1.0).fit()
    for ours, theirs in [
        (result.coefficients, peer.params),
        (result.standard_errors, peer.bse),
        (result.covariance, peer.cov_params()),
        (result.t_values, peer.tvalues),
        (result.p_values, peer.pvalues),
        (result.confidence_intervals, peer.conf_int()),
        (result.residuals, peer.resid),
        (result.q, peer.ssr),
        (result.r_squared, peer.rsquared),
        (result.adjusted_r_squared, peer.rsquared_adj),
        (result.rmse, np.sqrt(peer.scale)),
    ]:
        assert_allclose(ours, theirs, rtol=1e-7, atol=1e-10)


def test_a_large_table_with_gaps_and_a_few_far_rows_is_fitted_accurately():
    random = np.random.default_rng(2)
    x = random.uniform(0, 1, 400_000)
    x[[5, 77, 1234, 99_999]] = 3e3, 1e4, 2e5, 7e6
    y = 1 + 2 * x + random.normal(size=len(x))
    y[::1000] = np.nan
    result = fit({"x": x, "y": y}, basis="poly(x, 6)")
    # Four far rows use up four of the seven terms, which leaves a parabola for the others.
    near = (x < 1) & ~np.isnan(y)
    assert result.n == 399_600
    assert_allclose(result.q, sm.OLS(y[near], np.vander(x[near], 3)).fit().ssr, rtol=1e-7)


def test_q_is_accurate_when_y_is_large():
    x = np.arange(50_000.0)
    wiggle = np.random.default_rng(3).integers(-8, 9, len(x)) / 1024
    expected = sm.OLS(wiggle, np.vander(x, 2)).fit().ssr
    assert_allclose(fit({"x": x, "y": 2.0**40 + wiggle}).q, expected, rtol=1e-12)
