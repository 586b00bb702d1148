"""Fits with shape parameters: NIST's problems, random ones, large tables and a drag.

Run on a screen, or a virtual one: xvfb-run uv run -m tests.benchmarks.nonlinear [FIRST_SEED]
"""

import gc
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication
from scipy.optimize import curve_fit

from regress_gui import fit
from tests.benchmarks import window
from tests.benchmarks.timing import heading, ms, race, row
from tests.fitting.nonlinear.test_nonlinear_problems import NIST, hard_case, nist, random_case
from tests.references import correct_digits

SHARED = Path(__file__).parents[3] / "shared" / "data"
TWO_PEAKS, TRUE = "1, gaussian(x), gaussian(x)", [0.2, 1, 3, 0.4, 2, 6, 0.7]


def peer(case, start):
    """curve_fit's parameters, NaN if it gives up."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return curve_fit(lambda _, *values: case.model(*values), 0, case.columns["y"], start)[0]
        except RuntimeError:
            return np.full(len(start), np.nan)


def from_starts(cases):
    ours, theirs = [], []
    for case in cases:
        for start in case.starts:
            result = case.fit(start)
            ours.append(correct_digits(case.ordered(result, result.coefficients), case.values))
            theirs.append(correct_digits(np.nan_to_num(peer(case, start)), case.values))
    row(
        "from NIST's two starts, 6 digits in every parameter",
        *(f"{sum(d >= 6 for d in digits)} of {len(digits)}" for digits in (ours, theirs)),
        f"least digits {min(ours):.1f}",
    )


def unaided(label, cases):
    """curve_fit starts from ones, as it does by default."""
    ours, theirs, times = 0, 0, []
    for case in cases:
        began = time.perf_counter()
        ours += case.reached(case.fit().q)
        times.append(time.perf_counter() - began)
        misses = case.model(*peer(case, np.ones(len(case.names)))) - case.columns["y"]
        theirs += case.reached(misses @ misses)
    counts = (f"{count} of {len(cases)}" for count in (ours, theirs))
    row(label, *counts, f"median {ms(np.median(times))}, slowest {ms(max(times))}")


def two_peaks(x, c, h1, m1, s1, h2, m2, s2):
    return c + h1 * np.exp(-0.5 * ((x - m1) / s1) ** 2) + h2 * np.exp(-0.5 * ((x - m2) / s2) ** 2)


def decay(x, c, a, tau):
    return c + a * np.exp(-x / tau)


def table(function, true, rows):
    x = np.linspace(0, 10, rows)
    return {"x": x, "y": function(x, *true) + np.random.default_rng(0).normal(0, 0.05, rows)}


def sizes():
    heading("model", "rows", "Regress, no starts", "curve_fit, from the true values")
    for basis, function, true in (
        ("1, decay(x)", decay, [0.5, 3, 2]),
        (TWO_PEAKS, two_peaks, TRUE),
    ):
        for rows in (100, 10_000, 1_000_000):
            data = table(function, true, rows)
            times = race(
                lambda data=data, basis=basis: fit(data, basis=basis),
                lambda f=function, data=data, true=true: curve_fit(f, *data.values(), true),
                rounds=2,
            )
            row(basis, f"{rows:,}", *map(ms, times))


def drag():
    user = window.open_window()
    heading("frame of a drag at 1,000 rows", "median", "95th percentile", "frames that lagged")
    for basis in ("poly(x, 1)", TWO_PEAKS):
        window.load(user, table(two_peaks, TRUE, 1_000), basis=basis)
        lagged = []
        watch = user.session.changed.connect(
            lambda own=lagged: own.append(user.session.state.stale)
        )
        times = window.frames(user)
        user.session.changed.disconnect(watch)
        row(basis, ms(np.median(times)), ms(np.percentile(times, 95)), sum(lagged[5:-2]))
    user.window.leave()


if __name__ == "__main__":
    first = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    problems = [nist(SHARED, name) for name in NIST]
    heading("", "Regress", "curve_fit", "")
    from_starts(problems)
    unaided("with no starts, NIST's certified minimum", problems)
    unaided("with no starts, random problems", [random_case(first + k) for k in range(200)])
    unaided("with no starts, hard random problems", [hard_case(first + k) for k in range(200)])
    sizes()
    application = QApplication()
    gc.disable()
    drag()
