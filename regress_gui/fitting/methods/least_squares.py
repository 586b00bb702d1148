"""Least squares, reweighted where the errors depend on the fitted value."""

from __future__ import annotations

from regress_gui.fitting.linear.solver import from_factor as from_factor
from regress_gui.fitting.methods.errors_in_x import with_errors_in_x
from regress_gui.fitting.methods.quasi_likelihood import unusable_errors
from regress_gui.fitting.methods.reweighting import reweighted
from regress_gui.fitting.methods.rounds import Step
from regress_gui.fitting.problem import Problem
from regress_gui.fitting.result import Result


def least_squares(problem: Problem, step: Step, near: Result | None) -> Result:
    if problem.weighting.sigma_x:
        return with_errors_in_x(starting_fit(problem, step, near))
    return reweighted(problem, step, near) if problem.weighting.follows_fit else step(None, near)


def starting_fit(problem: Problem, step: Step, near: Result | None) -> Result:
    """For a method that goes on from least squares, and cannot keep to a boundary."""
    if not problem.weighting.follows_fit:
        return step(None, near)
    result = reweighted(problem, step, near)
    if len(result.boundary):
        raise unusable_errors(problem.table, result.boundary)
    return result
