"""The bootstrap, and the bias and variance that fresh noise would show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regress_gui import cancel
from regress_gui.analyses.selection.validation import (
    factored,
    settled,
    swept_counts,
    swept_item,
    with_count,
)
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError, located
from regress_gui.fitting.attempt import fit_table
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import solve
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression
from regress_gui.series.usage import FitError
from regress_gui.table.rows import Floats

RESAMPLES = 200


def resamples(result: Result, count: int = RESAMPLES) -> Iterator[Result]:
    """Fits of rows drawn with replacement. A draw that cannot be fitted is passed over."""
    problem = result.problem.with_fit(settled(result))
    random, rows = (
        np.random.default_rng(problem.fit.method.seed),
        np.flatnonzero(problem.usage.used),
    )
    for index in range(count):
        cancel.progress(index / count)
        counts = np.bincount(
            rows[random.integers(len(rows), size=len(rows))], minlength=problem.table.size
        )
        try:
            drawn = solve(replace(problem, counts=counts.astype(float)), result, refine=False)
        except FitError:
            continue
        yield replace(drawn, problem=problem, working=None)


def bootstrap(result: Result) -> Sheet:
    betas = np.array([drawn.coefficients for drawn in resamples(result)])
    if len(betas) < RESAMPLES // 2:
        raise InputError("Most resamples have too few different rows for this model.")
    low, high = np.quantile(betas, [(1 - result.level) / 2, (1 + result.level) / 2], axis=0)
    columns = {
        "term": result.terms,
        "coefficient": result.coefficients,
        "standard_error": betas.std(axis=0, ddof=1),
        "low": low,
        "high": high,
    }
    percent, count = f"{100 * result.level:g}%", f"{len(betas)} resamples of the rows"
    if result.unit_factor is None:
        note = (
            f"The middle {percent} of β in {count}. This is how β varies, not where the true "
            "value lies: the method's own bias is not in it."
        )
        return Sheet("Spread of β", columns, (note,))
    notes = [f"{percent} percentile intervals from {count}."]
    if uncertainty_of(result).law.noise:
        notes.append("They take the rows as independent, which these are not, and are too narrow.")
    return Sheet("Bootstrap", columns, tuple(notes))


def true_function(result: Result, truth: str) -> Expression:
    if not (text := truth.strip()):
        raise InputError("This needs the true function. Make data, or give it with --truth.")
    with located("true function", text):
        return result.problem.names.formula(text)


def bias_and_variance(result: Result, truth: str) -> Sheet:
    """At the fitted rows' own x, over fresh noise of the size that the data has about the truth."""
    formula, checked, rows = true_function(result, truth), swept_item(result), []
    if not result.fit.method.kind.is_smoother or result.problem.weighting.root:
        raise InputError("Bias and variance are computed for unweighted least squares and ridge.")
    used = np.flatnonzero(result.problem.usage.used)
    used = used[:: -(-len(used) // 20_000)]
    values = Values(result.table, used)
    true = values.of(formula)
    noise = float(np.mean(np.square(values.of(result.problem.axes.y.expression) - true)))
    for count in swept_counts(result):
        try:
            other = fit_table(result.table, with_count(settled(result), checked, count))
        except InputError:
            continue
        expected, gains = _smoothed(other, values, true)
        bias, variance = (
            float(np.mean(np.square(expected - true))),
            noise * float(gains @ gains) / other.n,
        )
        rows.append((count, bias, variance, noise, bias + variance + noise))
    return Sheet.of(
        "Bias and variance",
        [checked.rule.name, "bias²", "variance", "noise", "expected error"],
        rows,
    )


def _smoothed(result: Result, values: Values, y: Floats) -> tuple[Floats, Floats]:
    """What this linear fit would make of `y`, and the eigenvalues of its hat matrix."""
    design, penalty, mean = result.curve.jacobian(values), 0.0, 0.0
    free = np.empty(0)
    if "penalty" in result.details:
        shrinkage, penalty = (
            factored(result).shrinkage,
            result.details["penalty"] * len(y) / result.n,
        )
        design = design[:, shrinkage.penalized] / shrinkage.scales
        if shrinkage.constant:
            design, mean, free = design - design.mean(axis=0), float(y.mean()), np.ones(1)
    left, sizes, _ = np.linalg.svd(design, full_matrices=False)
    gains = sizes**2 / np.maximum(sizes**2 + penalty, 1e-300)
    return mean + left @ (gains * (left.T @ (y - mean))), np.append(gains, free)
