"""Functions with a free shape. Each is an equation in u, fitted like any that is typed."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from regress_gui.formula.calculus import substitute
from regress_gui.formula.expression import Expression, apply, number_text, shifted, write
from regress_gui.formula.linearity import linear_parts, parameter, parameters_in
from regress_gui.formula.names import Names
from regress_gui.models.families.family import Family, Function, Functions, Request
from regress_gui.table.table import Table


@dataclass(frozen=True, eq=False)
class Shape(Family):
    name: str
    title: str
    formula: str
    parameters: tuple[str, ...]
    """In the order in which they are reported."""
    quantities: tuple[tuple[str, str], ...] = ()
    """Reported with their errors. A formula may use the names before it; one that starts with
    an underscore is only a step."""
    positive: tuple[str, ...] = ()
    from_start: bool = False
    """Whether u is counted from near the data's start where that is far from zero, at which the
    amplitude would overflow and the phase mean nothing."""
    sum_to_one: bool = False
    answers: tuple[str, ...] = ()
    """The parameters and quantities that people fit it for, the most wanted first."""
    called: tuple[tuple[str, str, str], ...] = ()
    """A name, and what people call it where the curve falls and where it rises."""
    familiar: tuple[str, ...] = ()
    """The sums as which it is printed where it falls and where it rises, if not term by term."""
    symbol: str = ""
    """For a peak whose formula is too long to print: the name of its profile."""
    variable: ClassVar[Expression] = Expression("variable")
    """u."""

    @property
    def description(self) -> str:  # type: ignore[override]
        return re.sub(r"\bu\b", "x", self.formula)

    @cached_property
    def numbers(self) -> Mapping[str, str]:  # type: ignore[override]
        """The shape parameters. A value given for one is where the fit starts."""
        linear = {key.value for key in self._parts}
        return {name: "searched for" for name in self.parameters if name not in linear}

    @property
    def is_peak(self) -> bool:
        return "FWHM" in dict(self.quantities)

    def rises(self, values: Mapping[str, ArrayLike], suffix: str) -> bool:
        """Whether a logistic step goes up; of several curves, whether most do."""
        initial, final, hill = (
            np.asarray(values.get(name + suffix, np.nan)) for name in ("initial", "final", "hill")
        )
        return bool(np.mean((final > initial) == (hill > 0)) > 0.5)

    def printed(self, known: Mapping[str, Expression], rises: bool) -> tuple[Expression, ...]:
        """Its summands in their familiar form, with these for u and its parameters."""
        if not self.symbol:
            return self.expression(self.familiar[rises], known).operands
        height, centre, *widths = (known[name] for name in self.parameters)
        return (apply("*", height, apply(self.symbol, apply("-", known["u"], centre), *widths)),)

    def titles(self, rises: bool) -> dict[str, str]:
        names = (*self.parameters, *dict(self.quantities))
        spaced = {name: name.replace("_", " ") for name in names}
        return spaced | {name: titles[rises] for name, *titles in self.called}

    def expression(self, text: str, known: Mapping[str, Expression] | None = None) -> Expression:
        extra = {"u": self.variable, **{n: parameter(n) for n in self.parameters}, **(known or {})}
        return Names(Table((), 0), extra=extra).formula(text)

    @cached_property
    def function(self) -> Expression:
        return self.expression(self.formula)

    @cached_property
    def _parts(self) -> dict[Expression, Expression]:
        return linear_parts(self.function, parameters_in(self.function))

    def derived(self, suffix: str) -> dict[str, Expression]:
        known = {name: parameter(name + suffix) for name in self.parameters}
        for name, text in self.quantities:
            known[name] = self.expression(text, known)
        return {name: known[name] for name, _ in self.quantities if name[0] != "_"}

    def functions(self, request: Request) -> Functions:
        origin, note = self._origin(request), ""
        if origin:
            note = (
                f"In {self.name}, {write(request.variable)} is counted from {number_text(origin)}."
            )
        own = {parameter(name): parameter(name + request.suffix) for name in self.parameters}
        own[self.variable] = shifted(request.variable, origin)
        members = {
            key.value: Function(substitute(part, own), coefficient=key.value + request.suffix)
            for key, part in self._parts.items()
        }
        ordered = tuple(members[name] for name in self.parameters if name in members)
        return Functions(ordered, self.sum_to_one, note=note)

    def _origin(self, request: Request) -> float:
        return origin_of(*request.extent(request.values())) if self.from_start else 0.0


def origin_of(low: float, high: float) -> float:
    """A round number near the start of this range if that is far from zero, and else zero."""
    if not 0 < 3 * (high - low) < abs(low):
        return 0.0
    place = math.floor(math.log10(high - low)) - 1
    return round(math.floor(low / 10.0**place) * 10.0**place, -place)


def _peak(width: str, area: str, *steps: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    return (("centre", "centre"), ("height", "height"), *steps, ("FWHM", width), ("area", area))


_OF_A_PEAK = ("centre", "FWHM", "area")
_VOIGT = (
    ("_a", "gamma/(sigma*sqrt(2))"),
    # Olivero and Longbothum's half width is right to 0.02%; a step of Newton's method squares that.
    ("_h", "sqrt(ln(2) + 0.2166*_a^2) + 0.5346*_a"),
    ("_slope", "2*(_a*faddeeva_im(_h, _a) - _h*faddeeva_re(_h, _a))"),
    ("_half", "_h - (faddeeva_re(_h, _a) - faddeeva_re(0, _a)/2)/_slope"),
)

SHAPES = (
    Shape(
        "decay",
        "Exponential decay",
        "amplitude*exp(-u/tau)",
        ("amplitude", "tau"),
        (("rate", "-1/tau"), ("half_life", "tau*ln(2)")),
        answers=("tau", "half_life"),
        from_start=True,
    ),
    Shape(
        "growth",
        "Exponential growth",
        "amplitude*exp(rate*u)",
        ("amplitude", "rate"),
        (("doubling_time", "ln(2)/rate"),),
        answers=("rate", "doubling_time"),
        from_start=True,
    ),
    Shape(
        "power",
        "Power law",
        "factor*u^exponent",
        ("factor", "exponent"),
        answers=("exponent", "factor"),
    ),
    Shape(
        "gaussian",
        "Gaussian peak",
        "height*exp(-0.5*((u - centre)/sigma)^2)",
        ("height", "centre", "sigma"),
        _peak("sqrt(8*ln(2))*abs(sigma)", "height*abs(sigma)*sqrt(2*pi)"),
        answers=_OF_A_PEAK,
    ),
    Shape(
        "lorentzian",
        "Lorentzian peak",
        "height/(1 + ((u - centre)/gamma)^2)",
        ("height", "centre", "gamma"),
        _peak("2*abs(gamma)", "pi*height*abs(gamma)"),
        answers=_OF_A_PEAK,
    ),
    Shape(
        "voigt",
        "Voigt peak",
        "height*faddeeva_re((u - centre)/(sigma*sqrt(2)), gamma/(sigma*sqrt(2)))"
        "/faddeeva_re(0, gamma/(sigma*sqrt(2)))",
        ("height", "centre", "sigma", "gamma"),
        _peak("sqrt(8)*sigma*_half", "height*sigma*sqrt(2*pi)/faddeeva_re(0, _a)", *_VOIGT),
        positive=("sigma", "gamma"),
        symbol="Voigt",
        answers=_OF_A_PEAK,
    ),
    Shape(
        "sinusoid",
        "Sinusoid",
        "amplitude*sin(2*pi*u/period + phase)",
        ("amplitude", "period", "phase"),
        (("frequency", "1/period"),),
        answers=("period", "amplitude"),
        from_start=True,
    ),
    Shape(
        "damped",
        "Damped oscillation",
        "amplitude*exp(-u/tau)*sin(2*pi*u/period + phase)",
        ("amplitude", "tau", "period", "phase"),
        (("frequency", "1/period"), ("quality_factor", "pi*tau/period")),
        answers=("period", "tau"),
        from_start=True,
    ),
    Shape(
        "sigmoid",
        "Sigmoid",
        "rise/(1 + exp(-(u - midpoint)/width))",
        ("rise", "midpoint", "width"),
        answers=("midpoint", "width"),
    ),
    Shape(
        "logistic4",
        "Four-parameter logistic",
        "final + (initial - final)/(1 + (u/midpoint)^hill)",
        ("initial", "final", "midpoint", "hill"),
        sum_to_one=True,
        answers=("midpoint", "hill"),
        called=(("midpoint", "IC50", "EC50"), ("hill", "Hill slope", "Hill slope")),
        familiar=(
            "final + (initial - final)/(1 + (u/midpoint)^hill)",
            "initial + (final - initial)/(1 + (midpoint/u)^hill)",
        ),
    ),
    Shape(
        "michaelis_menten",
        "Michaelis–Menten",
        "Vmax*u/(Km + u)",
        ("Vmax", "Km"),
        answers=("Km", "Vmax"),
    ),
    Shape(
        "broken_line",
        "Line with a break",
        "intercept + slope*u + change*max(u - corner, 0)",
        ("intercept", "slope", "change", "corner"),
        answers=("corner", "slope", "change"),
    ),
)
