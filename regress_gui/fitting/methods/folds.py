"""Seeded folds for cross-validation. Each is factored once, and merged with the others."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import merge
from regress_gui.fitting.qr.system import System
from regress_gui.series.usage import FitError
from regress_gui.table.rows import Floats, Ids

FOLDS = 10


def folds(problem: Problem) -> list[Ids]:
    """The used rows in ten parts of nearly equal size, or one to a part if there are fewer."""
    rows = np.flatnonzero(problem.usage.used)
    if len(rows) < 3:
        raise FitError("Cross-validation needs at least 3 rows.")
    labels = np.random.default_rng(problem.fit.method.seed).permutation(len(rows)) % FOLDS
    return [rows[labels == label] for label in range(min(FOLDS, len(rows)))]


def splits(system: System) -> Iterator[tuple[Floats, int, Floats, int]]:
    """For each fold: the factor and count of the other rows, and the factor and count of its
    own."""
    parts = folds(system.problem)
    factors = [system.factor_of(part) for part in parts]
    for index, part in enumerate(parts):
        others = merge(*factors[:index], *factors[index + 1 :])
        yield others, system.problem.usage.n - len(part), factors[index], len(part)


def score(squares: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The root mean square error over the folds (the first axis), and its standard error."""
    mean = squares.sum(axis=0) / counts.sum()
    with np.errstate(all="ignore"):
        spread = (squares.T / counts).T.std(axis=0, ddof=1) / np.sqrt(len(counts))
        return np.sqrt(mean), np.sqrt(mean + spread) - np.sqrt(mean)
