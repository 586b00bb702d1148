"""Under the table: the offer of a column as the errors, and the hint that some rows have none."""

from __future__ import annotations

from functools import partial

import numpy as np

from regress_gui.fitting.fit import Fit
from regress_gui.project import edits
from regress_gui.project.edits import entering
from regress_gui.project.project import Edit, Project
from regress_gui.series.apparent import error_column
from regress_gui.series.usage import name_rows
from regress_gui.table.column import Column
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.notice import Message, Notice

Hint = tuple[str, dict[str, Edit]]
"""Its words, and its remedies by their labels."""


class ErrorHints(Notice):
    def __init__(self, session: Session) -> None:
        super().__init__(closable=True, stacked=True)
        self._session, self._text = session, ""
        self._made_for: object = None
        self._declined: set[tuple[int, str]] = set()
        session.opened.connect(self._declined.clear)
        session.changed.connect(self._show)
        self.dismissed.connect(lambda: self._declined.add((session.project.dataset.id, self._text)))

    def _show(self) -> None:
        session, project = self._session, self._session.project
        fit, series = project.fit, project.fit.series
        about = project.table, series, fit.method.kind
        if self._made_for == about:
            return
        self._made_for = about
        applies = not (series.more_y or series.count or fit.method.kind.has_link)
        self._text, ways = (applies and (_gaps(project) or _offer(project))) or ("", {})
        stands = self._text and (project.dataset.id, self._text) not in self._declined
        buttons = tuple((label, partial(session.apply, edit)) for label, edit in ways.items())
        self.tell(Message(self._text, remedies=buttons) if stands else None)


def _gaps(project: Project) -> Hint | None:
    table, fit = project.table, project.fit
    for letter, setting in (("y", "sigma"), ("x", "sigma_x")):
        errors = entering.typed_errors(table, fit, name := entering.measured(table, fit, letter))
        if not errors or len(errors.loaded):
            continue
        missing, known = entering.lacking(table, name, errors)
        if known and not len(missing) and letter == "x" and not fit.series.sigma:
            return f"{errors.name} is used once y has errors too.", {}
        if not (known and len(missing)):
            continue
        rows, one = name_rows(table, missing), len(missing) == 1
        text = f"R{rows[1:]} {'has' if one else 'have'} no {errors.name}, so "
        typed = errors.values(np.flatnonzero(table.present()))
        last = errors.show(typed[~np.isnan(typed)][-1])
        fill = entering.enter("Fill Errors", missing, {errors.name: [last] * len(missing)})
        ways = {f"Give {'it' if one else 'them'} ± {last:.10}": fill}
        if getattr(fit.series, setting).strip("`") != errors.name:
            return text + "that column is not used yet.", ways
        ignore = edits.specify("Change Errors", **dict.fromkeys({setting, "sigma_x"}, ""))
        return text + f"{'it is' if one else 'they are'} left out.", ways | {
            "Ignore errors": ignore
        }
    return None


def _offer(project: Project) -> Hint | None:
    """In L, dL, T, dT the first guess at y was the error of x, and y is then put right too."""
    table, fit = project.table, project.fit
    x, y = (entering.measured(table, fit, letter) for letter in "xy")
    if fit.series.sigma or fit.series.weights or not y:
        return None
    found: dict[str, Column] = {}
    if of_x := error_column(table, x, any_name=False):
        found["sigma_x"] = of_x
    if of_x and of_x.name == y:
        later = table.columns[table.names.index(y) + 1 :]
        if not (y := next((c.name for c in later if c.kind == "number"), "")):
            return None
        found["y"] = table[y]
    if of_y := error_column(table, y, besides=(x, of_x.name if of_x else "")):
        found["sigma"] = of_y
    elif "y" not in found:
        return None
    said = [f"{c.name:.24} looks like the error of {n:.24}" for c, n in ((of_y, y), (of_x, x)) if c]
    text = f"{said[0]}, and {said[1].replace(' looks like the error', '')}" if said[1:] else said[0]
    label = f"Fit {y:.16} ± {of_y.name:.16}" if of_y else f"Fit {y:.24}"
    return f"{text}.", {label: edits.change_fit("Change Errors", partial(_taking, found))}


def _taking(found: dict[str, Column], fit: Fit) -> Fit:
    errors = {setting: column for setting, column in found.items() if setting != "y"}
    return entering.with_errors(fit.with_columns(y=found["y"]) if "y" in found else fit, **errors)
