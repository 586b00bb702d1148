"""How often 95% intervals hold the truth, in simulation. Run: uv run -m
tests.benchmarks.coverage"""

import numpy as np
from scipy.signal import lfilter

from regress_gui import fit
from tests.benchmarks.timing import heading, row

TRIALS = 4_000


def line(n):
    x = np.linspace(1, 10, n)
    return x, 2 + 3 * x


def normal(random, n, spread=1.0):
    x, y = line(n)
    return {"x": x, "y": y + spread * random.normal(size=n)}


def autocorrelated(random, n, rho):
    x, y = line(n)
    return {"x": x, "y": y + lfilter([1], [1, -rho], random.normal(size=n + 100))[100:]}


def with_errors_in_x(random):
    data = normal(random, 20)
    return data | {"x": data["x"] + 0.3 * random.normal(size=20)}


def classes(random):
    x = np.linspace(-1, 1, 200)
    return {"x": x, "y": random.random(200) < 1 / (1 + np.exp(-3 * x))}


def slope(result, _):
    low, high = result.confidence_intervals[1]
    return low <= 3 <= high


def new_point(result, random):
    sheet = result.analysis("predictions")
    return sheet["prediction_low"][0] <= 26 + 8 * random.normal() <= sheet["prediction_high"][0]


def read_back(result, random):
    sheet = fit(
        {"x": line(10)[0], "y": result.fitted + result.residuals}, read_back=17 + random.normal()
    ).analysis("read-back")
    return sheet["low"][0] <= 5 <= sheet["high"][0]


CASES = [
    ("exact: equal scatter, 10 rows", lambda r: normal(r, 10), {}, slope),
    ("exact: known σ, 10 rows", lambda r: normal(r, 10), {"sigma": 1}, slope),
    (
        "exact: weights 1/x², 10 rows",
        lambda r: normal(r, 10, line(10)[0]),
        {"weights": "1/x^2"},
        slope,
    ),
    (
        "exact: prediction with weights 1/x², 10 rows",
        lambda r: normal(r, 10, line(10)[0]),
        {"weights": "1/x^2", "at": 8},
        new_point,
    ),
    (
        "counts with σ = √fit, 30 rows",
        lambda r: {"x": line(30)[0], "y": r.poisson(line(30)[1])},
        {"sigma": "sqrt(fit)"},
        slope,
    ),
    (
        "σ = 10% of the fit, 30 rows",
        lambda r: normal(r, 30, line(30)[1] / 10),
        {"sigma": "10%"},
        slope,
    ),
    ("errors in x and y, 20 rows", with_errors_in_x, {"sigma": 1, "sigma_x": 0.3}, slope),
    (
        "Huber on t noise with 3 degrees of freedom, 50 rows",
        lambda r: {"x": line(50)[0], "y": line(50)[1] + r.standard_t(3, 50)},
        {"method": "huber"},
        slope,
    ),
    (
        "HC3, scatter growing as x², 50 rows",
        lambda r: normal(r, 50, line(50)[0] ** 2),
        {"errors": "hc3"},
        slope,
    ),
    (
        "Newey–West, autocorrelation 0.5, 500 rows",
        lambda r: autocorrelated(r, 500, 0.5),
        {"errors": "newey-west"},
        slope,
    ),
    (
        "Newey–West, autocorrelation 0.9, 500 rows",
        lambda r: autocorrelated(r, 500, 0.9),
        {"errors": "newey-west"},
        slope,
    ),
    ("the same data with ordinary errors", lambda r: autocorrelated(r, 500, 0.9), {}, slope),
    ("x read back, 10 standards", lambda r: normal(r, 10), {}, read_back),
    ("logistic, 200 rows", classes, {"method": "logistic"}, slope),
]

if __name__ == "__main__":
    random = np.random.default_rng(2027)
    heading(f"95% interval, {TRIALS:,} trials", "holds the truth")
    for label, make, options, holds in CASES:
        row(
            label,
            f"{np.mean([holds(fit(make(random), **options), random) for _ in range(TRIALS)]):.1%}",
        )
    heading("well-behaved data, 2,000 trials", "no findings")
    for n in (8, 30, 1000):
        for basis in ("poly(x, 1)", "poly(x, 2)"):
            quiet = [
                not fit(normal(random, n), basis=basis).analysis("findings")["kind"]
                for _ in range(2000)
            ]
            row(f"{n:,} rows, `{basis}`", f"{np.mean(quiet):.1%}")
