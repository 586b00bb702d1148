"""Which of several θ that give the very same curve is reported.

Widths and frequencies are positive, positions lie among the data, amplitudes are positive, phases
lie within half a turn of zero, and like parts are in rising order. Where there are starts, it is
the one most like them.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import product

import numpy as np

from regress_gui.fitting.nonlinear.projection import Projection
from regress_gui.fitting.nonlinear.search.exchanges import Exchange, exchanges
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.calculus import derivative, substitute
from regress_gui.formula.expression import Expression
from regress_gui.formula.linearity import parameter, parameters_in
from regress_gui.table.rows import Flags, Floats

_MOST_SIGNS = 5


def conventional(projection: Projection, theta: Floats, starts: Floats | None = None) -> Floats:
    """`starts` stand in for the model's own."""
    model = projection.model
    starts = model.starts if starts is None else starts
    solution = projection.solve(theta[None], slopes=False)
    if not np.isfinite(solution.norms[0]):
        return theta
    for component in _signed_together(model):
        theta = _best_signs(projection, theta, component, starts)
    for exchange in exchanges(model):
        other = exchange.of(projection, theta)
        if same_fit(projection, theta, other) and _improves(
            projection, exchange, starts, theta, other
        ):
            theta = other
    for alike in interchangeable(model):
        ordered = _in_order(theta, alike, starts)
        theta = ordered if same_fit(projection, theta, ordered) else theta
    return theta


def same_fit(projection: Projection, theta: Floats, other: Floats) -> bool:
    return bool(_same(projection, theta, other[None])[0][0])


def signs_lost(projection: Projection, theta: Floats, other: Floats) -> int:
    """How many more are negative in `other`, of the amplitudes and shape parameters that differ
    only in sign."""
    thetas = np.vstack([theta, other])
    linear = projection.solve(thetas, slopes=False).linear[:, len(projection.model.plain) :]
    before, after = np.column_stack([linear, thetas])
    return int(np.sign(before[np.isclose(before, -after, 1e-4, 0)]).sum())


def _improves(
    projection: Projection, exchange: Exchange, starts: Floats, theta: Floats, other: Floats
) -> bool:
    """By the order of the starts, or else nearness to one; then by signs; then by rising order."""
    first, second = exchange.first[0], exchange.second[0]
    gap, nearer = theta[first] - theta[second], np.abs(theta - starts) - np.abs(other - starts)
    reasons = (
        gap * np.nan_to_num(starts[second] - starts[first]),
        np.nansum(nearer[exchange.first + exchange.second]),
        -signs_lost(projection, theta, other),
        gap,
    )
    return bool(next((reason for reason in reasons if reason), 0) > 0)


def _same(projection: Projection, theta: Floats, others: Floats) -> tuple[Flags, Floats]:
    """Which of the others fit exactly as θ does, and their linear coefficients."""
    solution = projection.solve(np.vstack([theta, others]), slopes=False)
    (low, high), norms = projection.model.bounds, solution.norms
    same = np.abs(norms[1:] - norms[0]) <= 1e-9 * norms[0] + 1e-11 * projection.size
    return same & ((low <= others) & (others <= high)).all(axis=1), solution.linear[1:]


def _signed_together(model: Separable) -> list[list[int]]:
    """Components, or for a large one each summand's parameters."""
    found = [own for own in model.components if len(own) <= _MOST_SIGNS]
    for part in model.shaped:
        own = [k for k, node in enumerate(model.shapes) if node in parameters_in(part)]
        if own and not any(set(own) <= set(other) for other in found):
            found += [own] if len(own) <= _MOST_SIGNS else [[place] for place in own]
    return found


def _turns(projection: Projection, theta: Floats, places: list[int]) -> Floats:
    """For each of these parameters that is a phase, the change that makes one turn; else 0."""
    model, values, turns = projection.model, projection.at(theta[None]), np.zeros(len(theta))
    for place, angle in product(places, model.angles):
        rate = derivative(angle, model.shapes[place])
        if not rate.varies and (size := abs(float(np.ravel(values.spread(rate))[0]))):
            turns[place] = max(turns[place], 2 * np.pi / size)
    return turns


def _best_signs(projection: Projection, theta: Floats, places: list[int], starts: Floats) -> Floats:
    model, turns = projection.model, _turns(projection, theta, places)
    phases, wanted = turns > 0, np.nan_to_num(starts)
    signs = np.ones((2 ** len(places), len(theta)))
    signs[:, places] = list(product((1, -1), repeat=len(places)))
    others = theta * signs
    if phases.any():
        others = np.vstack([others, others + turns / 2])
    astray = np.zeros(len(others))
    for place in np.flatnonzero(phases):
        low = high = wanted[place]
        if (variable := model.positions.get(model.shapes[place])) and np.isnan(starts[place]):
            low, high = (end(projection.values.of(variable)) for end in (np.min, np.max))
        others[:, place] = _nearest(others[:, place], turns[place], low, high)
        astray += (low < high) & (others[:, place] != others[:, place].clip(low, high))
        wanted[place] = np.clip(wanted[place], low, high)
    same, linear = _same(projection, theta, others)
    given = np.array([model.by_node[node].start or 1 for node in model.functions])
    amplitudes = linear[:, linear.shape[1] - len(given) :]
    last_to_first = (
        (np.abs(others - wanted)[:, phases] / turns[phases]).sum(axis=1),
        ((amplitudes < 0) != (given < 0)).sum(axis=1),
        astray,
        ((others < 0) != (wanted < 0))[:, ~phases].sum(axis=1),
        ~same,
    )
    return others[np.lexsort(last_to_first)[0]] if same.any() else theta


def _nearest(values: Floats, turn: float, low: float, high: float) -> Floats:
    """Moved by whole turns to lie nearest the range, and within it nearest zero."""
    inset = min(turn, high - low) / 2
    target = np.clip(0, low + inset, high - inset)
    return values - np.round((values - target) / turn) * turn  # type: ignore[no-any-return]


def interchangeable(model: Separable) -> list[list[list[int]]]:
    """Sets of components whose functions differ only in the names of their parameters."""
    kinds: dict[tuple[Expression, ...], list[list[int]]] = defaultdict(list)
    for component in model.components:
        nodes = {model.shapes[place]: parameter(str(k)) for k, place in enumerate(component)}
        own = (f for f in model.functions.values() if nodes.keys() & set(parameters_in(f)))
        kinds[tuple(substitute(function, nodes) for function in own)].append(component)
    return [alike for kind, alike in kinds.items() if kind and len(alike) > 1]


def _in_order(theta: Floats, alike: list[list[int]], starts: Floats) -> Floats:
    """By each one's first parameter: as the starts are ordered, and the rest rising."""
    ordered, started = theta.copy(), [own for own in alike if np.isfinite(starts[own[0]])]
    left = sorted(alike, key=lambda own: theta[own[0]])
    if len(started) == len(alike):
        alike = sorted(alike, key=lambda own: starts[own[0]])
        started = []
    for own in started:
        distances = [abs(theta[other[0]] - starts[own[0]]) for other in left]
        ordered[own] = theta[left.pop(int(np.argmin(distances)))]
    for own, other in zip([own for own in alike if own not in started], left, strict=True):
        ordered[own] = theta[other]
    return ordered
