"""Many curves beside a loop over a peer. Run: uv run -m tests.benchmarks.curves [PART …]

The parts are equations, intervals, lines, shared, drag, limit and command.
"""

import compileall
import sys
import tempfile
import time
import tracemalloc
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy import exp, sin
from scipy.optimize import curve_fit

import regress_gui
from regress_gui import fit
from regress_gui.fitting.attempt import Attempt
from regress_gui.fitting.dragging import follower
from regress_gui.project.edits import moved
from tests.benchmarks.command_line import PROGRAM, process
from tests.benchmarks.timing import compare, heading, ms, race, row

CURVES = 5_000


@dataclass(frozen=True)
class Family:
    equation: str
    ranges: dict
    """Of the true parameters. The peer starts in the middle, unless it is `guided`."""
    x: tuple
    noise: float
    guided: tuple = ()
    """The parameters for which the peer is told the truth to within 5%."""
    spacing: object = np.linspace

    @property
    def function(self):
        source = f"lambda x, {', '.join(self.ranges)}: {self.equation.replace('^', '**')}"
        return eval(source, {"exp": exp, "sin": sin})


FAMILIES = {
    "logistic": Family(
        "b + (t - b)/(1 + (x/m)^h)",
        {"b": (0, 10), "t": (80, 120), "m": (0.5, 20), "h": (0.7, 2)},
        (0.01, 1000), 3, spacing=np.geomspace,
    ),
    "decay": Family("a*exp(-k*x) + c", {"a": (2, 10), "k": (0.2, 1.5), "c": (0, 2)}, (0, 10), 0.1),
    "two decays": Family(
        "a*exp(-k*x) + b*exp(-m*x)",
        {"a": (4, 10), "k": (1, 3), "b": (2, 5), "m": (0.08, 0.25)},
        (0.05, 20), 0.08, spacing=np.geomspace,
    ),
    "Gaussian": Family(
        "a*exp(-(x - m)^2/(2*s^2)) + c",
        {"a": (2, 10), "m": (3, 7), "s": (0.7, 1.6), "c": (0, 2)},
        (0, 10), 0.15, ("m",),
    ),
    "Lorentzian on a line": Family(
        "a/(1 + ((x - m)/w)^2) + b*x + c",
        {"a": (2, 10), "m": (503, 507), "w": (0.7, 1.6), "b": (-0.01, 0.01), "c": (0, 2)},
        (500, 510), 0.1,
    ),
    "substrate inhibition": Family(
        "V*x/(K + x + x^2/I)",
        {"V": (50, 150), "K": (2, 10), "I": (50, 300)},
        (0.5, 500), 1.5, spacing=np.geomspace,
    ),
    "Gompertz": Family(
        "a*exp(-b*exp(-k*x))", {"a": (5, 20), "b": (3, 8), "k": (0.2, 0.5)}, (0, 30), 0.2
    ),
    "power law": Family("a*x^b + c", {"a": (1, 5), "b": (0.4, 2), "c": (0, 2)}, (1, 10), 0.2),
    "oral dose": Family(
        "100*ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))",
        {"ka": (0.8, 3), "V": (5, 20), "ke": (0.05, 0.2)},
        (0.25, 24), 0.2, spacing=np.geomspace,
    ),
    "damped sine": Family(
        "a*exp(-k*x)*sin(w*x + p) + c",
        {"a": (2, 5), "k": (0.05, 0.3), "w": (1, 2.2), "p": (-3, 3), "c": (0, 2)},
        (0, 10), 0.1, ("w", "p"),
    ),
}  # fmt: skip
LENGTHS = {"10": (10, 10), "30": (30, 30), "100": (100, 100), "10 to 100": (10, 100)}


def plate(family, count, lengths, shared=()):
    """The table, and each curve's x, y and the peer's start."""
    random, (low, high) = np.random.default_rng(12), np.array([*family.ranges.values()]).T
    truths = random.uniform(low, high, (count, len(low)))
    truths[:, [name in shared for name in family.ranges]] = ((low + high) / 2)[
        [n in shared for n in family.ranges]
    ]
    starts = np.where(
        [name in family.guided for name in family.ranges], 1.05 * truths, (low + high) / 2
    )
    sizes = random.integers(*lengths, count, endpoint=True)
    grids = {size: family.spacing(*family.x, size) for size in set(sizes)}
    x = np.concatenate([grids[size] for size in sizes])
    y = family.function(x, *truths.repeat(sizes, axis=0).T) + random.normal(0, family.noise, len(x))
    curves = zip(*(np.split(one, sizes.cumsum()[:-1]) for one in (x, y)), starts, strict=True)
    return {"x": x, "y": y, "curve": np.arange(count).repeat(sizes)}, list(curves)


def fitted(table, **options):
    result = fit(table, x="x", y="y", group="curve", **options)
    return result, result.standard_errors


def loop(function, curves):
    """Each curve's parameters, NaN where the peer gives up."""
    found = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for x, y, start in curves:
            try:
                found.append(curve_fit(function, x, y, start)[0])
            except RuntimeError:
                found.append(start * np.nan)
    return found


def equations():
    heading(f"{CURVES:,} curves", "points", "Regress", "`curve_fit`", "speed-up", "Q as low")
    for name, family in FAMILIES.items():
        for label, lengths in LENGTHS.items():
            (table, curves), function, found = plate(family, CURVES, lengths), family.function, []
            ours = partial(fitted, table, equation=family.equation)
            (our_time,) = race(ours, rounds=5)
            (peer_time,) = race(lambda: found.extend(loop(function, curves)), rounds=1)  # noqa: B023
            q = np.array(
                [
                    np.sum((y - function(x, *p)) ** 2)
                    for (x, y, _), p in zip(curves, found, strict=True)
                ]
            )
            as_low = ours()[0].estimates.norms ** 2 <= np.nan_to_num(q, nan=np.inf) * (1 + 1e-6)
            row(
                name,
                label,
                ms(our_time),
                ms(peer_time),
                f"{peer_time / our_time:.0f}×",
                f"{as_low.mean():.2%}",
            )


def intervals():
    heading(
        f"{CURVES:,} curves with profile intervals", "Regress", "`curve_fit` without", "speed-up"
    )
    for name, family in FAMILIES.items():
        table, curves = plate(family, CURVES, LENGTHS["10 to 100"])

        def ours(table=table, family=family):
            return fitted(table, equation=family.equation)[0].confidence_intervals

        compare(name, ours, partial(loop, family.function, curves), rounds=2)


def lines():
    def peer(curves, degree):
        return [np.polyfit(x, y, degree, cov=True) for x, y, _ in curves]

    heading(f"{CURVES:,} curves", "Regress", "`polyfit`", "speed-up")
    for name, degree in (("lines", 1), ("cubics", 3)):
        for label, lengths in LENGTHS.items():
            table, curves = plate(FAMILIES["decay"], CURVES, lengths)
            ours = partial(fitted, table, basis=f"poly(x, {degree})")
            compare(f"{name} of {label} points", ours, partial(peer, curves, degree), rounds=5)


def shared():
    heading("shared", "curves", "time", "peak memory", "time and memory by the row above")
    for name, names in (("logistic", "b,t"), ("decay", "k")):
        family, last = FAMILIES[name], None
        for count in (CURVES // 10, CURVES, CURVES * 10):
            ours = partial(
                fitted,
                plate(family, count, (20, 20), names)[0],
                equation=family.equation,
                shared=names,
            )
            (seconds,) = race(ours, rounds=2)
            tracemalloc.start()
            ours()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            growth = f"{seconds / last[0]:.1f}×, {peak / last[1]:.1f}×" if last else ""
            row(f"{names} of a {name}", f"{count:,}", ms(seconds), f"{peak / 1e6:.0f} MB", growth)
            last = seconds, peak


def drag():
    heading("a refit of 96 curves of 12 points in a drag", "median", "slowest of 100")
    for name, names in (("logistic", "t"), ("logistic", "h"), ("decay", "k"), ("Gaussian", "s")):
        family = FAMILIES[name]
        table = plate(family, 96, (12, 12), names)[0]
        result, point = fitted(table, equation=family.equation, shared=names)[0], 500
        refit, seconds = follower(Attempt.of(result), result.listing.asked, point), []
        for y in table["y"][point] + np.linspace(0, 0.5 * np.ptp(table["y"]), 100):
            source, start = moved(result.listing.source, point, {"y": y}), time.perf_counter()
            assert refit(source).result
            seconds.append(time.perf_counter() - start)
        row(f"{name}, {names} shared", ms(np.median(seconds)), ms(max(seconds)))


def limit():
    heading("100,000 curves of 12 points", "time")
    family = FAMILIES["logistic"]
    table = plate(family, 100_000, (12, 12), "t")[0]
    for label, options in (("logistic", {}), ("logistic, t shared", {"shared": "t"})):
        row(label, ms(*race(partial(fitted, table, equation=family.equation, **options), rounds=1)))


PEER = """
import json, sys, numpy as np, pandas as pd
from scipy.optimize import curve_fit
def model(x, a, k, c): return a * np.exp(-k * x) + c
groups = pd.read_csv(sys.argv[1]).groupby("curve")
fits = [curve_fit(model, one.x.values, one.y.values, (6, 0.85, 1)) for _, one in groups]
print(json.dumps([[*values, *np.sqrt(np.diag(covariance))] for values, covariance in fits]))
"""


def command():
    heading(
        "as a whole process",
        "`regress-gui fit`, with intervals",
        "pandas + `curve_fit`, without",
        "speed-up",
    )
    compileall.compile_dir(Path(regress_gui.__file__).parent, quiet=1)  # As an install does.
    family = FAMILIES["decay"]
    with tempfile.TemporaryDirectory() as folder:
        table = plate(family, CURVES, LENGTHS["10 to 100"])[0]
        pl.DataFrame(table).write_csv(path := Path(folder) / "curves.csv")
        options = ("-x", "x", "-y", "y", "--group", "curve", "--equation", family.equation)
        for form in ("json", "text"):
            ours = process(PROGRAM, "fit", path, *options, "--format", form)
            compare(
                f"{CURVES:,} decays as {form}",
                ours,
                process(sys.executable, "-c", PEER, path),
                rounds=3,
            )


if __name__ == "__main__":
    for part in (equations, intervals, lines, shared, drag, limit, command):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
