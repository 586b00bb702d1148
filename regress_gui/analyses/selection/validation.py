"""How well a model predicts rows that it has not seen."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from regress_gui import cancel
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.attempt import fit_table, solve_whole
from regress_gui.fitting.curve import Combination
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.dragging import needs_only_the_factor
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.linear import solver
from regress_gui.fitting.methods import folds
from regress_gui.fitting.methods.penalized import Factored, squared_errors
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.qr.factor import merge, one_blas_thread
from regress_gui.fitting.qr.system import System
from regress_gui.fitting.result import Result
from regress_gui.fitting.solving import solve
from regress_gui.models.basis import CheckedItem
from regress_gui.models.basis_text import recounted
from regress_gui.series.usage import FitError, Status
from regress_gui.table.rows import Floats


def settled(result: Result) -> Fit:
    """For refits on other rows: with a cross-validated λ held, and no robust errors to compute."""
    fit, penalty = result.fit.with_method(errors="standard", lag=-1), result.details.get("penalty")
    return fit if penalty is None else fit.with_method(penalty=repr(penalty))


def cross_validate(result: Result) -> tuple[float, float]:
    """The root mean square error over ten folds, and its standard error; NaN if some fold cannot
    be fitted."""
    if isinstance(result, Curves) and result.plan.pooled and result.is_small:
        result = result.joint
    refit = solve_whole if isinstance(result, Curves) else solve
    problem, squares, counts = result.problem.with_fit(settled(result)), [], []
    try:
        with one_blas_thread():
            if (
                needs_only_the_factor(replace(result, problem=problem))
                and result.unit_factor is not None
            ):
                system = System.of(problem)
                for rest, n, own, count in folds.splits(system):
                    curve = solver.from_factor(system, rest, problem.table, n).curve
                    assert isinstance(curve, Combination)
                    own = system.restored(own)
                    squares.append(np.square(own[:, -1] - own[:, :-1] @ curve.weights).sum())
                    counts.append(count)
            else:
                for rows in folds.folds(problem):
                    others = problem.usage.used.copy()
                    others[rows] = False
                    part = refit(problem.on(others), result, refine=False)
                    squares.append(
                        np.square(replace(result, curve=part.curve).weighted_residuals(rows)).sum()
                    )
                    counts.append(len(rows))
    except FitError:
        return np.nan, np.nan
    error, spread = folds.score(np.array(squares), np.array(counts, float))
    return float(error), float(spread)


def swept_item(result: Result) -> CheckedItem:
    """The first family that has a degree, or another count."""
    for checked in () if result.fit.model.equation else result.problem.items:
        if checked.item.count:
            return checked
    raise InputError("Choose a basis with a degree to vary, such as a polynomial.")


def with_count(fit: Fit, checked: CheckedItem, count: int) -> Fit:
    return fit.with_model(fit.model.with_basis(recounted(fit.model.basis, checked.item, count)))


def swept_counts(result: Result) -> range:
    checked = swept_item(result)
    rule = checked.rule
    return range(
        rule.least,
        max(
            min(15, rule.slider_most),
            min(checked.count, 40),
            min(result.n - 1, rule.slider_most) if result.n <= 21 else 0,
        )
        + 1,
    )


def _train_rmse(result: Result) -> float:
    return result.residual_norm / math.sqrt(result.n)


def degree_sweep(result: Result) -> Sheet:
    """Training, cross-validated and test error against the degree."""
    checked, counts, rows = swept_item(result), swept_counts(result), []
    if (nested := _nested_sweep(result, counts)) is not None:
        rows = nested
    for count in counts[len(rows) :]:
        cancel.progress(count / counts[-1])
        try:
            other = fit_table(result.table, with_count(settled(result), checked, count))
        except InputError:
            continue
        rows.append((count, _train_rmse(other), *cross_validate(other), other.test_rmse))
    return Sheet.of(
        "Error against complexity",
        [
            checked.rule.name,
            "training_rmse",
            "cv_error",
            "cv_error_spread",
            "test_rmse",
        ],
        rows,
    )


def _nested_sweep(
    result: Result, counts: range
) -> list[tuple[int, float, float, float, float]] | None:
    """For a lone polynomial. The leading block of the highest degree's factor is the factor of
    each lower degree, so one pass over the rows serves them all."""
    fit, (checked, *others) = settled(result), result.problem.items
    plain = fit.method.kind.least_squares and not (
        fit.model.omit or fit.model.settings or fit.model.through
    )
    lone = (
        not others
        and checked.item.family
        and checked.item.family.name == "poly"
        and len(checked.variables) == 1
    )
    if not (plain and lone and needs_only_the_factor(result)) or result.n < 10 * len(counts):
        return None
    problem = Problem.of(result.table, with_count(fit, checked, counts[-1]))
    with one_blas_thread():
        system = System.of(problem)
        if system.conditioning.constraints is not None or len(system.conditioning.newtons) != 1:
            return None
        splits = list(folds.splits(system))
        testing = problem.usage.status == Status.HELD_BACK.value
        whole, test = merge(splits[0][0], splits[0][2]), system.factor(testing)
        if any(np.abs(np.diag(rest)[:-1]).min() < 1e-9 * abs(rest[0, 0]) for rest, *_ in splits):
            return None

    def squares(trained: Floats, tried: Floats) -> Floats:
        solutions = np.cumsum(np.linalg.inv(trained[:-1, :-1]) * trained[:-1, -1], axis=1)
        return np.square(tried[:, -1:] - tried[:, :-1] @ solutions).sum(axis=0)  # type: ignore[no-any-return]

    sizes = np.array([count for *_, count in splits], float)
    errors, spreads = folds.score(
        np.array([squares(rest, own) for rest, _, own, _ in splits]), sizes
    )
    with np.errstate(all="ignore"):
        columns = (
            np.sqrt(squares(whole, whole) / result.n),
            errors,
            spreads,
            np.sqrt(squares(whole, test) / testing.sum()),
        )
    return list(zip(counts, *(column.tolist() for column in columns), strict=True))


def factored(result: Result) -> Factored:
    if not result.fit.method.kind.has_path:
        raise InputError("Choose ridge or lasso as the method.")
    assert isinstance(result.kept, Factored)
    return result.kept


def penalty_sweep(result: Result) -> Sheet:
    """Training, cross-validated and test error against λ."""
    kept, method = factored(result), result.fit.method.kind.name
    system, penalties = kept.system, kept.shrinkage.grid(method)
    path, counts = kept.shrinkage.path(method, penalties)
    betas, testing = (
        kept.shrinkage.coefficients(path),
        result.problem.usage.status == Status.HELD_BACK.value,
    )
    errors, spreads = kept.validation(method, penalties)
    with np.errstate(all="ignore"):
        columns = {
            "penalty": penalties,
            "effective_parameters": counts,
            "training_rmse": np.sqrt(squared_errors(system.restored(kept.factor), betas) / kept.n),
            "cv_error": errors,
            "cv_error_spread": spreads,
            "test_rmse": np.sqrt(
                squared_errors(system.restored(system.factor(testing)), betas) / testing.sum()
            ),
        }
    return Sheet("Error against the penalty", columns)


def penalty_path(result: Result) -> Sheet:
    """The standardized coefficients against λ."""
    shrinkage, method = factored(result).shrinkage, result.fit.method.kind.name
    penalties = shrinkage.grid(method)
    terms = [
        term for term, penalized in zip(result.terms, shrinkage.penalized, strict=True) if penalized
    ]
    path = dict(
        zip((f"b of {term}" for term in terms), shrinkage.path(method, penalties)[0].T, strict=True)
    )
    return Sheet(
        "Coefficient paths", {"penalty": penalties, **path}, ("Coefficients are standardized.",)
    )
