"""The bundled examples."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from regress_gui.options import fit_of
from regress_gui.project.dataset import Source
from regress_gui.project.project import Project
from regress_gui.project.view import View
from regress_gui.table.table import unique_names

EXAMPLE_PREFIX = "example:"


@dataclass(frozen=True)
class Example:
    title: str
    options: Mapping[str, str]
    tools: tuple[str, ...] = ()
    log_x: bool = False


EXAMPLES = {
    "spring": Example("Spring: a straight line", {}),
    "projectile": Example("Projectile: a quadratic", {"basis": "poly(x, 2)"}),
    "seasons": Example(
        "Monthly readings: trend plus season",
        {"basis": "poly(x, 1), fourier(x, 2, period=1)"},
    ),
    "thermistor": Example(
        "Thermistor: formulas as x and y",
        {"x": "resistance", "y": "1/(temperature + 273.15)", "basis": "1, ln(x), ln(x)^3"},
    ),
    "yield": Example(
        "Reaction yield: several predictors",
        {"x": "temperature", "y": "yield", "basis": "poly(x, 2), pressure, levels(catalyst)"},
    ),
    "pendulum": Example(
        "Pendulum: errors in x and y",
        {
            "x": "length",
            "y": "period^2",
            "basis": "x",
            "sigma": "0.01",
            "sigma_x": "0.003",
            "derived": "g = 4pi^2/b0",
        },
        ("derived",),
    ),
    "calibration": Example(
        "Calibration: weights and unknowns", {"weights": "1/x^2"}, ("read-back",)
    ),
    "cooling": Example("Cooling: an equation", {"equation": "a*exp(-x/tau) + c"}),
    "spectrum": Example(
        "Spectrum: two peaks on a background",
        {"basis": "poly(x, 1), gaussian(x), gaussian(x)"},
    ),
    "dose": Example("Dose and response: logistic", {"method": "logistic"}, ("odds-ratios",)),
    "inhibitors": Example(
        "Three inhibitors in triplicate: shared parameters",
        {
            "y": "*",
            "equation": "bottom + (top - bottom)/(1 + (x/IC50)^hill)",
            "shared": "top, bottom",
        },
        log_x=True,
    ),
    "leverage": Example("A high-leverage point", {}, ("findings",)),
}


def example_name(name: str) -> str:
    return f"{name} (synthetic example)"


_UNITS = {
    "spring": ("kg", "cm"),
    "projectile": ("s", "m"),
    "pendulum": ("m", "s"),
    "cooling": ("min", "°C"),
    "spectrum": ("nm", "counts"),
}


def open_example(name: str) -> Project:
    """The examples are plain CSV of our own making, so the first window loads no reader."""
    from importlib import resources

    from regress_gui.readers.arrays import table_from

    file = resources.files("regress_gui.resources") / "examples" / f"{name}.csv"
    _, names, *rows = (line.split(",") for line in file.read_text("utf-8").splitlines())
    table = table_from(dict(zip(unique_names(names), zip(*rows, strict=True), strict=True)))
    units = _UNITS.get(name, [""] * len(names))
    columns = (
        replace(column, unit=unit, over=heading if names.count(heading) > 1 else "")
        for column, heading, unit in zip(table.columns, names, units, strict=True)
    )
    example, source = EXAMPLES[name], Source(example_name(name))
    project = Project.of(table.with_columns(columns), source, fit_of(**example.options))
    return replace(project, view=View(tools=example.tools, log_x=example.log_x))
