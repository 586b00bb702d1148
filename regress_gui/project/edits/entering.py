"""Measurements typed with their errors: 10.1±0.2, or a value beside one in the column ± y."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.project import edits
from regress_gui.project.edits import columns
from regress_gui.project.project import Edit, Project
from regress_gui.series.axes import columns_in
from regress_gui.series.weighting import percentage
from regress_gui.table.column import Column
from regress_gui.table.rows import Ids
from regress_gui.table.table import Table

_PLUS_MINUS = re.compile(r"(?<=[\d.,)])\s*(?:±|\+/?[-−])\s*")
_SETTINGS = {"y": "sigma", "x": "sigma_x"}


def measured(table: Table, fit: Fit, letter: str) -> str:
    """The column that x or y is, or is a formula of."""
    return next(iter(columns_in(table, getattr(fit.series, letter))), "")


def typed_errors(table: Table, fit: Fit, name: str) -> Column | None:
    """The column into which the errors of another are typed: the one that the fit takes them
    from, or else one next to it whose name starts with ±."""
    if name not in table:
        return None
    for letter, setting in _SETTINGS.items():
        chosen = table.find(getattr(fit.series, setting).strip("`"))
        if chosen and measured(table, fit, letter) == name and not table[chosen].formula:
            return table[chosen]
    following = table.names[table.names.index(name) + 1 :][:1]
    found = (n for n in (f"± {name}", *following) if n in table and table[n].holds_errors)
    return next((table[n] for n in found if not table[n].formula), None)


def lacking(table: Table, name: str, errors: Column) -> tuple[Ids, int]:
    """The rows with a value in the column `name` and none in `errors`; and how many have both."""
    every = slice(0, table.size)
    valued = table.present() & (bool(table[name].formula) | ~np.isnan(table[name].values(every)))
    known = ~np.isnan(errors.values(every))
    return np.flatnonzero(valued & ~known), int(np.count_nonzero(valued & known))


def enter(label: str, rows: Ids, cells: Mapping[str, Sequence[str]]) -> Edit:
    """As `type_cells`, but what follows ± goes to the column of errors, made if need be."""

    def apply(project: Project) -> Project:
        for name, texts in cells.items():
            project = _entered(project, rows, name, texts)
        return project

    return heeding_errors(Edit(label, apply, changes_data=True))


def _entered(project: Project, rows: Ids, name: str, texts: Sequence[str]) -> Project:
    table = project.table
    numeric = name not in table or table[name].kind == "number"
    if not (numeric and _PLUS_MINUS.search("\n".join(texts))):
        return edits.type_cells("", rows, {name: texts}).change(project)
    unit = table[name].unit if name in table else ""
    pairs = [_parted(text, unit, alone=len(texts) == 1) for text in texts]
    project = edits.type_cells("", rows, {name: [value for value, _ in pairs]}).change(project)
    if not (places := [k for k, (_, error) in enumerate(pairs) if error]):
        return project
    if errors := typed_errors(project.table, project.fit, name):
        target = errors.name
    else:
        target = columns.free_name(project.table, f"± {name}")
        place = project.table.names.index(name) + 1
        project = columns.define(None, target, "", unit, place).change(project)
    typed = {target: [pairs[k][1] for k in places]}
    return edits.type_cells("", rows[places], typed).change(project)


def _parted(text: str, unit: str, alone: bool) -> tuple[str, str]:
    """A value and its error, which may be a percentage. In a block, other text stays whole."""
    first, *rest = _PLUS_MINUS.split(text.strip(), maxsplit=1)
    if not rest:
        return text, ""
    value, error = (edits.numbers([part], unit)[0] for part in (first, rest[0]))
    if (share := percentage(rest[0].replace(",", "."))) and unit != "%":
        error = float(f"{share * abs(value):.12g}")
    if np.isfinite(value) and error > 0:
        return first, repr(float(error))
    if alone:
        raise InputError(
            f"“{text:.40}” is not a number with a positive error, such as 10.1 ± 0.2. "
            "The cell is unchanged."
        )
    return text, ""


def heeding_errors(edit: Edit) -> Edit:
    """The fit takes up typed errors once every row has one, and drops them when none is left."""

    def apply(before: Project) -> Project:
        project = edit.change(before)
        table, fit = project.table, project.fit
        if fit.series.more_y or fit.series.count or fit.method.kind.has_link:
            return project
        for letter, setting in _SETTINGS.items():
            name = measured(table, fit, letter)
            if not (errors := typed_errors(table, fit, name)):
                continue
            earlier = before.table[errors.name] if errors.name in before.table else Column("")
            if errors is earlier:
                continue
            missing, known = lacking(table, name, errors)
            if not known and getattr(fit.series, setting).strip("`") == errors.name:
                fit = fit.with_series(**dict.fromkeys({setting, "sigma_x"}, ""))
            elif known and not len(missing) and len(lacking(table, name, earlier)[0]):
                fit = with_errors(fit, **{setting: errors})
                if letter == "y" and (of_x := _complete(table, fit, "x")):
                    fit = with_errors(fit, sigma_x=of_x)
        return project if fit is project.fit else project.with_fit(fit)

    return replace(edit, change=apply)


def _complete(table: Table, fit: Fit, letter: str) -> Column | None:
    errors = typed_errors(table, fit, name := measured(table, fit, letter))
    return errors if errors and not len(lacking(table, name, errors)[0]) else None


def with_errors(fit: Fit, **errors: Column) -> Fit:
    """With these columns as `sigma` and `sigma_x`. Those of x wait for those of y."""
    if not (("sigma" in errors or fit.series.sigma) and fit.method.kind.least_squares):
        errors.pop("sigma_x", None)
    return fit.with_series(weights="").with_columns(**errors) if errors else fit
