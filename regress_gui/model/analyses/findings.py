"""What is wrong with a fit, in plain words, and the change that would mend it.

Each test is strict enough that together they speak up for under a tenth of well-behaved data sets.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from regress_gui.data.formula.evaluation import Values
from regress_gui.data.rows import NO_ROWS, Floats, Ids
from regress_gui.model.analyses.influence import Influence
from regress_gui.model.analyses.sheet import Sheet
from regress_gui.model.analyses.variance import f_test, inflation_factors
from regress_gui.model.basis_text import recounted
from regress_gui.model.curve import Combination
from regress_gui.model.result import Result
from regress_gui.model.sandwich import autocorrelation

_RISK = 0.01
_MOST_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    text: str
    remedy: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Of the specification."""
    exclude: Ids = field(default_factory=lambda: NO_ROWS)


def find(result: Result) -> list[Finding]:
    exact = result.residual_norm <= 1e-13 * result.spread_norm
    if (
        result.specification.method != "least-squares"
        or result.dof < 2
        or exact
        or result.unit_factor is None
    ):
        return []
    rows = Influence.of(result)
    spread = Influence.at(result, rows.rows[:: -(-result.n // _MOST_ROWS)])
    curvature = _curvature(spread)
    # A curve that is missing looks like autocorrelation too, and is the thing to mend.
    found = [
        curvature or _autocorrelation(rows),
        _scatter(spread),
        _one_point(rows),
        _twins(result),
    ]
    if curvature and result.n >= 50:
        found.insert(1, _autocorrelation(rows))
    return [finding for finding in found if finding]


def _across(rows: Influence) -> Floats:
    """x or, with several predictors, the fit; from −1 to 1."""
    result = rows.result
    u = (
        rows.y - rows.raw
        if result.predictors
        else Values(result.table, rows.rows).of(result.problem.axes.x.expression)
    )
    return np.asarray(np.nan_to_num((u - u.min()) / (np.ptp(u) or 1) * 2 - 1))


def _curvature(rows: Influence) -> Finding | None:
    """Would low powers that the model lacks lower Q by more than chance?"""
    result = rows.result
    values = Values(result.table, rows.rows)
    root_weights = result.root_weights(values)
    assert result.unit_factor is not None
    jacobian = result.curve.jacobian(values) @ result.unit_factor
    degree = min(2 if result.predictors else int(result.parameters), 12) + (result.dof > 4)
    extended = np.column_stack(
        [jacobian, np.polynomial.chebyshev.chebvander(_across(rows), degree)]
    )
    extended *= 1 if root_weights is None else root_weights[:, None]
    extended /= np.maximum(np.linalg.norm(extended, axis=0), 1e-300)
    fits = [
        np.linalg.lstsq(design, rows.weighted, 1e-7)
        for design in (extended[:, : jacobian.shape[1]], extended)
    ]
    (before, few), (after, many) = (
        (float(np.square(rows.weighted - extended[:, : len(fit[0])] @ fit[0]).sum()), int(fit[2]))
        for fit in fits
    )
    if not f_test(before - after, many - few, after, len(rows.rows) - many)[1] < _RISK:
        return None
    text = f"The residuals still follow a curve, which holds {1 - after / before:.0%} of Q."
    specification = result.specification
    if specification.equation:
        return Finding("curvature", text)
    for checked in result.problem.items:
        item = checked.item
        if item.family and item.count and item.family.name != "fourier" and item.family.count:
            more = recounted(specification.basis, item, checked.count + 1)
            return Finding(
                "curvature", text, f"Raise the {item.family.count.name}", {"basis": more}
            )
    power = next(k for k in range(99) if ("1", "x", f"x^{k}")[min(k, 2)] not in result.terms)
    term = ("1", "x", f"x^{power}")[min(power, 2)]
    return Finding("curvature", text, f"Add {term}", {"basis": f"{specification.basis}, {term}"})


def _scatter(rows: Influence) -> Finding | None:
    """The correlation of the residuals' size with the rank of x, after Glejser."""
    result, n = rows.result, len(rows.rows)
    squares, ranks = rows.weighted**2, _across(rows).argsort(kind="stable").argsort()
    if result.specification.errors != "standard" or n < 8 or not np.ptp(squares):
        return None
    trend = float(np.corrcoef(ranks, np.sqrt(squares))[0, 1])
    if not math.erfc(abs(trend) * math.sqrt(n / 2)) < _RISK:
        return None
    text = (
        f"The scatter {'grows' if trend > 0 else 'shrinks'} with "
        f"{'the fit' if result.predictors else result.x}, "
        "so the errors are misjudged. Weights would mend that best."
    )
    if result.problem.weighting.sigma_x:
        return Finding("scatter", text)
    return Finding("scatter", text, "Use HC3 errors", {"errors": "hc3"})


def _autocorrelation(rows: Influence) -> Finding | None:
    result = rows.result
    if result.specification.errors == "newey-west" or result.n < 10:
        return None
    if (rho := autocorrelation(rows.along_x)) * math.sqrt(result.n) < 2.33:
        return None
    text = (
        f"Neighbouring residuals are alike (autocorrelation {rho:.2f}), "
        "so the errors are too small."
    )
    if result.problem.weighting.sigma_x:
        return Finding("autocorrelation", text)
    return Finding("autocorrelation", text, "Use Newey–West errors", {"errors": "newey-west"})


def _one_point(rows: Influence) -> Finding | None:
    from scipy.special import stdtr

    result = rows.result
    sizes = np.nan_to_num(np.abs(rows.studentized), posinf=1e9)
    odd, strong = int(sizes.argmax()), int(rows.leverage.argmax())
    chance = 2 * result.n * stdtr(result.dof - 1, -sizes[odd])
    if rows.leverage[strong] > max(0.9, 3 * result.parameters / result.n) and not result.predictors:
        place, text = strong, f"decides the fit almost alone (leverage {rows.leverage[strong]:.2f})"
    elif chance < 3 * _RISK and rows.cooks_distance[odd] > 1:
        place, text = odd, f"decides the fit (Cook's distance {rows.cooks_distance[odd]:.2g})"
    elif chance < _RISK:
        place, text = odd, "lies far from the curve that the others follow"
    else:
        return None
    row = rows.rows[place : place + 1]
    return Finding(
        "influence", f"Row {row[0] + 1} {text}. Check that measurement.", "Exclude it", exclude=row
    )


def _twins(result: Result) -> Finding | None:
    """Two terms of different variables, each made doubtful by the other."""
    if not isinstance(result.curve, Combination) or len(result.terms) < 2:
        return None
    doubtful = np.flatnonzero((inflation_factors(result) > 30) & (result.p_values > 0.05))
    polynomials, terms = result.problem.basis.polynomials, result.problem.basis.terms
    atoms = [
        {atom for monomial in polynomial for atom, _ in monomial} for polynomial in polynomials
    ]
    pairs = [
        (abs(result.correlation[a, b]), a, b)
        for a in doubtful[:50]
        for b in doubtful[:50]
        if a < b and terms[a].item != terms[b].item and atoms[a] != atoms[b]
    ]
    if not pairs or max(pairs)[0] < 0.9:
        return None
    _, first, second = max(pairs)
    weaker = result.terms[max(first, second, key=lambda index: result.p_values[index])]
    text = f"The data can hardly tell {result.terms[first]} from {result.terms[second]}."
    return Finding(
        "collinearity",
        text,
        f"Tick off {weaker:.20}",
        {"omit": (*result.specification.omit, weaker)},
    )


def why_none(result: Result) -> str:
    """For a result in which `find` finds nothing."""
    if result.specification.method == "least-squares":
        return "Nothing stands out in the residuals."
    return "Only least-squares fits are checked."


def findings(result: Result) -> Sheet:
    found = [(finding.kind, finding.text, finding.remedy) for finding in find(result)]
    return Sheet.of("Findings", "kind finding remedy", found, "" if found else why_none(result))
