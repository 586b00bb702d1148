"""A problem of several curves, taken apart: its parameters, which are shared, and each curve's
own problem."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError, listed
from regress_gui.fitting.listing import Listing
from regress_gui.fitting.nonlinear.separable import Separable, unrestricted
from regress_gui.fitting.problem import Problem
from regress_gui.formula.calculus import substitute, total
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression, number
from regress_gui.models.parameters import SCOPES, Parameter, Setting, applied, finder, unknown
from regress_gui.models.typed_equation import MOST_PARAMETERS
from regress_gui.series.summaries import Summaries, lack_of_values
from regress_gui.series.usage import FitError, Status
from regress_gui.table.rows import Flags, Ids, Rows, as_ids


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Problem
    parameters: tuple[Parameter, ...]
    """Of one curve, with nothing said about them."""
    summands: tuple[Expression, ...]
    shared: Flags
    """For each parameter. One that is held for all curves is not."""
    pooled: bool
    """Whether the curves are one fit with one scatter, as they are if anything is shared."""
    common: tuple[Setting, ...]
    """The starts, bounds and held values for every curve."""
    own: Mapping[int, tuple[Setting, ...]]
    """Those for single curves, by the names of one curve's parameters."""

    @classmethod
    def of(cls, problem: Problem) -> Plan:
        parameters, summands = unrestricted(problem)
        find, listing = finder(parameters), problem.listing
        scopes: dict[str, set[int]] = {scope: set() for scope in SCOPES}
        common, own = [], defaultdict(list)
        for setting in problem.fit.model.settings:
            if places := find(setting.name):
                if setting.kind in SCOPES:
                    scopes[setting.kind].update(places)
                else:
                    common.append(replace(setting, name=parameters[places[0]].name))
            elif setting.kind not in SCOPES and (owner := _owner(setting, parameters, listing)):
                own[owner[0]].append(replace(setting, name=owner[1]))
            elif setting.kind != "shared":  # That may be of a term which a slider has taken away.
                raise unknown(setting.name, parameters)
        if both := scopes["shared"] & scopes["separate"]:
            raise InputError(f"{parameters[min(both)].name} cannot be both shared and separate.")
        places = list(range(len(parameters)))
        shared = np.isin(places, list(scopes["shared"]))
        if scopes["separate"]:
            shared = ~np.isin(places, list(scopes["separate"]))
        shared &= np.array([one.held is None for one in applied(parameters, common)], bool)
        for settings in own.values():
            if names := [s.name for s in settings if shared[find(s.name)[0]]]:
                raise InputError(f"{names[0]} is shared, so one curve cannot have its own value.")
        pooled = bool(shared.any() or scopes["separate"])
        owned = {curve: tuple(settings) for curve, settings in own.items()}
        return cls(problem, (*parameters,), (*summands,), shared, pooled, (*common,), owned)

    def sharing(self, names: Collection[str]) -> Plan:
        """Another hypothesis about the same points."""
        shared = np.array([name in names for name in self.names]) & ~self.held
        own = {k: tuple(s for s in one if s.name not in names) for k, one in self.own.items()}
        return replace(self, shared=shared, pooled=bool(shared.any()), own=own)

    @property
    def listing(self) -> Listing:
        return self.problem.listing

    @cached_property
    def names(self) -> list[str]:
        return [one.name for one in self.parameters]

    @property
    def shared_names(self) -> str:
        """'top and bottom'."""
        return listed(
            [name for name, flag in zip(self.names, self.shared, strict=True) if flag], 12
        )

    @cached_property
    def model(self) -> Separable:
        """Of a curve about which nothing is said."""
        return Separable(applied(self.parameters, self.common), self.summands)

    @cached_property
    def held(self) -> Flags:
        """For all curves alike."""
        differing = {setting.name for settings in self.own.values() for setting in settings}
        parameters = self.model.parameters
        return np.array([p.held is not None and p.name not in differing for p in parameters], bool)

    @cached_property
    def points(self) -> Ids:
        """Those that are used, curve after curve."""
        return as_ids(self._rows)

    @cached_property
    def _rows(self) -> Rows:
        used, index = self.problem.usage.used, self.listing.index
        rows = slice(0, len(used)) if used.all() else np.flatnonzero(used)
        if ((index := index[rows])[1:] >= index[:-1]).all():
            return rows
        # Short integers are sorted by radix.
        order = index.astype(np.min_scalar_type(len(self.listing.keys))).argsort(kind="stable")
        return as_ids(rows)[order]

    @cached_property
    def values(self) -> Values:
        """On those points."""
        return Values(self.problem.table, self._rows)

    @cached_property
    def counts(self) -> Ids:
        """Of each curve's used points."""
        curves = np.arange(len(self.listing.keys) + 1)
        return np.diff(self.listing.index[self._rows].searchsorted(curves))

    @cached_property
    def firsts(self) -> Ids:
        """A used point of each curve that has any, from which to read its constants."""
        return np.asarray(self.points.take(self.counts.cumsum() - self.counts, mode="clip"))

    @cached_property
    def constants(self) -> list[Expression]:
        """What the model reads besides x that is the same throughout each curve, such as a dose."""
        parts = (part for summand in self.summands for part in summand.walk(into_x=False))
        read = dict.fromkeys(part for part in parts if part.operation in ("column", "matches"))
        own = dict.fromkeys(part for summand in self.summands for part in summand.by_curve)
        return [*filter(self.is_constant, read), *own]

    def is_constant(self, expression: Expression) -> bool:
        values = self.values.of(expression)
        same = np.diff(self.listing.index[self._rows]) == 0
        return bool((values[1:] == values[:-1])[same].all())

    def empty(self, curve: int) -> FitError:
        """Why a curve has no points to fit."""
        for attribute in self.listing.attributes:
            if np.isnan(attribute.values[curve]):
                return FitError(f"Its name gives no value of {attribute.name}.")
        for part in self.problem.usage.criteria.by_curve:
            if np.isnan(part.value.values[curve]):
                return FitError(lack_of_values(part.value.aggregate, "this curve"))
        return FitError("It has no points to fit.")

    def alone(self, curve: int) -> Problem:
        """An ordinary problem over the same point ids, in which the other curves' points are
        deleted. It keeps the knots and ranges of the whole, so that coefficients compare."""
        whole, members = self.problem, self.listing.members(curve)
        if not self.counts[curve]:
            raise self.empty(curve)
        status = np.full(whole.table.size, np.uint8(Status.DELETED))
        status[members] = whole.usage.status[members]
        table = replace(whole.table, deleted=np.flatnonzero(status == Status.DELETED.value))
        table, axes, weighting = table.standing_for(whole.table), whole.axes, whole.weighting
        if isinstance(table.settle, Summaries):
            table, fill = (
                replace(table, settle=table.settle.of_curve(curve)),
                self.listing.numbers_of(curve),
            )
            axes = axes.changed(fill)
            weighting = replace(weighting, **{k: fill(f) for k, f in vars(weighting).items() if f})
        model = whole.fit.model.with_settings([*self.common, *self.own.get(curve, ())])
        fit = whole.fit.with_series(group="").with_model(model)
        key, name = self.listing.keys[curve], self.listing.names[curve]
        listing = Listing(table, fit, table, fit, axes, (key,), (name,))
        usage = replace(whole.usage, table=table, status=status)
        problem = replace(whole, fit=fit, usage=usage, whole=whole, group=None, listing=listing)
        problem = replace(problem, axes=axes, weighting=weighting)
        if not self.constants:
            return problem
        return replace(
            problem, formula=total(self.filled(curve)), items=(), whole=None, general=self.summands
        )

    def filled(self, curve: int) -> list[Expression]:
        """The summands, with this curve's constants as numbers."""
        first = Values(self.problem.table, self.firsts[curve : curve + 1])
        numbers = {part: number(first.of(part)[0]) for part in self.constants}
        fill = self.listing.numbers_of(curve)
        return [substitute(fill(summand), numbers) for summand in self.summands]

    @property
    def size(self) -> int:
        """How many parameters there are in all."""
        once = int((self.shared | self.held).sum())
        return once + (len(self.names) - once) * int(np.count_nonzero(self.counts))

    def joint(self) -> Problem:
        """One dense problem, in which each curve's own parameters are further ones."""
        limits.check(self.size, MOST_PARAMETERS, "parameters, with one for each curve")
        labels, once = self.listing.names, self.shared | self.held
        settings = [
            *self.common,
            *(
                Setting(name, "separate")
                for name, one in zip(self.names, once, strict=True)
                if not one
            ),
            *(
                replace(setting, name=f"{setting.name}_{labels[curve]}")
                for curve, settings in self.own.items()
                for setting in settings
                if self.counts[curve]
            ),
        ]
        fit = self.problem.fit
        return replace(self.problem, fit=fit.with_model(fit.model.with_settings(settings)))


def _owner(
    setting: Setting, parameters: list[Parameter], listing: Listing
) -> tuple[int, str] | None:
    """For K_treated: that curve, and K."""
    for parameter in parameters:
        label = setting.name.removeprefix(f"{parameter.name}_")
        for known in (listing.names, listing.keys) if label != setting.name else ():
            if label in known:
                return known.index(label), parameter.name
    return None
