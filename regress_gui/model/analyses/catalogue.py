"""The analyses by name. A new one is a function and a line here."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from regress_gui.data.errors import InputError, listed
from regress_gui.model.families.shapes import Shape

if TYPE_CHECKING:
    from regress_gui.model.analyses.sheet import Sheet
    from regress_gui.model.result import Result

ANALYSES = {
    "derived": "derived.derived",
    "covariance": "derived.covariance",
    "correlation": "derived.correlation",
    "predictions": "estimates.predictions",
    "area": "estimates.area",
    "read-back": "reading_back.read_back",
    "x-intercept": "reading_back.x_intercept",
    "standards": "calibration.standards",
    "limits": "calibration.detection_limits",
    "findings": "findings.findings",
    "statistics": "influence.statistics",
    "influence": "influence.influence",
    "autocorrelation": "influence.autocorrelations",
    "anova": "variance.anova",
    "vif": "variance.inflation",
    "groups": "comparison.groups",
    "group-test": "comparison.group_test",
    "suggestions": "comparison.suggestions",
    "bootstrap": "resampling.bootstrap",
    "profile": "profile.profile",
    "degree-sweep": "validation.degree_sweep",
    "penalty-sweep": "validation.penalty_sweep",
    "penalty-path": "validation.penalty_path",
    "bias-variance": "resampling.bias_and_variance",
    "design": "algebra.design_matrix",
    "normal-equations": "algebra.normal_equations",
    "singular-values": "algebra.singular_values",
    "descent": "descent.descent",
    "confusion": "algebra.classification",
    "odds-ratios": "algebra.odds_ratios",
}
"""Each is imported on first use."""


def analyse(name: str, result: Result) -> Sheet:
    if (place := ANALYSES.get(name.replace("_", "-"))) is None:
        raise InputError(f"There is no analysis {name}. They are {listed(list(ANALYSES), 99)}.")
    module, _, function = place.partition(".")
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
