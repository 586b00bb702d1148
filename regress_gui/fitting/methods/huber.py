"""Huber's fit: residuals beyond 1.345 robust standard deviations count by size, not by square."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from regress_gui.errors import counted
from regress_gui.fitting.methods.least_squares import starting_fit
from regress_gui.fitting.methods.quasi_likelihood import unusable_errors, usable
from regress_gui.fitting.methods.rounds import MOST_ROUNDS, Step, jacobian_factor, rescored
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.formula.evaluation import Values

BEND = 1.345
_MEDIAN_DEVIATION = 0.6744897501960817
"""Of the standard normal distribution."""


def huber(problem: Problem, step: Step, near: Result | None) -> Result:
    """The errors are Huber's own first form, as statsmodels gives by default."""
    result = first = starting_fit(problem, step, near)
    used, values = problem.usage.used, Values(problem.table, slice(0, problem.table.size))
    drawn = 1.0 if problem.counts is None else np.sqrt(problem.counts)
    sample = np.flatnonzero(used)
    if problem.counts is not None:
        sample = np.repeat(sample, problem.counts[sample].astype(int))
    last = np.zeros(problem.usage.n)
    doubts: tuple[str, ...] = ("The Huber fit did not converge.",)
    for _ in range(MOST_ROUNDS):
        prior = result.root_weights(values)
        prior = np.ones(values.count) if prior is None else prior
        if len(bad := np.flatnonzero(used & ~usable(prior))):
            raise unusable_errors(problem.table, bad)
        with np.errstate(all="ignore"):
            residuals = result.each_row(result.residuals_at) * prior
        scale = float(np.median(np.abs(residuals[sample]))) / _MEDIAN_DEVIATION
        # With more than half the points on the curve, the scale and the change both fall to zero.
        floor = 1e-14 * first.spread_norm / math.sqrt(result.n)
        if np.abs(residuals[used] - last).max() <= 1e-9 * scale + 10 * floor or scale <= floor:
            doubts = ()
            break
        last = residuals[used]
        with np.errstate(all="ignore"):
            shares = np.sqrt(np.minimum(1, BEND * scale / np.abs(residuals)))
            working = Working(prior * shares * drawn)
        result = step(working, result)
    inside = np.abs(residuals[used]) <= BEND * scale + 10 * floor
    share, clipped = float(inside.mean()), np.clip(residuals[used], -BEND * scale, BEND * scale)
    correction = 1 + result.parameters / result.n * (1 - share) / share
    spread = math.sqrt(clipped @ clipped / result.dof) if result.dof > 0 else math.nan
    unit_factor = np.linalg.inv(jacobian_factor(result))
    return replace(
        rescored(result),
        working=None,
        unit_factor=unit_factor,
        own_factor=unit_factor * (correction * spread / share),
        details={"robust_scale": scale},
        doubts=(*result.doubts, *doubts),
        remarks=(
            f"Huber's fit gives less weight to {counted(int((~inside).sum()), 'row')} "
            "far from the curve.",
            *(
                ["Its errors come from the scatter; σ only weighs the rows."]
                if result.sigma_known
                else []
            ),
        ),
    )
