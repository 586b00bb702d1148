"""From a plan to a batch."""

from __future__ import annotations

import sys
from dataclasses import replace
from functools import lru_cache

import numpy as np

from regress_gui.fitting.curves.batch.descent import Batch
from regress_gui.fitting.curves.batch.form import Form, form_of
from regress_gui.fitting.curves.batch.points import Points
from regress_gui.fitting.curves.plan import Plan
from regress_gui.fitting.methods.quasi_likelihood import usable
from regress_gui.fitting.nonlinear.separable import Separable
from regress_gui.formula.expression import Expression
from regress_gui.models.parameters import applied
from regress_gui.table.rows import Floats, Ids

_model = lru_cache(maxsize=32)(Separable)


def batch_of(plan: Plan) -> tuple[Ids, Batch, Floats] | None:
    """The curves that have enough points, all with a y and a weight; their batch; and its starts,
    unknowns × curves. None if there are no such curves."""
    problem, values = plan.problem, plan.values
    y, root_weights = values.of(problem.axes.y.expression), _first_weights(plan)
    fine = np.isfinite(y) if root_weights is None else np.isfinite(y) & usable(root_weights)
    kept = plan.counts >= (1 if plan.pooled else max(1, len(plan.names) - plan.held.sum()))
    kept[plan.listing.index[values.on(np.flatnonzero(~fine)).rows]] = False
    if not len(curves := np.flatnonzero(kept)):
        return None
    counts = plan.counts[curves]
    places = slice(None) if counts.sum() == len(y) else np.flatnonzero(kept.repeat(plan.counts))
    if (order := _in_order(values.of(problem.axes.x.expression)[places], counts)) is not None:
        places = order if isinstance(places, slice) else places[order]
    if not isinstance(places, slice):
        values = values.on(places)
    form = _form(plan)
    points = Points(
        form, values, counts, y[places], None if root_weights is None else root_weights[places]
    )
    low, high, starts = _settings(plan, form, curves)
    return curves, Batch(points, low, high), starts.clip(low, high)


def _first_weights(plan: Plan) -> Floats | None:
    """Where they follow the fit, y stands in for it; in a curve where it cannot, a y nearer the
    mean does."""
    problem, values = plan.problem, plan.values
    y = values.of(problem.axes.y.expression)
    root_weights = problem.root_weights(values, y)
    if root_weights is None or not problem.weighting.follows_fit:
        return root_weights
    index = np.arange(len(plan.counts)).repeat(plan.counts)
    means = np.bincount(index, y)[index] / plan.counts[index]
    edged = np.bincount(index, ~usable(root_weights))[index] > 0
    return problem.root_weights(values, np.where(edged, (y + means) / 2, y))


def _in_order(x: Floats, counts: Ids) -> Ids | None:
    """By x within each curve; None if they are so already."""
    falls, ends = x[1:] < x[:-1], counts.cumsum()
    falls[ends[:-1] - 1] = False
    if not falls.any():
        return None
    if np.ptp(counts):
        return np.lexsort((x, np.arange(len(counts)).repeat(counts)))
    order: Ids = x.reshape(len(counts), -1).argsort(axis=1) + (ends - counts)[:, None]
    return order.ravel()


def _form(plan: Plan) -> Form:
    parameters, weighting = list(plan.model.parameters), plan.problem.weighting
    differing = {setting.name for settings in plan.own.values() for setting in settings}
    for place, one in enumerate(parameters):
        if one.name in differing:  # With a bound, it keeps its meaning under conditioning.
            parameters[place] = replace(one, held=None, low=max(one.low, -sys.float_info.max))
    shared = tuple(one.node for one, flag in zip(parameters, plan.shared, strict=True) if flag)
    x = plan.problem.axes.x.expression
    positive = (Expression("x", (x,)), x) if plan.values.of(x).min() >= 0 else ()
    following = weighting if weighting.follows_fit else None
    return form_of(_model(tuple(parameters), plan.summands), shared, positive, following)


def _settings(plan: Plan, form: Form, curves: Ids) -> Floats:
    """The lower and upper bounds and the starts, each unknowns × curves."""

    def of(curve: int) -> Floats:
        own = applied(plan.model.parameters, plan.own.get(curve, ()))
        rows = [(p.low, p.high, p.start) if p.held is None else (p.held,) * 3 for p in own]
        return np.array(rows, float)[form.places].T

    table = of(-1)[:, :, None].repeat(len(curves), axis=2)
    for curve in np.intersect1d(list(plan.own), curves).tolist() if plan.own else ():
        table[:, :, curves.searchsorted(curve)] = of(curve)
    table[2, [node not in form.model.shapes for node in form.nodes]] = np.nan
    return table
