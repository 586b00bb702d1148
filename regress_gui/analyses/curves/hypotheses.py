"""Whether curves differ: F-tests between fits that share more parameters and fewer."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.analyses.diagnostics.variance import f_test, f_test_caveat, require_least_squares
from regress_gui.analyses.estimates.answers import titles_of
from regress_gui.analyses.glossary import coefficient_words
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError, listed
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.curves.solving import solve_plan
from regress_gui.fitting.intervals.losses import deviance_rises
from regress_gui.formula.evaluation import Values


@dataclass(frozen=True)
class _Test:
    spent: float
    dof: float
    f: float
    p: float
    sound: bool

    @classmethod
    def of(cls, simple: Curves, full: Curves) -> _Test:
        """Of the fit that shares more, against the one that shares less."""
        within, repeats = full.replicates
        spent, dof = simple.dof - full.dof, full.dof + repeats
        # Weights that follow each fit are not the same in both, so their Q do not compare.
        gain = _rise(full, simple) if full.problem.weighting.follows_fit else simple.q - full.q
        sound = simple.n == full.n and gain > -1e-6 * full.q
        f, p = f_test(gain, spent, full.q + within**2, dof) if sound else (math.nan, math.nan)
        return cls(spent, dof, f, p, not (simple.doubts or full.doubts))

    def verdict(self, differs: str, same: str, level: float) -> str:
        if math.isnan(self.p):
            return "This cannot be tested: one of the two fits failed, or leaves no scatter."
        chance = "p < 1e-99" if self.p < 1e-99 else f"p = {self.p:.2g}"
        numbers = f"F({self.spent:g}, {self.dof:g}) = {self.f:.4g}, {chance}"
        doubt = "" if self.sound else " One of the two fits is doubtful."
        return f"{differs if self.p < 1 - level else same}: {numbers}.{doubt}"


def _rise(result: Curves, other: Curves) -> float:
    """In the quasi-deviance, from its curves to the other's."""
    values = Values(result.table, result.plan.points)
    ends = result.curve.at(values), other.curve.at(values)
    y = values.of(result.problem.axes.y.expression)
    return float(deviance_rises(result.problem.weighting, values, y, *ends).sum())


def _testable(curves: Curves) -> Curves:
    """Without the curves that failed, so that both hypotheses are about the same points."""
    require_least_squares(curves, "A test between curves")
    if len(curves.good) < 2:
        raise InputError("The test needs two or more curves that can each be fitted.")
    if curves.n == curves.problem.usage.n:
        return curves
    problem = curves.problem.on(np.isin(curves.listing.index, curves.good))
    return solve_plan(replace(curves.plan, problem=replace(problem, whole=None)))


def _sharing(curves: Curves, names: Collection[str]) -> Curves:
    return solve_plan(curves.plan.sharing(names))


def _caveats(curves: Curves) -> list[str]:
    failed = [curves.listing.names[curve] for curve in sorted(curves.estimates.failures)]
    left_out = f"The test leaves out {listed(failed)}, which could not be fitted."
    return [f_test_caveat(curves), left_out if failed else ""]


def group_test(curves: Curves) -> Sheet:
    """One curve for all, against this fit."""
    full = _testable(curves)
    if (full.shared | full.plan.held).all():
        raise InputError("Every parameter is shared already, so there is nothing to test against.")
    one = _sharing(full, full.plan.names)
    test = _Test.of(one, full)
    verdict = test.verdict(
        "The curves differ, and one would not do", "One curve would do for all", curves.level
    )
    numbers = {"Q of one curve": one.q, "Q of separate curves": full.q, "f": test.f, "p": test.p}
    return Sheet.record("One curve for all?", numbers, verdict, *_caveats(curves))


def differences(curves: Curves) -> Sheet:
    """Each parameter shared against separate, with the others as they are."""
    now, rows = _testable(curves), []
    shared = {name for name, flag in zip(now.plan.names, now.shared, strict=True) if flag}
    for name in (
        name for name, held in zip(now.plan.names, now.plan.held, strict=True) if not held
    ):
        try:
            other = _sharing(now, shared ^ {name})
        except InputError as error:
            rows.append((name, *[math.nan] * 4, f"This cannot be tested. {error}"))
            continue
        test = _Test.of(now, other) if name in shared else _Test.of(other, now)
        word = titles_of(curves)[name]
        subject = f"The {word}" if word in coefficient_words(now.plan.names).values() else word
        words = f"{subject} differs between the curves", f"One {word} would do for all"
        rows.append((name, test.f, test.p, test.spent, test.dof, test.verdict(*words, now.level)))
    hypotheses = (
        "Each test sets “it is the same for all the curves” against “each curve has its own”, "
        "with the other parameters as they are."
    )
    keys = ["parameter", "f", "p", "df of numerator", "df of denominator", "verdict"]
    return Sheet.of("Does it differ?", keys, rows, hypotheses, *_caveats(curves))
