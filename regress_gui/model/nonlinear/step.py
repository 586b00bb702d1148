"""One weighted least-squares fit of a model with shape parameters."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from regress_gui.data.errors import InputError, counted, listed
from regress_gui.data.formula.evaluation import Values
from regress_gui.data.rows import Floats
from regress_gui.model import solver
from regress_gui.model.basis import named_item
from regress_gui.model.curve import Combination
from regress_gui.model.families.family import Function
from regress_gui.model.nonlinear.curve import Shaped
from regress_gui.model.nonlinear.descent import EXACT, QUICK, Effort, descend
from regress_gui.model.nonlinear.judgement import Verdict, judge
from regress_gui.model.nonlinear.model import Model, model_of
from regress_gui.model.nonlinear.parameters import settings_of, written
from regress_gui.model.nonlinear.projection import Projection, measured_parts
from regress_gui.model.nonlinear.search import first_clues, sample_of, search, search_groups
from regress_gui.model.nonlinear.symmetry import conventional
from regress_gui.model.problem import Problem
from regress_gui.model.refinement import norm
from regress_gui.model.result import Result
from regress_gui.model.specification import Specification
from regress_gui.model.system import System, Working, weights_and_response
from regress_gui.model.usage import FitError

_GLANCE, _SURVEYED = 400, 100_000


@dataclass(frozen=True)
class Found:
    verdict: Verdict
    doubts: tuple[str, ...] = ()
    """About the choice of minimum. Refits that stay in it inherit them."""
    remarks: tuple[str, ...] = ()


def step(problem: Problem, working: Working | None, near: Result | None, refine: bool) -> Result:
    model = model_of(problem)
    projection, plain_problem = _projection(problem, model, working)
    free, n = len(model.parameters) - len(model.held), problem.usage.n
    if n < free:
        raise FitError(f"The model has {free} parameters, but only {counted(n, 'row')} to fit.")
    # A method's rounds stop when they no longer differ, so each has to be exact.
    finder = _Finder(problem, projection, EXACT if refine or working else QUICK)
    found = None
    if near and near.terms == model.names and isinstance(near.kept, Found):
        theta = near.coefficients[[model.names.index(node.value) for node in model.shapes]]
        verdict = finder.settle(theta)
        found = replace(near.kept, verdict=verdict) if verdict else None
    return _result(problem, working, projection, plain_problem, found or finder.find())


def _projection(
    problem: Problem, model: Model, working: Working | None
) -> tuple[Projection, Problem | None]:
    if not problem.formula:
        solver.require_terms(problem)
    if problem.specification.through.strip():
        raise InputError("Only a linear model can be forced through a point. Hold a value instead.")
    plain = plain_problem = None
    if model.plain:
        known = {term.expression: term.function for term in problem.basis.terms}
        items = (named_item(n.value, known.get(f) or Function(f)) for n, f in model.plain.items())
        plain_problem = replace(problem, items=tuple(items), formula=None, whole=None)
        solver.require_terms(plain_problem)
        conditioning = System.of(plain_problem, working).conditioning
        weights = np.zeros(len(conditioning.working))
        plain = Combination((), weights, conditioning.constraints, conditioning)
    rows = np.flatnonzero(problem.usage.used)
    root_weights, y = weights_and_response(problem, Values(problem.table, rows), working)
    if not np.isfinite(y).all():
        problem.usage.require(problem.axes.y.expression)
    root_weights = np.ones(len(rows)) if root_weights is None else root_weights
    projection = Projection(model, plain, problem.table, rows, root_weights, y)
    if not projection.size < 1e150:
        raise FitError(f"Q overflows: the values of {problem.axes.y.name} are too large.")
    return projection, plain_problem


class _Finder:
    def __init__(self, problem: Problem, projection: Projection, effort: Effort) -> None:
        self._problem, self._projection, self._effort = problem, projection, effort
        self._seed = problem.specification.seed
        random, self._sample = np.random.default_rng(self._seed), projection
        if len(projection.rows) > 2 * _GLANCE:
            surveyed = sample_of(projection, _SURVEYED, random)
            self._sample = sample_of(surveyed, _GLANCE, random, first_clues(surveyed).chances())

    def settle(self, theta: Floats) -> Verdict | None:
        """The minimum below θ; None if the model is undefined there."""
        minima = descend(self._projection, theta[None], self._effort)
        if np.isinf(minima.norms[0]):
            return None
        return judge(self._projection, self._sample, minima)

    def _from(self, starts: Floats) -> Verdict | None:
        projection, problem = self._projection, self._problem
        if not len(starts):
            return self.settle(starts)
        if projection.model.groups and np.isnan(starts).any():
            pooled = problem.respecified(_pooled(problem, projection.model))
            alone = _projection(pooled, model_of(pooled), Working(self._root_weights()))[0]
            theta = search_groups(projection, alone, self._seed)
        else:
            theta = search(projection, starts, self._seed)
        return self.settle(conventional(self._sample, theta))

    def _root_weights(self) -> Floats:
        root_weights = np.zeros(self._problem.table.size)
        root_weights[self._projection.rows] = self._projection.root_weights
        return root_weights

    def find(self) -> Found:
        """Starts choose the minimum, unless they lead to none that can be trusted."""
        model = self._projection.model
        own, other = self._from(model.starts), None
        typed = self._problem.specification.start.strip()
        if np.isfinite(model.starts).any() and (typed or not (own and own.sound)):
            other = self._from(np.full(len(model.shapes), np.nan))
        if other and (own is None or self._beats(other, own)):
            if own and own.sound:
                doubt = (
                    f"The starting values lead to a local minimum. Without them Q falls to "
                    f"{other.residual_norm**2:.4g}."
                )
                return Found(own, doubts=(doubt,))
            return Found(other, remarks=("The starting values led nowhere, so others were found.",))
        if own is None:
            for part in measured_parts(model.formula):
                self._problem.usage.require(part)
            raise FitError(
                "The model is undefined or overflows in some rows for every value tried. "
                "Look for a logarithm or root of a negative number, or give starting values."
            )
        return Found(own)

    def _beats(self, one: Verdict, other: Verdict) -> bool:
        margin = 1e-6 * other.residual_norm + 1e-12 * self._projection.size
        leeway = margin if one.sound and not other.sound else -margin
        return one.residual_norm < other.residual_norm + leeway


def _pooled(problem: Problem, model: Model) -> Specification:
    """With no parameter that differs by group, nor anything said about one group's own."""
    own = {one.name for one in model.parameters if one.stem}
    settings = settings_of(problem.specification)
    kept = [s for s in settings if s.kind != "separate" and s.name not in own]
    return problem.specification.updated(written(kept))


def _result(
    problem: Problem,
    working: Working | None,
    projection: Projection,
    plain_problem: Problem | None,
    found: Found,
) -> Result:
    model, verdict, plain = projection.model, found.verdict, projection.plain
    first, free = len(model.plain), verdict.directions.shape[1]
    nodes = (*model.functions, *model.shapes, *model.held)
    numbers = np.append(verdict.unknowns[first:], list(model.held.values()))
    mixing = np.vstack([verdict.directions[first:], np.zeros((len(model.held), free))])
    beta, to_user = numbers, mixing
    if plain and plain.conditioning:
        weights, directions = verdict.unknowns[:first], verdict.directions[:first]
        beta = np.append(plain.conditioning.user_coefficients(weights), numbers)
        to_user = np.vstack([plain.conditioning.to_user @ directions, mixing])
        outer = directions if plain.mixing is None else plain.mixing @ directions
        plain = replace(plain.moved(weights), mixing=outer)
    places = {node: place for place, node in enumerate((*model.plain, *nodes))}
    order = [places[node] for node in model.by_node]
    y, root_weights = projection.y, projection.root_weights
    mean = np.average(y, weights=(root_weights / root_weights.max()) ** 2)
    return Result(
        problem,
        problem.table,
        Shaped(model, model.formula, nodes, numbers, mixing, plain, plain_problem),
        model.names,
        beta[order],
        to_user[order],
        np.eye(free),
        verdict.residual_norm,
        norm((y - mean) * root_weights),
        problem.usage.n,
        free,
        working,
        remarks=found.remarks,
        doubts=(*verdict.doubts(), *found.doubts),
        kept=found,
    )


def concluded(result: Result) -> Result:
    """After the method's last move: a parameter that was not free to move has no error."""
    assert isinstance(result.curve, Shaped)
    verdict, to_user = result.kept.verdict, result.to_user.copy()
    to_user[[result.terms.index(name) for name in (*verdict.on_bound, *verdict.tangled)]] = np.nan
    pairs = zip(result.curve.model.parameters, result.coefficients, strict=True)
    outside = [one.name for one, value in pairs if not one.low <= value <= one.high]
    doubts = (f"This method has taken {listed(outside)} out of bounds.",) if outside else ()
    return replace(result, to_user=to_user, doubts=(*result.doubts, *doubts))
