"""Fits side by side: named fits, and the built-in bases."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regress_gui import cancel
from regress_gui.analyses.diagnostics.influence import criteria
from regress_gui.analyses.diagnostics.variance import f_test, f_test_caveat
from regress_gui.analyses.selection.period import likely_period
from regress_gui.analyses.selection.validation import cross_validate, settled
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.attempt import fit_table
from regress_gui.fitting.curve import Combination, Curve
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.law import Law
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import step_for
from regress_gui.formula.evaluation import Values
from regress_gui.models.model import Model
from regress_gui.series.usage import FitError


def difference(first: Result, second: Result) -> str:
    """Why two fits cannot be ranked against each other; empty if they can."""
    one, other = first.problem, second.problem
    if one.fit.series.dataset != other.fit.series.dataset:
        return "another data set"
    if one.axes.y.expression != other.axes.y.expression or (
        (one.fit.method.kind.has_link) != (other.fit.method.kind.has_link)
    ):
        return "another response"
    if first.n != second.n or not np.array_equal(one.usage.used, other.usage.used):
        return "other rows"
    if one.table is not other.table:  # From Python, each fit may come with a table of its own.
        rows = np.flatnonzero(one.usage.used)
        mine, theirs = (Values(p.table, rows).of(p.axes.y.expression) for p in (one, other))
        if not np.array_equal(mine, theirs):
            return "another data set"
    return "other weights" if one.weighting != other.weighting else ""


def _neighbours(result: Result) -> list[Curve]:
    """Its curve, and another of the same model that is a few standard errors away."""
    direction = np.random.default_rng(0).uniform(0.5, 1, result.factor.shape[1])
    return [result.curve, result.curve.moved(np.nan_to_num(result.factor @ direction) / 2)]


def _reproduces(result: Result, curve: Curve) -> bool:
    """Whether its model can be fitted to this curve exactly."""
    sampled = np.zeros(result.table.size, bool)
    sampled[result.problem.usage.sample] = True
    problem, values = result.problem.on(sampled), Values(result.table, slice(0, result.table.size))
    working = Working(result.weighted(values, np.ones(values.count)), curve.at(values))
    step, close = step_for(problem, refine=False), 1e-4 * result.residual_norm
    try:
        return any(step(working, near).residual_norm <= close for near in (result, None))
    except FitError:
        return False


def _within(small: Result, large: Result) -> bool:
    """Whether every curve of `small` is one of `large`, by least squares with fixed weights."""
    for result in (small, large):
        weighting = result.problem.weighting
        if not result.fit.method.kind.least_squares or weighting.follows_fit or weighting.sigma_x:
            return False
    if small.parameters >= large.parameters:
        return False
    if isinstance(small, Curves) and isinstance(large, Curves) and _shares_more(small, large):
        return True
    if any(isinstance(result, Curves) and not result.is_small for result in (small, large)):
        return False
    small, large = (one.joint if isinstance(one, Curves) else one for one in (small, large))
    if not (isinstance(large.curve, Combination) and isinstance(small.curve, Combination)):
        return all(_reproduces(large, curve) for curve in _neighbours(small))
    values = Values(large.table, large.problem.usage.sample)
    outer = np.linalg.qr(large.curve.jacobian(values))[0]
    inner = np.linalg.qr(small.curve.jacobian(values))[0]
    gap = small.curve.at(values) - large.curve.at(values)
    inner = np.column_stack(
        [
            inner,
            gap / (np.linalg.norm(gap) + 1e-6 * np.linalg.norm(large.curve.at(values)) + 1e-300),
        ]
    )
    return bool(np.abs(inner - outer @ (outer.T @ inner)).max() < 1e-7)


def _shares_more(small: Curves, large: Curves) -> bool:
    """Whether that is all in which they differ."""
    one, other = (
        (c.listing.keys, c.plan.summands, c.plan.common, c.plan.own) for c in (small, large)
    )
    return one == other and bool((small.shared >= large.shared).all())


def _scores(result: Result) -> dict[str, float]:
    log_weight = 0.0
    for rows in result.problem.usage.chunks() if result.problem.weighting.root else ():
        log_weight += float(np.log(result.weights(Values(result.table, rows))).sum())
    scores = criteria(result, log_weight)
    error, spread = cross_validate(result)
    return {
        "aicc": scores["aicc"],
        "bic": scores["bic"],
        "cv_error": error,
        "cv_error_spread": spread,
    }


def compare(
    results: Mapping[str, Result | InputError],
    first: Result | None = None,
    describe_all: bool = False,
) -> Sheet:
    """Fits that cannot be set against the first have no scores, and say why. With `describe_all`
    they keep their terms and Q, which a script might take for a ranking."""
    fitted = {name: result for name, result in results.items() if isinstance(result, Result)}
    first = first or next(iter(fitted.values()), None)
    alike = {
        name: result for name, result in fitted.items() if first and not difference(first, result)
    }
    scores = {name: _scores(result) for name, result in alike.items()}
    ranked = [name for name in scores if not math.isnan(scores[name]["aicc"])]
    best = min(ranked, key=lambda name: scores[name]["aicc"]) if len(ranked) > 1 else None
    keys, rows = ["aicc", "bic", "cv_error"], []
    for name, result in results.items():
        test, notes = (math.nan, math.nan), ["lowest AICc"] if name == best else []
        if not isinstance(result, Result):
            notes.append(str(result))
        elif name not in alike:
            notes.append(f"not comparable: {difference(first, result)}" if first else "")
        elif inner := [other for other in alike if _within(alike[other], result)]:
            smaller = alike[against := max(inner, key=lambda other: alike[other].parameters)]
            test = f_test(smaller.q - result.q, smaller.dof - result.dof, result.q, result.dof)
            notes.append(f"F against {against}")
        one = (fitted if describe_all else alike).get(name)
        own = (one.parameters, one.q) if one else (math.nan, math.nan)
        rows.append(
            (
                name,
                *own,
                *(scores.get(name, {}).get(key, math.nan) for key in keys),
                *test,
                "; ".join(notes),
            )
        )
    columns = ["fit", "terms", "q", *keys, "f", "p", "note"]
    sheet = Sheet.of("Comparison", columns, rows, f_test_caveat(first) if first else "")
    return replace(sheet, alarms=[name not in alike for name in results])


def suggestions(result: Result) -> Sheet:
    """The built-in bases by cross-validated error. The simplest within one standard error of
    the best comes first."""
    period = likely_period(result.table, result.problem.axes)
    cycles = ((0, 1), (1, 1), (1, 2), (2, 2))
    bases = [
        *("1", "x", "1, ln(x)", "1, 1/x", "1, sqrt(x)"),
        *(f"poly(x, {degree})" for degree in range(1, 7)),
        *(f"poly(x, {degree}), fourier(x, {count}, period={period})" for degree, count in cycles),
        *(f"spline(x, {knots})" for knots in (2, 4, 8, 16)),
    ]
    plain = settled(result)
    rows = []
    for index, basis in enumerate(bases):
        cancel.progress(index / len(bases))
        try:
            other = fit_table(
                result.table, plain.with_model(Model(through=plain.model.through).with_basis(basis))
            )
        except InputError:
            continue
        # The period was picked from all the rows, which the folds do not charge for. Noise has a
        # strongest cycle too, so one counts only if it stands out from every period there is.
        chances = Law.textbook(other).p_values(other.to_user, other.t_values)
        size, sine = len(other.terms), next((t for t in other.terms if t.startswith("sin(")), None)
        if sine and not np.fmin.reduce(chances[other.terms.index(sine) :][:2]) * other.n < 1e-3:
            continue
        if size <= other.n / 2 + 1 and not math.isnan((scores := cross_validate(other))[0]):
            rows.append((basis, size, *scores))
    if not rows:
        raise InputError("There are too few rows to compare models.")
    rows.sort(key=lambda row: row[2])
    good = rows[0][2] + rows[0][3] + 1e-12 * result.spread_norm
    chosen = min((row for row in rows if row[2] <= good), key=lambda row: (row[1], row[2]))
    listed = [(*chosen, "suggested"), *((*row, "") for row in rows if row is not chosen)]
    return Sheet.of(
        "Suggested models",
        "basis terms cv_error cv_error_spread note",
        listed,
        "The first is the simplest within one standard error of the best.",
    )
