import numpy as np
import pytest
from numpy.polynomial import chebyshev, legendre
from numpy.testing import assert_allclose
from scipy.interpolate import make_lsq_spline

from regress_gui import InputError, fit
from regress_gui.models.basis_text import call
from regress_gui.models.families.catalogue import FAMILIES

RANDOM = np.random.default_rng(0)
X = np.sort(RANDOM.uniform(2, 8, 90))
Z = RANDOM.normal(size=90)
BATCH = np.array(["b", "a", "c"] * 30)
Y = np.sin(X) + Z + (BATCH == "a") + RANDOM.normal(size=90) / 10
DATA = {"x": X, "y": Y, "z": Z, "batch": BATCH, "run": np.arange(90) % 2}
MAPPED = (2 * X - X[0] - X[-1]) / (X[-1] - X[0])
CENTRES = np.linspace(X[0], X[-1], 5)


@pytest.mark.parametrize(
    ("basis", "terms", "columns"),
    [
        ("poly(x, 2)", "1|x|x^2", [X**0, X, X**2]),
        ("poly(ln(x), 2)", "1|ln(x)|ln(x)^2", [X**0, np.log(X), np.log(X) ** 2]),
        ("poly(x, z, 2)", "1|x|z|x^2|x*z|z^2", [X**0, X, Z, X**2, X * Z, Z**2]),
        ("chebyshev(x, 2)", "T0(x)|T1(x)|T2(x)", chebyshev.chebvander(MAPPED, 2).T),
        ("legendre(x, 3)", "P0(x)|P1(x)|P2(x)|P3(x)", legendre.legvander(MAPPED, 3).T),
        (
            "fourier(x, 2, period=3)",
            "sin(2*pi*x/3)|cos(2*pi*x/3)|sin(4*pi*x/3)|cos(4*pi*x/3)",
            [f(k * np.pi * X / 3) for k in (2, 4) for f in (np.sin, np.cos)],
        ),
        (
            "gaussians(x, 5, width=0.7)",
            "G1(x)|G2(x)|G3(x)|G4(x)|G5(x)",
            [np.exp(-(((X - centre) / 0.7) ** 2) / 2) for centre in CENTRES],
        ),
        (
            "levels(batch), x",
            'batch == "a"|batch == "b"|batch == "c"|x',
            [*(k == BATCH for k in "abc"), X],
        ),
        (
            "poly(x, 1), levels(batch), levels(run)",
            '1|x|batch == "b"|batch == "c"|run == 1',
            [X**0, X, BATCH == "b", BATCH == "c", DATA["run"]],
        ),
        ("poly(x, 1), chebyshev(x, 2)", "1|x|T2(x)", [X**0, X, 2 * MAPPED**2 - 1]),
        ("x^2, (x - 1)^3, x*sin(x)", "x^2|(x - 1)^3|x*sin(x)", [X**2, (X - 1) ** 3, X * np.sin(X)]),
    ],
)
def test_a_basis_has_its_documented_functions(basis, terms, columns):
    result = fit(DATA, basis=basis)
    assert result.terms == terms.split("|")
    expected = np.linalg.lstsq(np.array(columns, float).T, Y)[0]
    assert_allclose(result.coefficients, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("basis", "degree", "inner"),
    [
        ("spline(x, 3)", 3, np.quantile(X, [0.25, 0.5, 0.75])),
        ("spline(x, knots=[4, 6], degree=1)", 1, [4, 6]),
    ],
)
def test_splines_agree_with_scipy_inside_and_outside_the_data(basis, degree, inner):
    peer = make_lsq_spline(
        X, Y, np.r_[[X[0]] * (degree + 1), inner, [X[-1]] * (degree + 1)], degree
    )
    result = fit(DATA, basis=basis)
    assert_allclose(result.coefficients, peer.c)
    assert_allclose(result.predict({"x": [1, 5, 9]}), peer([1, 5, 9]))


@pytest.mark.parametrize("basis", ["poly(x, 2), spline(x, 3)", "spline(x, 3), poly(x, 2)"])
def test_what_a_spline_already_contains_is_dropped_and_said(basis):
    result = fit(DATA, basis=basis)
    assert_allclose(result.fitted, fit(DATA, basis="spline(x, 3)").fitted)
    assert len(result.terms) == 7
    assert any(note.startswith("Dropped") and "x^2" in note for note in result.notes)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_every_family_can_be_read_back_from_its_equation(family):
    variable = "batch" if family.takes_text else "x"
    basis = call(family, variable, family.count.default if family.count else None)
    result = fit(DATA, basis=basis)
    again = fit(DATA, basis=str(result.equation).split(" = ", 1)[1])
    assert_allclose(again.coefficients, [1])
    assert_allclose(again.fitted, result.fitted)
    assert_allclose(result.predict(DATA), result.fitted)


def test_group_offsets_keep_a_polynomial_in_timestamps_accurate():
    t = np.arange(90.0)
    data = {"x": 1.7e9 + t, "y": t**2 + 5 * (BATCH == "a"), "batch": BATCH}
    result = fit(data, basis="levels(batch), x, x^2")
    assert_allclose(result.coefficients[-1], 1, rtol=1e-13)


@pytest.mark.parametrize("basis", ["chebyshev(x, 499)", "1, fourier(x, 250)", "spline(x, 496)"])
def test_500_terms_can_be_fitted(basis):
    x = np.cos(np.linspace(0, np.pi, 1500)) if "cheb" in basis else np.linspace(-1, 1, 1500)
    result = fit({"x": x, "y": np.cos(np.pi * x)}, basis=basis)
    assert len(result.terms) >= 500
    assert result.rmse < 1e-9


@pytest.mark.parametrize(
    ("basis", "sentence"),
    [
        ("poly(x)", r"Give the degree, as in poly\(x, 2\)"),
        ("poly(x, 1.5)", "whole number from 0 to 100"),
        ("poly(x, 1e9)", "whole number from 0 to 100"),
        ("poly(x, z, run, 90)", "terms; the limit is 1,000"),
        ("ploy(x, 2)", "Did you mean poly"),
        ("poly(x, 1) + fourier(x, 1)", "separate it from others by a comma"),
        ("fourier(x, 1, period=0)", "period must be above zero"),
        ("fourier(x, 1, period=0,5)", "Decimals are written with a point"),
        ("fourier(x, 1, width=1)", "no setting width. It has period"),
        ("spline(x, knots=[1])", "knot 1 is not inside the range"),
        ("batch", r"holds text.*levels\(batch\)"),
        ("y = x", "without coefficients"),
    ],
)
def test_a_mistake_in_a_basis_is_explained(basis, sentence):
    with pytest.raises(InputError, match=sentence):
        fit(DATA, basis=basis)
