"""How often 95% intervals hold the truth, in simulation. Run: uv run -m
tests.benchmarks.coverage"""

import numpy as np
from scipy.signal import lfilter
from scipy.special import stdtrit

from regress_gui import Result, fit
from regress_gui.fitting.attempt import fit_table
from regress_gui.project.edits.reshaping import average_replicates
from regress_gui.project.project import Project
from regress_gui.readers.arrays import table_from
from tests.benchmarks.timing import heading, row

TRIALS = 4_000
SIZES = (50, 100, 500, 5_000)


def line(n):
    x = np.linspace(1, 10, n)
    return x, 2 + 3 * x


def normal(random, n, spread=1.0):
    x, y = line(n)
    return {"x": x, "y": y + spread * random.normal(size=n)}


def autocorrelated(random, n, rho, white=0):
    x, y = line(n)
    noise = lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=n + 100))[100:]
    return {"x": x, "y": y + noise + white * random.normal(size=n)}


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
        "Newey–West, autocorrelation 0.9, 500 rows",
        lambda r: autocorrelated(r, 500, 0.9),
        {"errors": "newey-west"},
        slope,
    ),
    ("x read back, 10 standards", lambda r: normal(r, 10), {}, read_back),
    ("logistic, 200 rows", classes, {"method": "logistic"}, slope),
]

DOSES = np.geomspace(0.3, 30, 8)
SHAPES = {
    "Km, 6 rows": ("V*x/(p + x)", np.geomspace(0.5, 16, 6), lambda x: 10 * x / (4 + x), 0.7),
    "Km, 12 rows": ("V*x/(p + x)", np.linspace(0.5, 6, 12), lambda x: 10 * x / (4 + x), 0.5),
    "EC50, 8 rows": ("b + (t - b)/(1 + (x/p)^h)", DOSES, lambda x: 10 / (1 + (x / 4) ** 1.5), 0.4),
    "τ, 6 rows": ("a*exp(-x/p) + c", np.linspace(0, 12, 6), lambda x: 10 * np.exp(-x / 4), 0.4),
    "τ, 12 rows": ("a*exp(-x/p) + c", np.linspace(0, 8, 12), lambda x: 10 * np.exp(-x / 4), 0.5),
}


def percent(outcomes):
    return f"{np.mean(outcomes):.1%}"


def textbook(result):
    half = stdtrit(result.dof, 0.975) * result.standard_errors
    return np.column_stack([result.coefficients - half, result.coefficients + half])


def correlated_slopes(random):
    heading(f"slope, {TRIALS // 2:,} trials", *(f"{n:,} rows" for n in SIZES))
    for rho, white in ((0, 0), (0.5, 0), (0.9, 0), (0.5, 0.5), (0.9, 0.5), (0.5, 1), (0.9, 1)):
        held = (
            [slope(fit(autocorrelated(random, n, rho, white)), None) for _ in range(TRIALS // 2)]
            for n in SIZES
        )
        row(f"ρ = {rho}" + f", white noise {white}" * bool(white), *map(percent, held))


def shape_parameters(random):
    heading(f"{TRIALS // 4:,} trials", "holds", "lower limit below 0", "textbook: holds", "below 0")
    for label, (equation, x, curve, noise) in SHAPES.items():
        ends = []
        for _ in range(TRIALS // 4):
            result = fit({"x": x, "y": random.normal(curve(x), noise)}, equation=equation)
            place = result.terms.index("p")
            ends.append([result.confidence_intervals[place], textbook(result)[place]])
        low, high = np.transpose(ends)
        row(
            label,
            *(percent(v) for k in (0, 1) for v in ((low[k] <= 4) & (high[k] >= 4), low[k] < 0)),
        )


def near_a_plateau(random):
    x = np.repeat(DOSES, 2)
    y, reading = (random.normal(10 / (1 + (u / 4) ** 1.5), 0.4) for u in (x, 20))
    sheet = fit({"x": x, "y": y}, basis="logistic4(x)", read_back=reading).analysis("read-back")
    return ((sheet["low"] <= 20) & (sheet["high"] >= 20)).any()


def averaged(random, replicates):
    x = np.repeat(np.arange(6.0), replicates)
    table = table_from({"x": x, "y": 3 * x + random.normal(size=len(x))})
    project = average_replicates().apply(Project.of(table))
    return slope(Result.of(fit_table(project.table, project.fit)), None)


if __name__ == "__main__":
    random = np.random.default_rng(2027)
    heading(f"95% interval, {TRIALS:,} trials", "holds the truth")
    for label, make, options, holds in CASES:
        row(label, percent([holds(fit(make(random), **options), random) for _ in range(TRIALS)]))
    for count in (2, 3):
        row(
            f"means of {count} replicates",
            percent([averaged(random, count) for _ in range(TRIALS)]),
        )
    plateau = [near_a_plateau(random) for _ in range(TRIALS // 4)]
    row(f"x read back near a plateau, {len(plateau):,} trials", percent(plateau))
    correlated_slopes(random)
    shape_parameters(random)
    heading("well-behaved data, 2,000 trials", "no findings")
    for n in (8, 30, 1000):
        for basis in ("poly(x, 1)", "poly(x, 2)"):
            quiet = [
                not fit(normal(random, n), basis=basis).analysis("findings")["kind"]
                for _ in range(2000)
            ]
            row(f"{n:,} rows, `{basis}`", f"{np.mean(quiet):.1%}")
