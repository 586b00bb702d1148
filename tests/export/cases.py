"""Fits of every kind, each with the values that its exports must give, from other libraries."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import statsmodels.api as sm
from numpy.polynomial import Polynomial
from scipy import special
from scipy.interpolate import make_lsq_spline

from regress_gui import fit

NASTY = ["=cmd()", "<b>", "50%_a", "*/ ??/", 'say "a"', "back\\", "$x$", "µ&#{}~^"]
X = np.linspace(0.1, 9.7, 40)
Y = np.sin(X) + 0.3 * X + np.random.default_rng(1).normal(0, 0.05, 40)


@dataclass(frozen=True)
class Case:
    data: dict
    options: dict
    expected: np.ndarray
    """At each row."""
    arguments: tuple = ("x",)

    @cached_property
    def result(self):
        return fit(self.data, **self.options)

    @property
    def tolerance(self):
        return 1e-8 * np.abs(self.expected).max()


def projected(*columns, y=Y):
    design = np.column_stack(np.broadcast_arrays(*columns, y)[:-1])
    return design @ np.linalg.lstsq(design, y)[0]


def curve(basis, expected):
    return Case({"x": X, "y": Y}, {"basis": basis}, expected)


def exact(x, y, **options):
    return Case({"x": x, "y": y}, options, np.asarray(y, float))


def spline(degree, *inner):
    return make_lsq_spline(X, Y, np.pad([X[0], *inner, X[-1]], degree, "edge"), degree)(X)


FUNCTIONS = {
    "sin(x) + cos(x) + tan(x/10) + sinh(x/9) + cosh(x/9) + tanh(x)": (
        np.sin(X) + np.cos(X) + np.tan(X / 10) + np.sinh(X / 9) + np.cosh(X / 9) + np.tanh(X)
    ),
    "asin(x/10) - acos(x/11) + atan(x) + asinh(x) + acosh(x + 1) + atanh(x/10) + atan2(x, 2)": (
        np.arcsin(X / 10) - np.arccos(X / 11) + np.arctan(X) + np.arcsinh(X) + np.arccosh(X + 1)
    )
    + (np.arctanh(X / 10) + np.arctan2(X, 2)),
    "expm1(x/5) + log1p(x) + log2(x) + log10(x) + sqrt(x) + cbrt(x - 5) + hypot(x, 2)": (
        np.expm1(X / 5) + np.log1p(X) + np.log2(X) + np.log10(X) + X**0.5 + np.cbrt(X - 5)
    )
    + np.hypot(X, 2),
    "abs(x - 5) + sign(x - 5) + floor(-x) - ceil(x) + round(-x) + (x - 5) % 3 + min(x, 2)": (
        abs(X - 5) + np.sign(X - 5) + np.floor(-X) - np.ceil(X) + np.round(-X) + (X - 5) % 3
    )
    + np.minimum(X, 2),
    "erf(x - 2) - erfc(x) + gamma(x/3) + max(x, 3) - (2 - x) + 2^-x^0.5 + 1/(x/2)": (
        special.erf(X - 2) - special.erfc(X) + special.gamma(X / 3) + np.maximum(X, 3) - (2 - X)
    )
    + (2 ** -(X**0.5) + 2 / X),
    "where(x > 2 and not x >= 7 or x < 1, x, -1) + (x <= 4) - (x != 3)": (
        np.where((X > 2) & (X < 7) | (X < 1), X, -1) + (X <= 4) - 1
    ),
}


@cache
def cases():
    t, whole = np.arange(21.0), np.arange(0, 4096, 195)
    group = np.resize(NASTY, 40)
    other, passed = np.cos(3 * X), (np.sin(5 * X) + X / 5 > 1) * 1.0
    ohms, celsius = np.array([32650, 10000, 3603]), np.array([0.0, 25, 50])
    days = np.datetime64("2024-03-01") + np.arange(21).astype("m8[D]")
    centres = np.linspace(X[0], X[-1], 5)
    waves = [f(2 * np.pi * k * X / 7) for k in (1, 2) for f in (np.sin, np.cos)]
    unit = (X - X.mean()) / 4.8
    return {
        "constant": curve("1", np.full(40, Y.mean())),
        "poly": curve("poly(x, 2)", Polynomial.fit(X, Y, 2)(X)),
        "degree 15": curve("poly(x, 15)", Polynomial.fit(X, Y, 15)(X)),
        "chebyshev": curve("chebyshev(x, 7)", Polynomial.fit(X, Y, 7)(X)),
        "legendre": curve("legendre(x, 6)", Polynomial.fit(X, Y, 6)(X)),
        "fourier": curve("1, x, fourier(x, 2, period=7)", projected(1, X, *waves)),
        "spline": curve("spline(x, knots=[2, 4.5, 7])", spline(3, 2, 4.5, 7)),
        "one knot": curve("1, x, spline(x, knots=[5], degree=2)", spline(2, 5)),
        "many knots": curve(f"spline(x, knots={list(range(1, 10))})", spline(3, *range(1, 10))),
        "gaussians": curve(
            "gaussians(x, 5)", projected(*(np.exp(-(((X - c) / 2.4) ** 2) / 2) for c in centres))
        ),
        "inner orthogonal": curve(
            "exp(legendre_p(5, (x - 4.9)/4.8)), sin(chebyshev_t(4, (x - 4.9)/4.8))",
            projected(np.exp(special.eval_legendre(5, unit)), np.sin(special.eval_chebyt(4, unit))),
        ),
        "levels": Case(
            {"x": X, "y": Y, "*/ if": group},
            {"basis": "x, levels(`*/ if`)"},
            projected(X, *(group == label for label in NASTY)),
            ("x", "*/ if"),
        ),
        "two predictors": Case(
            {"int": X, "y": Y, "t1": other},
            {"x": "int", "y": "y", "basis": "poly(int, t1, 2)"},
            projected(1, X, other, X**2, X * other, other**2),
            ("int", "t1"),
        ),
        "logistic": Case(
            {"x": X, "y": passed},
            {"method": "logistic"},
            sm.Logit(passed, sm.add_constant(X)).fit(disp=0).predict(),
        ),
        "years": exact(2000 + t, 1000 + 20 * t + 0.7 * t**2 + 0.011 * t**3, basis="poly(x, 3)"),
        "seconds": exact(1.7e9 + t, 5 + 2 * t + 0.5 * t**2, basis="1, x, x^2"),
        "sixth power": exact(whole, whole.astype(float) ** 6, basis="x^6"),
        "minus a square": exact(t / 5, 3 * np.exp(-((t / 5) ** 2)), basis="exp(-x^2)"),
        "thermistor": Case(
            {"R": ohms, "T": celsius},
            {"x": "R", "y": "1/(T + 273.15)", "basis": "1, ln(x), ln(x)^3"},
            celsius,
            ("R",),
        ),
        "log-log": Case({"x": X, "y": 3 * X**1.5}, {"x": "ln(x)", "y": "ln(y)"}, 3 * X**1.5),
        "no way back": Case({"x": X, "y": -np.sqrt(X)}, {"y": "y^2"}, X),
        "dates": exact(days, 4 + 0.5 * t),
        "decay": exact(X, 5 * np.exp(-X / 2.3456) - 1.5, equation="a*exp(-x/tau) + c"),
        "peak": exact(X, 2 + 3 / (1 + (X - 4.2) ** 2), equation="c + a/(1 + ((x - m)/w)^2)"),
        **{
            f"functions {index}": exact(X, 2 * values, basis=text)
            for index, (text, values) in enumerate(FUNCTIONS.items())
        },
    }


def arguments_of(case):
    """As code takes them: a time in days from the first."""
    columns = [np.asarray(case.data[name]) for name in case.arguments]
    return [(c - c[0]).astype(float) if c.dtype.kind == "M" else c for c in columns]
