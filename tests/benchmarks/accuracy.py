"""Correct digits on NIST's linear problems. Run: uv run -m tests.benchmarks.accuracy"""

from pathlib import Path

import numpy as np

from regress_gui import fit
from tests.benchmarks.timing import heading, row
from tests.references import NIST_LINEAR, correct_digits, nist_linear

if __name__ == "__main__":
    heading(
        "correct digits in the worst",
        "coefficient",
        "standard error",
        "coefficient by `numpy.linalg.lstsq`",
    )
    for name, basis in NIST_LINEAR.items():
        columns, beta, errors = nist_linear(Path(__file__).parents[3] / "shared" / "data", name)
        result = fit(columns, x="x", y="y", basis=basis)
        design = np.column_stack([result.analysis("design")[term] for term in result.terms])
        pairs = (
            (result.coefficients, beta),
            (result.standard_errors, errors),
            (np.linalg.lstsq(design, columns["y"])[0], beta),
        )
        row(name, *(f"{max(0, correct_digits(*pair)):.1f}" for pair in pairs))
