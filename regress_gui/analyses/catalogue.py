"""The analyses by name. A new one is a function and an entry here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError, listed
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.option import Option
from regress_gui.fitting.result import Result
from regress_gui.models.families.shapes import Shape


@dataclass(frozen=True)
class Analysis:
    function: str
    """As module:function, imported on first use. It takes the result, then the options by name."""
    options: tuple[Option, ...] = ()
    implied: Callable[[Result], object] = lambda _: False
    """Whether a result gets it without `--show`."""
    page: str = ""
    """Its title among the pages of the Diagnostics tool, unless another tool shows it."""


def _asked(option: str) -> Callable[[Result], object]:
    return lambda result: question(result.fit, option)


def _has_quantities(result: Result) -> bool:
    families = (checked.item.family for checked in result.problem.items)
    return bool(
        question(result.fit, "derived")
        or any(term.startswith("cos(") for term in result.terms)
        or any(isinstance(family, Shape) and family.quantities for family in families)
    )


_PART = Option("part", (), "TERM", "use only these terms for --at and --area")
_REPLICATES = Option("replicates", 1, "N", "measurements averaged in each value that is read back")
ANALYSES = {
    "derived": Analysis(
        "estimates.derived:derived",
        (
            Option(
                "derived",
                "",
                "F",
                'quantities of the coefficients b0, b1, …, such as "g = 4pi^2/b1"',
            ),
        ),
        _has_quantities,
    ),
    "covariance": Analysis("estimates.derived:covariance"),
    "correlation": Analysis("estimates.derived:correlation"),
    "predictions": Analysis(
        "estimates.predictions:predictions",
        (Option("at", "", "X,X", "values at which to evaluate the fit"), _PART),
        _asked("at"),
    ),
    "area": Analysis(
        "estimates.predictions:area",
        (Option("area", "", "X,X", "two values between which to integrate it"), _PART),
        _asked("area"),
    ),
    "read-back": Analysis(
        "estimates.reading_back:read_back",
        (
            Option("read_back", "", "Y,Y", "values of y for which to find x"),
            _REPLICATES,
            Option("sample_weight", 0.0, "W", "their weight, if it does not follow from the fit's"),
        ),
        _asked("read_back"),
    ),
    "x-intercept": Analysis("estimates.reading_back:x_intercept"),
    "standards": Analysis(
        "estimates.calibration:standards",
        (Option("tolerance", 15.0, "PERCENT", "for reading back the standards of a calibration"),),
    ),
    "limits": Analysis(
        "estimates.calibration:detection_limits",
        (
            Option("alpha", 0.01, "P", "the risk of a false detection, for detection limits"),
            _REPLICATES,
        ),
    ),
    "profile": Analysis("estimates.profile:profile"),
    "findings": Analysis("diagnostics.findings:findings"),
    "statistics": Analysis("diagnostics.influence:statistics", page="Statistics"),
    "influence": Analysis("diagnostics.influence:influence", page="Each row"),
    "autocorrelation": Analysis("diagnostics.influence:autocorrelations"),
    "anova": Analysis("diagnostics.variance:anova", page="ANOVA and lack of fit"),
    "vif": Analysis("diagnostics.variance:inflation", page="Variance inflation"),
    "groups": Analysis(
        "selection.groups:groups",
        implied=lambda result: result.fit.series.group and not result.fit.model.by_group,
    ),
    "group-test": Analysis("selection.groups:group_test"),
    "suggestions": Analysis("selection.comparison:suggestions"),
    "bootstrap": Analysis("selection.resampling:bootstrap"),
    "degree-sweep": Analysis("selection.validation:degree_sweep"),
    "penalty-sweep": Analysis("selection.validation:penalty_sweep"),
    "penalty-path": Analysis("selection.validation:penalty_path"),
    "bias-variance": Analysis(
        "selection.resampling:bias_and_variance",
        (Option("truth", "", "F", "the true function of x, if the data was generated"),),
    ),
    "design": Analysis("teaching.algebra:design_matrix"),
    "normal-equations": Analysis("teaching.algebra:normal_equations"),
    "singular-values": Analysis("teaching.algebra:singular_values"),
    "descent": Analysis(
        "teaching.gradient_descent:descent",
        (
            Option("learning_rate", 0.1, "R", "of gradient descent"),
            Option("batch", 0, "N", "rows in each step of gradient descent; 0 for all"),
            Option("steps", 100, "N", "of gradient descent"),
        ),
    ),
    "confusion": Analysis("teaching.algebra:classification"),
    "odds-ratios": Analysis(
        "teaching.algebra:odds_ratios", implied=lambda result: result.fit.method.kind.has_link
    ),
}
QUESTIONS = {option.name: option for one in ANALYSES.values() for option in one.options} | {
    "show": Option("show", (), "NAME", "further tables, such as statistics,anova")
}
"""The options that ask about a fit, and do not change it."""


def question(fit: Fit, name: str) -> Any:
    return fit.questions.get(name, QUESTIONS[name].default)


def analyse(name: str, result: Result) -> Sheet:
    if (analysis := ANALYSES.get(name.replace("_", "-"))) is None:
        raise InputError(f"There is no analysis {name}. They are {listed(list(ANALYSES), 99)}.")
    compute: Callable[..., Sheet] = resolve_name(f"{__package__}.{analysis.function}")
    return compute(result, **{o.name: question(result.fit, o.name) for o in analysis.options})


def asked_for(result: Result) -> list[str]:
    """Those that the fit names, or implies."""
    implied = [name for name, analysis in ANALYSES.items() if analysis.implied(result)]
    named = (name for text in question(result.fit, "show") for name in text.split(","))
    return list(dict.fromkeys([*implied, *(name.strip().replace("_", "-") for name in named)]))
