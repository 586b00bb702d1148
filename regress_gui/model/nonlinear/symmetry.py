"""Which of several θ that give the very same curve is reported.

Widths, frequencies and then amplitudes are positive, phases lie within half a turn of zero, and
like components are in rising order. Where there are starts, it is the one most like them.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import product

import numpy as np

from regress_gui.data.formula.calculus import derivative, substitute
from regress_gui.data.formula.expression import Expression
from regress_gui.data.formula.linearity import parameter, parameters_in
from regress_gui.data.rows import Flags, Floats
from regress_gui.model.nonlinear.model import Model
from regress_gui.model.nonlinear.projection import Projection

_MOST_SIGNS = 5


def conventional(projection: Projection, theta: Floats) -> Floats:
    model = projection.model
    solution = projection.solve(theta[None], slopes=False)
    if not np.isfinite(solution.norms[0]):
        return theta
    for component in _signed_together(model):
        theta = _best_signs(projection, theta, component)
    for alike in interchangeable(model):
        ordered = _in_order(model, theta, alike)
        theta = ordered if _same(projection, theta, ordered[None])[0][0] else theta
    return theta


def _same(projection: Projection, theta: Floats, others: Floats) -> tuple[Flags, Floats]:
    """Which of the others fit exactly as θ does, and their linear coefficients."""
    solution = projection.solve(np.vstack([theta, others]), slopes=False)
    (low, high), norms = projection.model.bounds, solution.norms
    same = np.abs(norms[1:] - norms[0]) <= 1e-9 * norms[0] + 1e-11 * projection.size
    return same & ((low <= others) & (others <= high)).all(axis=1), solution.linear[1:]


def _signed_together(model: Model) -> list[list[int]]:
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
            turns[place] = 2 * np.pi / size
    return turns


def _best_signs(projection: Projection, theta: Floats, places: list[int]) -> Floats:
    model, turns = projection.model, _turns(projection, theta, places)
    phases, wanted = turns > 0, np.nan_to_num(model.starts)
    signs = np.ones((2 ** len(places), len(theta)))
    signs[:, places] = list(product((1, -1), repeat=len(places)))
    others = np.vstack([theta * signs, theta * signs + turns / 2][: 1 + bool(phases.any())])
    others[:, phases] -= np.round((others - wanted)[:, phases] / turns[phases]) * turns[phases]
    same, linear = _same(projection, theta, others)
    starts = np.array([model.by_node[node].start or 1 for node in model.functions])
    amplitudes = linear[:, linear.shape[1] - len(starts) :]
    wrong = ((others < 0) != (wanted < 0))[:, ~phases].sum(axis=1) * (len(starts) + 1)
    wrong += ((amplitudes < 0) != (starts < 0)).sum(axis=1)
    return others[np.where(same, wrong, np.inf).argmin()] if same.any() else theta


def interchangeable(model: Model) -> list[list[list[int]]]:
    """Sets of components whose functions differ only in the names of their parameters."""
    kinds: dict[tuple[Expression, ...], list[list[int]]] = defaultdict(list)
    for component in model.components:
        nodes = {model.shapes[place]: parameter(str(k)) for k, place in enumerate(component)}
        own = (f for f in model.functions.values() if nodes.keys() & set(parameters_in(f)))
        kinds[tuple(substitute(function, nodes) for function in own)].append(component)
    return [alike for kind, alike in kinds.items() if kind and len(alike) > 1]


def _in_order(model: Model, theta: Floats, alike: list[list[int]]) -> Floats:
    """By each one's first parameter: as the starts are ordered, and the rest rising."""
    ordered, started = theta.copy(), [own for own in alike if np.isfinite(model.starts[own[0]])]
    left = sorted(alike, key=lambda own: theta[own[0]])
    if len(started) == len(alike):
        alike = sorted(alike, key=lambda own: model.starts[own[0]])
        started = []
    for own in started:
        distances = [abs(theta[other[0]] - model.starts[own[0]]) for other in left]
        ordered[own] = theta[left.pop(int(np.argmin(distances)))]
    for own, other in zip([own for own in alike if own not in started], left, strict=True):
        ordered[own] = theta[other]
    return ordered
