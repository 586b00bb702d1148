"""`fit()` beside the fastest peer. Run: uv run -m tests.benchmarks.fitting"""

from functools import partial

import numpy as np
import scipy.linalg
import statsmodels.api as sm

from regress_gui import fit
from tests.benchmarks.timing import compare, heading, noisy_curve

vander = np.polynomial.polynomial.polyvander


def case(rows, degree, peer):
    x, y = noisy_curve(rows)
    compare(
        f"{rows:,} rows, degree {degree}",
        lambda: fit({"x": x, "y": y}, x="x", y="y", basis=f"poly(x, {degree})").standard_errors,
        lambda: peer(vander(x, degree), y),
        rounds=15,
    )


if __name__ == "__main__":
    for name, peer in {
        "`polyvander` + `gelsy`": partial(scipy.linalg.lstsq, lapack_driver="gelsy"),
        "statsmodels": lambda design, y: sm.OLS(y, design).fit().bse,
    }.items():
        heading("problem", "Regress", name, "speed-up")
        for rows in (100, 10_000, 1_000_000):
            for degree in (1, 9):
                case(rows, degree, peer)
