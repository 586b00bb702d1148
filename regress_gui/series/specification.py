"""What to fit. The window, the command line and Python all build this one value."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any

from regress_gui.errors import InputError
from regress_gui.formula.names import rename

_AXES = ("x", "y")
_COLUMNS = ("sigma", "sigma_x", "weights", "count", "deviation", "group")
"""Options in which a column's name needs no backticks."""


def _option(default: Any, word: str, about: str, formula: bool = False, asks: bool = False) -> Any:
    """`word` and `about` are its help on the command line. A `formula` may name columns. An
    option that `asks` about the fit does not change it."""
    return field(
        default=default, metadata={"word": word, "about": about, "formula": formula, "asks": asks}
    )


@dataclass(frozen=True)
class Specification:
    x: str = _option("", "X", "a column's name, its position from 1, or a formula", True)
    y: str = _option("", "Y", "likewise; by default both are guessed", True)
    basis: str = _option(
        "poly(x, 1)", "TEXT", 'such as "poly(x, 2), fourier(x, 2, period=1)"', True
    )
    omit: tuple[str, ...] = _option((), "TERM", "leave out one term of a family; may be repeated")
    equation: str = _option("", "TEXT", "a model with named parameters, in place of a basis", True)
    start: str = _option("", "a=1,b=2", "starting values; those not given are searched for")
    bounds: str = _option("", "a>0,1<b<5", "limits on an equation's parameters")
    separate: str = _option("", "a,b", "parameters that each --group has its own value of")
    hold: str = _option("", "b0=1", "coefficients held at a value", True)
    through: str = _option("", "X,Y", "a point that the curve must pass through; several with ;")
    where: str = _option("", "F", "use only the rows where this formula holds", True)
    x_range: tuple[float, ...] = _option((), "LOW,HIGH", "use only the rows with x in this range")
    test: str = _option(
        "", "F", "rows held back to test the fit: a share such as 25%, or a formula", True
    )
    seed: int = _option(0, "N", "for the test rows, the folds and the bootstrap")
    sigma: str = _option("", "F", "known errors of y: a column, a value, 5%, or sqrt(fit)", True)
    sigma_x: str = _option("", "F", "known errors of x", True)
    weights: str = _option("", "F", "relative weights, such as 1/x^2 or 1/fit^2", True)
    count: str = _option("", "COLUMN", "if each row is a mean: of how many measurements", True)
    deviation: str = _option("", "COLUMN", "and their standard deviation", True)
    method: str = _option("least-squares", "M", "or huber, minimax, ridge, lasso, svd, logistic")
    penalty: str = _option(
        "", "λ", "for ridge, lasso and logistic; cv (the default for the first two) chooses it"
    )
    rank: int = _option(0, "N", "singular values kept by svd; 0 keeps all that are not zero")
    errors: str = _option(
        "auto",
        "KIND",
        "or standard for the textbook intervals, hc3 for unequal scatter, or newey-west",
    )
    lag: int = _option(-1, "N", "of newey-west; by default chosen from the residuals")
    level: float = _option(0.95, "P", "of intervals and bands", asks=True)
    derived: str = _option(
        "", "F", 'quantities of the coefficients b0, b1, …, such as "g = 4pi^2/b1"', asks=True
    )
    at: str = _option("", "X,X", "values at which to evaluate the fit", asks=True)
    area: str = _option("", "X,X", "two values between which to integrate it", asks=True)
    part: tuple[str, ...] = _option(
        (), "TERM", "use only these terms for --at and --area", asks=True
    )
    read_back: str = _option("", "Y,Y", "values of y for which to find x", asks=True)
    replicates: int = _option(
        1, "N", "measurements averaged in each value that is read back", asks=True
    )
    sample_weight: float = _option(
        0.0, "W", "their weight, if it does not follow from the fit's", asks=True
    )
    tolerance: float = _option(
        15.0, "PERCENT", "for reading back the standards of a calibration", asks=True
    )
    alpha: float = _option(
        0.01, "P", "the risk of a false detection, for detection limits", asks=True
    )
    group: str = _option(
        "", "COLUMN", "fit each value of this column separately too", True, asks=True
    )
    truth: str = _option(
        "", "F", "the true function of x, if the data was generated", True, asks=True
    )
    learning_rate: float = _option(0.1, "R", "of gradient descent", asks=True)
    batch: int = _option(0, "N", "rows in each step of gradient descent; 0 for all", asks=True)
    steps: int = _option(100, "N", "of gradient descent", asks=True)
    show: tuple[str, ...] = _option(
        (), "NAME", "further tables, such as findings,statistics,anova", asks=True
    )

    def updated(self, settings: Mapping[str, Any]) -> Specification:
        """With settings that come from outside: a script or the command line."""
        kinds = {option.name: str(option.type) for option in fields(self)}
        changes = {}
        for name, value in settings.items():
            try:
                changes[name] = _converted(value, kinds[name], ";" if name in _LISTS else ",")
            except (KeyError, TypeError, ValueError) as error:
                hint = (
                    " Put an array in the data, and give its name."
                    if name in self.formulas()
                    else ""
                )
                raise InputError(
                    f"{name} cannot be {' '.join(repr(value).split()):.40}.{hint}"
                ) from error
        return replace(self, **changes)

    @property
    def robust_errors(self) -> bool:
        """Whether the standard errors themselves are other than the textbook's."""
        return self.errors.lower() not in ("auto", "standard")

    def settings(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        return differences(self, Specification())

    def with_basis_alone(self, basis: str) -> Specification:
        """Without an equation, or anything that was said about the former model's terms."""
        return replace(
            self, basis=basis, omit=(), hold="", equation="", start="", bounds="", separate=""
        )

    def fitted(self) -> Specification:
        """Without the options that leave the fit as it is."""
        asks = {option.name: option.default for option in fields(self) if option.metadata["asks"]}
        if self.separate:
            del asks["group"]
        return replace(self, **asks)  # type: ignore[arg-type]

    def formulas(self) -> dict[str, str]:
        return {o.name: getattr(self, o.name) for o in fields(self) if o.metadata["formula"]}

    def renamed(self, old: str, new: str) -> Specification:
        """The same fit after the column `old` has been called `new`."""
        changes: dict[str, Any] = {}
        for name, text in self.formulas().items():
            if name in (*_AXES, *_COLUMNS) and text == old:
                changes[name] = new
            else:
                changes[name] = rename(text, old, new, () if name in _AXES else _AXES)
        for name in ("omit", "part"):
            changes[name] = tuple(rename(label, old, new, _AXES) for label in getattr(self, name))
        return replace(self, **changes)


def differences(value: Any, base: Any) -> dict[str, Any]:
    """The fields of a dataclass in which `value` is unlike `base`."""
    names = (field.name for field in fields(value))
    return {
        name: getattr(value, name) for name in names if getattr(value, name) != getattr(base, name)
    }


def flag(name: str) -> str:
    """An option as the command line spells it."""
    return "-" * min(len(name), 2) + name.replace("_", "-")


_LISTS = ("at", "area", "read_back")


def _entry(name: str, value: Any) -> str:
    """A value, or a pair of bounds of which either may be None or infinite."""
    if isinstance(value, str | Real):
        return f"{name} = {value}"
    low, high = (None if end is None or math.isinf(end) else end for end in value)
    sides = [f"{low} <= " * (low is not None), f" <= {high}" * (high is not None)]
    return name.join(sides) if any(sides) else ""


def _converted(value: Any, kind: str, joint: str = ",") -> Any:
    if kind.startswith("tuple["):
        item = kind.removeprefix("tuple[").removesuffix(", ...]")
        parts = (
            (value.split(",") if item == "float" else [value]) if isinstance(value, str) else value
        )
        return tuple(_converted(part, item) for part in parts)
    if kind == "str" and isinstance(value, Mapping):
        return ", ".join(filter(None, (_entry(name, item) for name, item in value.items())))
    if kind == "str" and isinstance(value, Iterable) and not isinstance(value, str):
        if len(items := list(value)) > 10_000 or (
            joint == "," and items and not isinstance(items[0], str) and len(items) != 2
        ):
            raise TypeError("an array, where a column's name or a formula is wanted")
        return f"{joint} ".join(map(str, items))
    if not isinstance(value, str | Real):
        raise TypeError(value)
    return {"str": str, "float": float, "int": int}[kind](value)
