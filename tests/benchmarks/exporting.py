"""Each export at three sizes. Run: uv run -m tests.benchmarks.exporting"""

import tempfile
from functools import partial
from pathlib import Path

from regress_gui import fit, save
from regress_gui.export.formats import FORMATS
from tests.benchmarks.timing import heading, ms, noisy_curve, race, row

SIZES = (100, 10_000, 1_000_000)

if __name__ == "__main__":
    results = [fit(dict(zip("xy", noisy_curve(n), strict=True)), basis="poly(x, 3)") for n in SIZES]
    heading("format", *(f"{rows:,} rows" for rows in SIZES), "largest file")
    with tempfile.TemporaryDirectory() as folder:
        for name in FORMATS:
            path = Path(folder) / name
            times = [
                race(partial(save, result, path, name), rounds=1 if result.n > 10_000 else 2)[0]
                for result in results
            ]
            row(name, *map(ms, times), f"{path.stat().st_size / 1e3:,.0f} kB")
