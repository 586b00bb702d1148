"""The analyses by name. A new one is a function and a line here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from regress_gui.errors import InputError, listed
from regress_gui.models.families.shapes import Shape

if TYPE_CHECKING:
    from regress_gui.analyses.sheet import Sheet
    from regress_gui.fitting.result import Result

ANALYSES = {
    "derived": "estimates.derived.derived",
    "covariance": "estimates.derived.covariance",
    "correlation": "estimates.derived.correlation",
    "predictions": "estimates.predictions.predictions",
    "area": "estimates.predictions.area",
    "read-back": "estimates.reading_back.read_back",
    "x-intercept": "estimates.reading_back.x_intercept",
    "standards": "estimates.calibration.standards",
    "limits": "estimates.calibration.detection_limits",
    "findings": "diagnostics.findings.findings",
    "statistics": "diagnostics.influence.statistics",
    "influence": "diagnostics.influence.influence",
    "autocorrelation": "diagnostics.influence.autocorrelations",
    "anova": "diagnostics.variance.anova",
    "vif": "diagnostics.variance.inflation",
    "groups": "selection.comparison.groups",
    "group-test": "selection.comparison.group_test",
    "suggestions": "selection.comparison.suggestions",
    "bootstrap": "selection.resampling.bootstrap",
    "profile": "estimates.profile.profile",
    "degree-sweep": "selection.validation.degree_sweep",
    "penalty-sweep": "selection.validation.penalty_sweep",
    "penalty-path": "selection.validation.penalty_path",
    "bias-variance": "selection.resampling.bias_and_variance",
    "design": "teaching.algebra.design_matrix",
    "normal-equations": "teaching.algebra.normal_equations",
    "singular-values": "teaching.algebra.singular_values",
    "descent": "teaching.gradient_descent.descent",
    "confusion": "teaching.algebra.classification",
    "odds-ratios": "teaching.algebra.odds_ratios",
}
"""Each is imported on first use."""


def analyse(name: str, result: Result) -> Sheet:
    if (place := ANALYSES.get(name.replace("_", "-"))) is None:
        raise InputError(f"There is no analysis {name}. They are {listed(list(ANALYSES), 99)}.")
    module, _, function = place.rpartition(".")
    compute: Callable[[Result], Sheet] = getattr(import_module(f"{__package__}.{module}"), function)
    return compute(result)


def asked_for(result: Result) -> list[str]:
    """Those that the specification names, or implies by a question that it holds."""
    specification = result.specification
    implied = {
        "derived": specification.derived
        or any(term.startswith("cos(") for term in result.terms)
        or any(
            isinstance(f := c.item.family, Shape) and f.quantities for c in result.problem.items
        ),
        "predictions": specification.at,
        "area": specification.area,
        "read-back": specification.read_back,
        "groups": specification.group and not specification.separate,
        "odds-ratios": specification.method == "logistic",
    }
    named = [
        name.strip().replace("_", "-") for text in specification.show for name in text.split(",")
    ]
    return list(dict.fromkeys([*(name for name, asked in implied.items() if asked), *named]))
