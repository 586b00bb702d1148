"""The result of a fit of several curves."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError, listed
from regress_gui.fitting.curve import Curve
from regress_gui.fitting.equation import Equation, Piece, short_x
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.norms import lengths, norm
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import solve
from regress_gui.formula.calculus import substitute, total
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression, write
from regress_gui.formula.linearity import parameter
from regress_gui.formula.names import sources
from regress_gui.models.typed_equation import MOST_PARAMETERS
from regress_gui.table.rows import Flags, Floats, Ids, runs

if TYPE_CHECKING:  # Whoever only asks whether a result is of this kind need not load these.
    from regress_gui.fitting.curves.estimates import Estimates
    from regress_gui.fitting.curves.plan import Plan

KEPT_POINTS = 5_000_000
"""Each member holds arrays as long as the whole table, so only so many are kept."""
_MOST_NAMED = 3
_ONE_AT_A_TIME = "This applies to one curve at a time, and the fit has several."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curves(Result):
    """Its terms are every curve's parameters, as K_treated; one that is shared or held is there
    once. It has no dense Jacobian or covariance factor: `member` and `joint` do."""

    first_plan: Plan
    estimates: Estimates
    places: tuple[Ids, Ids]
    """Each term's curve and parameter."""
    _members: dict[int, Result] = field(default_factory=dict, init=False)

    @classmethod
    def gathered(cls, plan: Plan, estimates: Estimates) -> Curves:
        problem, listing, good = plan.problem, plan.listing, np.isfinite(estimates.norms)
        if not good.any():
            raise _all_failed(plan, estimates)
        listed_ = np.delete(np.arange(len(good)), listing.unfitted)
        once = plan.shared | plan.held
        owners = [np.flatnonzero(good)[:1] if one else listed_ for one in once]
        places = np.concatenate(owners), np.arange(len(once)).repeat(list(map(len, owners)))
        suffixes = ["_" + listing.names[curve] for curve in listed_.tolist()]
        terms = [
            name + suffix
            for name, one in zip(plan.names, once, strict=True)
            for suffix in ([""] if one else suffixes)
        ]
        curve, joint = _ByCurve(plan, estimates), estimates.joint
        return cls(
            problem,
            problem.table,
            curve,
            terms,
            estimates.values[places],
            np.empty((len(terms), 0)),
            np.empty((0, 0)) if estimates.has_errors else None,
            norm(estimates.norms[good]),
            _spread(plan, curve, good),
            int(plan.counts[good].sum()),
            _whole(float(estimates.free[good].sum())),
            joint.working if joint else None,
            joint.own_factor if joint else None,
            joint.details if joint else {},
            (*_read_from_names(plan), *(joint.remarks if joint else ())),
            _doubts(plan, estimates),
            first_plan=plan,
            estimates=estimates,
            places=places,
        )

    def __repr__(self) -> str:
        return f"<Result of {len(self.listing.keys)} curves; Q = {self.q:g}, n = {self.n}>"

    @cached_property
    def plan(self) -> Plan:
        """For the questions that are asked now."""
        plan = self.first_plan
        return plan if plan.problem is self.problem else replace(plan, problem=self.problem)

    @property
    def shared(self) -> Flags:
        """For each parameter of one curve."""
        return self.plan.shared

    @cached_property
    def good(self) -> Ids:
        """The curves that were fitted."""
        return np.flatnonzero(np.isfinite(self.estimates.norms))

    def trouble(self, curve: int) -> str:
        """Why this curve failed or is doubtful; empty if it is neither."""
        return _trouble(self.estimates, curve)

    @cached_property
    def errors(self) -> Floats:
        """The standard errors, curves × parameters."""
        factors = np.concatenate([self.estimates.own, self.estimates.common], axis=2)
        return lengths(factors.reshape(-1, factors.shape[2])).reshape(factors.shape[:2])

    @cached_property
    def standard_errors(self) -> Floats:
        return self.errors[self.places]

    @cached_property
    def held(self) -> Flags:
        plan = self.plan
        flags = np.tile(
            [one.held is not None for one in plan.model.parameters], (len(self.errors), 1)
        )
        for curve, settings in plan.own.items():
            flags[curve] |= np.isin(plan.names, [s.name for s in settings if s.kind == "held"])
        return flags[self.places]

    @cached_property
    def t_values(self) -> Floats:
        with np.errstate(all="ignore"):
            ratios = self.coefficients / self.standard_errors
        return np.where(self.standard_errors == 0, np.nan, ratios)

    @property
    def scaled_errors(self) -> Floats | None:
        if self.plan.pooled or super().scaled_errors is None:
            return super().scaled_errors
        with np.errstate(all="ignore"):
            rmse = self.estimates.norms / np.sqrt(self.plan.counts - self.estimates.free)
        return self.standard_errors * rmse[self.places[0]]

    @cached_property
    def covariance_factor(self) -> Floats:
        limits.check(len(self.terms), limits.TERMS, "parameters for a table of all their pairs")
        own, common = self.estimates.own[self.places], self.estimates.common[self.places]
        curves = np.unique(self.places[0])
        blocks = np.where((self.places[0][:, None] == curves)[:, :, None], own[:, None], 0)
        return np.hstack([blocks.reshape(len(own), -1), common])

    @property
    def is_small(self) -> bool:
        """Whether it has a `joint`."""
        return self.plan.size <= MOST_PARAMETERS

    @cached_property
    def joint(self) -> Result:
        """As one dense fit with one scatter."""
        problem = self.plan.joint()
        if known := self.estimates.joint:
            fit = replace(known.fit, method=problem.fit.method, questions=problem.fit.questions)
            return replace(known, problem=known.problem.with_fit(fit))
        if failed := list(self.estimates.failures):
            problem = replace(problem.on(~np.isin(self.listing.index, failed)), whole=None)
        found = dict(zip(self.terms, self.coefficients.tolist(), strict=True))
        return solve(replace(problem, minimum=found))

    def member(self, curve: int) -> Result:
        """It raises the curve's error if it has one."""
        from regress_gui.fitting.curves.members import member

        if (found := self._members.get(curve)) is None:
            if curve in self.listing.unfitted:
                raise InputError(f"{self.listing.names[curve]} has no model.")
            if len(self._members) * self.table.size > KEPT_POINTS:
                self._members.clear()
            found = self._members[curve] = member(self.plan, self.estimates, curve)
        return found

    def along(self, x: Floats, which: Ids) -> Floats:
        """Curves × values, at one row of x for each of these curves, or the same for all."""
        x = np.broadcast_to(x, (len(which), x.shape[-1]))
        index = which.repeat(x.shape[1])
        values = Values(self.table, self.plan.firsts[index], x.ravel())
        return self.estimates.at(values, index).reshape(x.shape)

    def along_x(self, x: Floats) -> Floats:
        raise InputError(_ONE_AT_A_TIME)

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        """Those that vary within a curve."""
        parts = (part for summand in self.plan.summands for part in summand.walk(into_x=False))
        read = (part for part in parts if part.operation in ("column", "matches"))
        return tuple(dict.fromkeys(p.columns()[0] for p in read if p not in self.plan.constants))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return sources(self.table, *self.plan.summands, self.listing.group)

    @cached_property
    def equation(self) -> Equation:
        """The model, whose numbers each member has; or with them, if the curves are one fit."""
        return self.joint.equation if self.plan.pooled and self.is_small else self.general

    @cached_property
    def general(self) -> Equation:
        """With names in place of numbers."""
        terms = {term.label for term in self.problem.basis.terms if not term.function.coefficient}
        numbered = {
            one.node: parameter(f"b{place}")
            for place, one in enumerate(self.plan.parameters)
            if one.name in terms and not self.fit.model.equation
        }
        formula = substitute(total(list(self.plan.summands)), numbered)
        return Equation(
            self.y, (Piece(1, formula, 17, write(formula, short_x(self.problem)), True),)
        )


@dataclass(frozen=True, eq=False)
class _ByCurve(Curve):
    plan: Plan
    estimates: Estimates

    def at(self, values: Values) -> Floats:
        return self.estimates.at(values, self.plan.listing.index_at(values))

    def jacobian(self, values: Values) -> Floats:
        raise InputError(_ONE_AT_A_TIME)

    def moved(self, step: Floats) -> Curve:
        raise InputError(_ONE_AT_A_TIME)

    def slope(self, variable: Expression) -> Curve:
        raise InputError(_ONE_AT_A_TIME)

    @property
    def expression(self) -> Expression:
        raise InputError(_ONE_AT_A_TIME)

    def equation(self, problem: Problem, coefficients: Floats, scatter: float) -> Equation:
        raise InputError(_ONE_AT_A_TIME)


def _whole(count: float) -> float:
    """Shares of the shared parameters add up to a whole number."""
    return round(count) if math.isclose(count, round(count), abs_tol=1e-6) else count


def _spread(plan: Plan, curve: Curve, good: Flags) -> float:
    problem, values = plan.problem, plan.values
    if plan.counts[~good].any():
        values = values.on(np.flatnonzero(good.repeat(plan.counts)))
    fitted = curve.at(values) if problem.weighting.follows_fit else None
    y, root_weights = values.of(problem.axes.y.expression), problem.root_weights(values, fitted)
    if root_weights is None:
        mean = y.mean()
        return norm(np.array([norm(y[run] - mean) for run in runs(len(y))]))
    with np.errstate(all="ignore"):
        weights = (root_weights / root_weights.max()) ** 2
        return norm((y - weights @ y / weights.sum()) * root_weights)


def _trouble(estimates: Estimates, curve: int) -> str:
    return str(estimates.failures.get(curve) or " ".join(estimates.doubts.get(curve, ())))


def _doubts(plan: Plan, estimates: Estimates) -> tuple[str, ...]:
    names = plan.listing.names
    troubled = sorted({*estimates.failures, *estimates.doubts} - {-1})
    own = [f"{names[curve]}: {_trouble(estimates, curve)}" for curve in troubled[:_MOST_NAMED]]
    if troubled[_MOST_NAMED:]:
        some = listed([names[curve] for curve in troubled[:6]], 6, len(troubled))
        own = [f"{len(troubled):,} of {len(names):,} curves failed or are doubtful: {some}."]
    return (*estimates.doubts.get(-1, ()), *own)


def _all_failed(plan: Plan, estimates: Estimates) -> InputError:
    if len(set(map(str, estimates.failures.values()))) == 1:
        return next(iter(estimates.failures.values()))
    curve, error = min(estimates.failures.items())
    return InputError(f"No curve can be fitted. {plan.listing.names[curve]}: {error}", error.remedy)


def _read_from_names(plan: Plan) -> list[str]:
    remarks = []
    for one in plan.listing.attributes:
        values = listed([f"{value:g}" for value in one.values[:6]], 6, len(one.values))
        remarks.append(
            f"{one.name} is read from the curves' names: {values} {one.unit}".strip() + "."
        )
    return remarks
