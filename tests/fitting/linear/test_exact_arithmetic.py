"""Coefficients and standard errors against least squares solved in fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest

from regress_gui import fit
from tests.references import correct_digits


def inverted(matrix):
    size = len(matrix)
    rows = np.hstack([matrix, np.eye(size, dtype=int)]) * Fraction(1)
    for k in range(size):
        pivot = next(row for row in range(k, size) if rows[row, k])
        rows[[k, pivot]] = rows[[pivot, k]]
        rows[k] = rows[k] / rows[k, k]
        for other in set(range(size)) - {k}:
            rows[other] = rows[other] - rows[other, k] * rows[k]
    return rows[:, size:]


def exact(design, y, weights, restrictions=(), scale_known=False):
    """β, its errors, Q and R², with each restriction (c, d) asking for c·β = d. The covariance is
    the top left block of the inverse of Lagrange's system."""
    y, weights = fractions(y), np.broadcast_to(weights, len(y)) * Fraction(1)
    (n, p), count = design.shape, len(restrictions)
    system = np.zeros((p + count, p + count), object)
    system[:p, :p] = design.T * weights @ design
    for k, (row, _) in enumerate(restrictions, p):
        system[k, :p] = system[:p, k] = row
    inverse = inverted(system)
    beta = inverse[:p] @ np.array([*(design.T * weights @ y), *(d for _, d in restrictions)])
    q = weights @ (y - design @ beta) ** 2
    variances = np.diag(inverse)[:p] * (1 if scale_known else q / (n - p + count))
    spread = weights @ (y - weights @ y / weights.sum()) ** 2
    return beta.astype(float), list(map(math.sqrt, variances)), float(q), float(1 - q / spread)


def fractions(values):
    return np.array([Fraction(value) for value in values])


def powers(x, degree):
    return fractions(x)[:, None] ** np.arange(degree + 1).astype(object)


def assert_digits(result, expected, digits):
    beta, errors, q, r_squared = expected
    assert correct_digits(result.coefficients, beta) >= digits
    assert correct_digits(result.standard_errors, errors) >= digits
    assert correct_digits([result.q, result.r_squared], [q, r_squared]) >= digits


def noisy(x, seed=0):
    u = (x - x.min()) / np.ptp(x)
    return np.sin(4 * u) + np.random.default_rng(seed).normal(0, 0.01, len(x))


ILL_CONDITIONED = {
    "as NIST's Filip": (np.linspace(-8.8, -3.1, 40), 10),
    "years": (np.arange(1990.0, 2025), 7),
    "timestamps": (1.7e9 + 60 * np.arange(30.0), 5),
    "nanometres": (np.linspace(400e-9, 700e-9, 30), 6),
}


@pytest.mark.parametrize("case", ILL_CONDITIONED)
@pytest.mark.parametrize("errors", ["none", "weights", "sigma"])
def test_an_ill_conditioned_polynomial_has_12_correct_digits(case, errors):
    x, degree = ILL_CONDITIONED[case]
    y, w = noisy(x), 4.0 ** np.random.default_rng(1).integers(-4, 5, len(x))
    options = {} if errors == "none" else {errors: "w"}
    weights = {"none": 1, "weights": fractions(w), "sigma": 1 / fractions(w) ** 2}[errors]
    result = fit({"x": x, "y": y, "w": w}, basis=f"poly(x, {degree})", **options)
    assert_digits(result, exact(powers(x, degree), y, weights, scale_known=errors == "sigma"), 12)


def test_large_residuals_do_not_cost_digits():
    """As in NIST's Wampler sets, where the usual error grows with the square of the condition."""
    x = np.arange(21.0)
    y = np.polyval(np.ones(6), x) + np.random.default_rng(2).integers(-(10**7), 10**7, len(x))
    assert_digits(fit({"x": x, "y": y}, basis="poly(x, 5)"), exact(powers(x, 5), y, 1), 13)


def test_an_exact_polynomial_is_recovered_to_the_last_digit():
    x = np.arange(21.0)
    result = fit({"x": x, "y": np.polyval(np.ones(6), x)}, basis="poly(x, 5)")
    assert result.coefficients.tolist() == [1] * 6
    assert result.q == 0


def test_nearly_collinear_predictors_keep_their_digits():
    """As in NIST's Longley set."""
    random, year = np.random.default_rng(3), np.arange(1947.0, 1963)
    a, b = ((year * slope + random.normal(size=16)).round(1) for slope in (300, -70))
    y = (a + b + random.normal(0, 5, 16)).round()
    design = np.column_stack([fractions(values) for values in (year**0, year, a, b)])
    result = fit({"x": year, "y": y, "a": a, "b": b}, basis="1, x, a, b")
    assert_digits(result, exact(design, y, 1), 12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("options", "restrictions"),
    [
        ({"hold": "b2 = 0.25"}, [([0, 0, 1, 0, 0], Fraction(1, 4))]),
        ({"hold": "b0 = 3, b4 = 0"}, [([1, 0, 0, 0, 0], 3), ([0, 0, 0, 0, 1], 0)]),
        ({"through": "100, 1; 130, -2"}, [(powers([100], 4)[0], 1), (powers([130], 4)[0], -2)]),
        ({"through": "110, 1", "hold": "b1 = 2"}, [(powers([110], 4)[0], 1), ([0, 1, 0, 0, 0], 2)]),
    ],
)
def test_a_restricted_fit_has_the_errors_of_lagranges_system(options, restrictions, weighted):
    x = np.arange(100.0, 130)
    y, weights = noisy(x), 1 / fractions(x - 99) if weighted else 1
    result = fit(
        {"x": x, "y": y}, basis="poly(x, 4)", weights="1/(x - 99)" if weighted else None, **options
    )
    assert result.dof == len(x) - 5 + len(restrictions)
    assert_digits(result, exact(powers(x, 4), y, weights, restrictions), 9)


def test_a_table_too_long_to_refine_keeps_11_digits():
    """Each of 30 rows 2,000 times over is that row with a weight of 2,000."""
    x = np.arange(1990.0, 2020)
    y = noisy(x)
    data = {"x": np.tile(x, 2000), "y": np.tile(y, 2000)}
    result = fit(data, basis="poly(x, 5)", sigma="0.5")
    assert_digits(result, exact(powers(x, 5), y, 2000 * 4, scale_known=True), 11)
