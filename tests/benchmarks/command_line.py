"""`regress-gui fit` as a whole process. Run: uv run -m tests.benchmarks.command_line"""

import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

import regress_gui
from tests.benchmarks.timing import compare, heading, noisy_curve

PEER = """
import sys, pandas as pd, statsmodels.api as sm
table = pd.read_csv(sys.argv[1])
fit = sm.OLS(table.y, sm.add_constant(table.x)).fit()
print(fit.params, fit.bse, fit.pvalues, fit.conf_int(), fit.rsquared)
"""
PROGRAM = Path(sys.executable).with_name("regress-gui")


def process(*command):
    return partial(subprocess.run, command, check=True, capture_output=True)


if __name__ == "__main__":
    compileall.compile_dir(Path(regress_gui.__file__).parent, quiet=1)  # As an install does.
    heading("CSV file", "`regress-gui fit`", "pandas + statsmodels", "speed-up")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100, 10_000, 1_000_000):
            x, y = noisy_curve(rows)
            pl.DataFrame({"x": x, "y": y}).write_csv(path := Path(folder) / "table.csv")
            compare(
                f"{rows:,} rows",
                process(PROGRAM, "fit", path),
                process(sys.executable, "-c", PEER, path),
            )
