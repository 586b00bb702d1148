"""An F-test for each formula, family and interaction of a basis."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cache

from regress_gui import cancel
from regress_gui.analyses.diagnostics.variance import f_test, f_test_caveat, require_least_squares
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.qr.norms import norm
from regress_gui.fitting.qr.system import Working
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import step_for
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import ONE


def term_tests(result: Result) -> Sheet:
    """Type II: each is added last to the others, less any interaction that it is part of. So no
    test depends on the order of the terms, or on which level is the reference."""
    require_least_squares(result, "An F-test of each term")
    problem, model = result.problem, result.fit.model
    if problem.shaped or model.settings or model.through or problem.weighting.sigma_x:
        raise InputError("F-tests of terms apply to a sum of functions with free coefficients.")
    basis, values = problem.basis, Values(result.table, slice(0, result.table.size))
    tested = list(dict.fromkeys(term.item for term in basis.terms if term.expression != ONE))
    reads = [{name for one in item.variables for name in one.columns()} for item in problem.items]
    working = Working(result.weighted(values, values.of(ONE)))

    @cache
    def without(items: frozenset[int]) -> tuple[float, float]:
        """Q and its degrees of freedom, on the same rows and with the same weights."""
        # A product of polynomials repeats the terms of each, which stay with their own items.
        kept = {t.label for t in basis.terms if t.item not in items or t.expression == ONE}
        gone = {t.label for t in basis.listed if t.item in items and t.expression != ONE} - kept
        if all(term.label in gone for term in basis.terms):
            y = values.of(problem.axes.y.expression) * working.root_weights
            return norm(y[problem.usage.used]) ** 2, result.n
        fit = result.fit.with_model(replace(model, omit=(*model.omit, *gone)))
        smaller = step_for(replace(problem, fit=fit, whole=None), refine=False)(working, None)
        return smaller.q, smaller.dof

    rows = []
    for done, item in enumerate(tested):
        cancel.progress(done / len(tested))
        above = frozenset(other for other in tested if reads[other] > reads[item])
        (rest, left), (q, dof) = without(above), without(above | {item})
        test = f_test(q - rest, dof - left, result.q, result.dof)
        rows.append((problem.items[item].item.text, max(q - rest, 0), dof - left, *test))
    rows.append(("residual", result.q, result.dof, math.nan, math.nan))
    note = "Each term is tested last among the others, less any interaction that it is part of."
    keys = ["term", "sum of squares", "dof", "f", "p"]
    return Sheet.of("F-test of each term", keys, rows, note, f_test_caveat(result))
