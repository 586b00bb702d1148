"""Where two curves cross. The interval holds every x nearby at which the gap between them is
within its error, as Fieller's does for two lines."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from regress_gui import cancel, limits
from regress_gui.analyses.curves.pairs import chosen_pairs, degrees_of_freedom
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.curve import columns_of
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.qr.norms import lengths
from regress_gui.formula.calculus import derivative, total
from regress_gui.formula.evaluation import Values
from regress_gui.table.rows import Flags, Floats

_STEPS, _MOST_PAIRS, _MOST_EACH = 1_000, 1_000, 20
_REACH = np.geomspace(1e-3, 1e6, 400)
"""Beyond the data, in widths of it."""


@np.errstate(all="ignore")
def crossings(curves: Curves, reference: str) -> Sheet:
    if curves.predictors:
        raise InputError("Curves cross only where the model has one predictor.")
    later, earlier = chosen_pairs(curves, reference)
    limits.check(len(later), _MOST_PAIRS, "pairs of curves to cross")
    names, rows = curves.listing.names, []
    for done, pair in enumerate(zip(later.tolist(), earlier.tolist(), strict=True)):
        cancel.progress(done / len(later))
        rows += [(names[pair[0]], names[pair[1]], *found) for found in _of_pair(curves, pair)]
    keys = ["group", "against", "x", "low", "high", "y", "note"]
    return Sheet.of("Crossings", keys, rows, "" if rows else "No two curves cross.")


def _of_pair(
    curves: Curves, pair: tuple[int, int]
) -> Iterator[tuple[float, float, float, float, str]]:
    """Those among the data, or failing that the nearest."""
    used = curves.problem.usage.used
    points = np.concatenate([curves.listing.members(curve) for curve in pair])
    known = Values(curves.table, points[used[points]]).of(curves.problem.axes.x.expression)
    grid, low, high = _grid(known), known.min(), known.max()

    def gap(x: Floats) -> Floats:
        first, second = curves.along(x, np.array(pair))
        # Curves that share a plateau differ there by rounding alone.
        return np.where(np.isclose(first, second, 1e-14, 0), 0, first - second)

    gaps = gap(grid)
    signed = np.flatnonzero(np.isfinite(gaps) & (gaps != 0))
    turns = np.flatnonzero(np.diff(np.sign(gaps[signed])))
    roots = _bisected(lambda x: gap(x) > 0, grid[signed[turns]], grid[signed[turns + 1]])
    # The sign also changes through a pole.
    roots = roots[np.abs(gap(roots)) <= 1e-3 * np.abs(gaps[signed[turns]])]
    distances = np.abs(roots - roots.clip(low, high))
    roots = roots[distances == distances.min(initial=math.inf)][:_MOST_EACH]

    def apart(x: Floats) -> Flags:
        return np.abs(gap(x)) > _half_widths(curves, pair, x)

    clear = grid[apart(grid)] if len(roots) and curves.estimates.has_errors else None
    for root in roots.tolist():
        ends = [math.nan, math.nan]
        if clear is not None:
            nearest = np.array(
                [
                    clear[clear < root].max(initial=-math.inf),
                    clear[clear > root].min(initial=math.inf),
                ]
            )
            ends = np.where(
                np.isinf(nearest), nearest, _bisected(apart, nearest, np.full(2, root))
            ).tolist()
        y = float(curves.along(np.array([root]), np.array(pair))[0, 0])
        yield root, ends[0], ends[1], y, "" if low <= root <= high else "extrapolated"


def _grid(x: Floats) -> Floats:
    """Even steps, steps between the data's own values, and ever longer ones beyond."""
    distinct = np.unique(x)
    low, high = distinct[0], distinct[-1]
    between = np.interp(np.linspace(0, len(distinct) - 1, _STEPS), range(len(distinct)), distinct)
    reach = _REACH * ((high - low) or 1)
    return np.unique([*(low - reach), *np.linspace(low, high, _STEPS), *between, *(high + reach)])


def _bisected(test: Callable[[Floats], Flags], first: Floats, second: Floats) -> Floats:
    """Between each two values, where the test changes."""
    side = test(first)
    for _ in range(60 if len(first) else 0):
        same = test(middle := (first + second) / 2) == side
        first, second = np.where(same, middle, first), np.where(same, second, middle)
    return (first + second) / 2


def _half_widths(curves: Curves, pair: tuple[int, int], x: Floats) -> Floats:
    """Of the interval of the gap."""
    from scipy.special import stdtrit

    own, common = zip(*(_spread(curves, curve, x) for curve in pair), strict=True)
    error = np.hypot(np.hypot(*own), lengths(common[0] - common[1]))
    dof = degrees_of_freedom(curves, pair, (own[0], own[1]))
    return np.asarray(stdtrit(dof, 0.5 + curves.level / 2) * error)


def _spread(curves: Curves, curve: int, x: Floats) -> tuple[Floats, Floats]:
    """A curve's error from its own parameters, and its factor of those in common."""
    member, estimates = curves.member(curve), curves.estimates
    gradients, uncertainty = member.curve.jacobian(member.on_x(x)), uncertainty_of(member)
    quoted = uncertainty.widened(gradients)
    if not curves.plan.pooled:
        return quoted, np.empty((len(x), 0))
    widening = np.nan_to_num(quoted / lengths(gradients @ member.factor), nan=1)
    nodes, formula = [one.node for one in curves.plan.parameters], total(curves.plan.filled(curve))
    values = member.on_x(x).given(dict(zip(nodes, estimates.values[curve], strict=True)))
    slopes = columns_of(values, tuple(derivative(formula, node) for node in nodes))
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0) * widening[:, None]
    own, common = (np.nan_to_num(factor[curve]) for factor in (estimates.own, estimates.common))
    return lengths(slopes @ own), slopes @ common
