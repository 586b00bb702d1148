"""A few rows that stand for many, weighted so that a sum over them stays unbiased."""

from __future__ import annotations

import numpy as np

from regress_gui.table.rows import Floats, Ids


def chances_by(importance: Floats) -> Floats:
    """Half by importance and half even, so that no row's weight is huge."""
    return np.asarray((importance / importance.sum() + 1 / len(importance)) / 2)


def stratified(chances: Floats, count: int, random: np.random.Generator) -> tuple[Ids, Floats]:
    """The places of `count` draws, without repeats, and how many rows each stands for."""
    # A random place in each step does not lock on to a period in the data, as a stride would.
    marks = (np.arange(count) + random.random(count)) / count
    places = np.minimum(chances.cumsum().searchsorted(marks), len(chances) - 1)
    places, repeats = np.unique(places, return_counts=True)
    return places, repeats / (count * chances[places])
