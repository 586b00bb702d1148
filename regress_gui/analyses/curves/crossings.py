"""Where two curves cross. The interval holds every x nearby at which the gap between them is
within its error, as Fieller's does for two lines."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from regress_gui import cancel, limits
from regress_gui.analyses.curves.pairs import MOST_CURVES, chosen_pairs, welch
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.curve import columns_of
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.intervals.uncertainty import uncertainty_of
from regress_gui.fitting.qr.norms import lengths
from regress_gui.fitting.result import Result
from regress_gui.formula.calculus import derivative, total
from regress_gui.table.rows import Flags, Floats

_STEPS, _MOST_PAIRS, _MOST_EACH = 1_000, 1_000, 20
_REACH = np.geomspace(1e-3, 1e6, 400)
"""Beyond the data, in widths of it."""


_Margin = Callable[[Floats], Floats]
"""Half the width of the interval of the gap between two curves, at some x."""
_KEYS = ("group", "against", "x", "low", "high", "y", "note")


@np.errstate(all="ignore")
def crossings(curves: Curves, reference: str) -> Sheet:
    later, earlier = chosen_pairs(curves, reference)
    limits.check(len(later), _MOST_PAIRS, "pairs of curves to cross")
    names, rows = curves.listing.names, []
    for done, pair in enumerate(zip(later.tolist(), earlier.tolist(), strict=True)):
        cancel.progress(done / len(later))
        first, second = map(curves.member, pair)
        shared = partial(_joint_margin, curves, pair) if curves.plan.pooled else None
        rows += [(names[pair[0]], names[pair[1]], *row) for row in _of_pair(first, second, shared)]
    return Sheet.of("Crossings", _KEYS, rows, "" if rows else "No two curves cross.")


@np.errstate(all="ignore")
def crossings_between(result: Result, others: Sequence[Result], reference: str = "") -> Sheet:
    """Of a fit's curves, with each other and with those of fits of other points and the same x."""
    several = isinstance(result, Curves) and len(result.good) > 1
    rows = crossings(result, reference).rows() if isinstance(result, Curves) and several else []
    pairs = [
        (first, second)
        for other in others
        if other.problem.axes.x.label == result.problem.axes.x.label
        and other.table.clock == result.table.clock
        for first, second in product(_members(other), _members(result))
        if not _overlap(first, second)
    ]
    if not (several or pairs):
        raise InputError("This needs several curves, of one fit or of several on one plot.")
    for first, second in pairs:
        names = first.listing.names[0], second.listing.names[0]
        names = (first.fit.name, second.fit.name) if names[0] == names[1] else names
        rows += [(*names, *row) for row in _of_pair(first, second)]
    return Sheet.of("Crossings", _KEYS, rows, "" if rows else "No two curves cross.")


def _members(result: Result) -> list[Result]:
    if not isinstance(result, Curves):
        return [result]
    return list(map(result.member, result.good[:MOST_CURVES].tolist()))


def _points(result: Result) -> tuple[Floats, Floats]:
    usage, axes = result.problem.usage, result.problem.axes
    return usage.gather(axes.x.expression), usage.gather(axes.y.expression)


def _overlap(first: Result, second: Result) -> bool:
    """Two models of the same points have errors that go together."""
    one, other = (x + 1j * y for x, y in map(_points, (first, second)))
    return bool(np.isin(one, other).sum() > min(len(one), len(other)) / 2)


def _of_pair(
    first: Result, second: Result, margin: _Margin | None = None
) -> Iterator[tuple[float, float, float, float, str]]:
    """Those among the data, or failing that the nearest."""
    if first.predictors or second.predictors:
        raise InputError("Curves cross only where the model has one predictor.")
    known = np.append(_points(first)[0], _points(second)[0])
    margin = margin or partial(_margin, first, second)
    grid, low, high = _grid(known), known.min(), known.max()

    def gap(x: Floats) -> Floats:
        one, other = first.along_x(x), second.along_x(x)
        # Curves that share a plateau differ there by rounding alone.
        return np.where(np.isclose(one, other, 1e-14, 0), 0, one - other)

    gaps = gap(grid)
    signed = np.flatnonzero(np.isfinite(gaps) & (gaps != 0))
    turns = np.flatnonzero(np.diff(np.sign(gaps[signed])))
    roots = _bisected(lambda x: gap(x) > 0, grid[signed[turns]], grid[signed[turns + 1]])
    # The sign also changes through a pole.
    roots = roots[np.abs(gap(roots)) <= 1e-3 * np.abs(gaps[signed[turns]])]
    distances = np.abs(roots - roots.clip(low, high))
    roots = roots[distances == distances.min(initial=math.inf)][:_MOST_EACH]

    def apart(x: Floats) -> Flags:
        return np.abs(gap(x)) > margin(x)

    has_errors = first.unit_factor is not None and second.unit_factor is not None
    clear = grid[apart(grid)] if len(roots) and has_errors else None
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
        y = float(first.along_x(np.array([root]))[0])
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


def _quoted(result: Result, x: Floats) -> Floats:
    """The curve's error."""
    return uncertainty_of(result).widened(result.curve.jacobian(result.on_x(x)))


def _margin(first: Result, second: Result, x: Floats) -> Floats:
    from scipy.special import stdtrit

    errors = _quoted(first, x), _quoted(second, x)
    dof = welch((first.error_dof, second.error_dof), errors)
    return np.asarray(stdtrit(dof, 0.5 + first.level / 2) * np.hypot(*errors))


def _joint_margin(curves: Curves, pair: tuple[int, int], x: Floats) -> Floats:
    from scipy.special import stdtrit

    own, common = zip(*(_spread(curves, curve, x) for curve in pair), strict=True)
    error = np.hypot(np.hypot(*own), lengths(common[0] - common[1]))
    return np.asarray(stdtrit(curves.estimates.error_dof[pair[0]], 0.5 + curves.level / 2) * error)


def _spread(curves: Curves, curve: int, x: Floats) -> tuple[Floats, Floats]:
    """A curve's error from its own parameters, and its factor of those in common."""
    member, estimates = curves.member(curve), curves.estimates
    gradients, quoted = member.curve.jacobian(member.on_x(x)), _quoted(member, x)
    widening = np.nan_to_num(quoted / lengths(gradients @ member.factor), nan=1)
    nodes, formula = [one.node for one in curves.plan.parameters], total(curves.plan.filled(curve))
    values = member.on_x(x).given(dict(zip(nodes, estimates.values[curve], strict=True)))
    slopes = columns_of(values, tuple(derivative(formula, node) for node in nodes))
    slopes = np.nan_to_num(slopes, posinf=0, neginf=0) * widening[:, None]
    own, common = (np.nan_to_num(factor[curve]) for factor in (estimates.own, estimates.common))
    return lengths(slopes @ own), slopes @ common
