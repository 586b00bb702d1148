"""An analysis of one curve, made of each of several and joined into one table."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from regress_gui import cancel
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError, listed
from regress_gui.fitting.curves.result import Curves
from regress_gui.fitting.result import Result

_MOST_NOTES = 12


def of_each(curves: Curves, analyse: Callable[[Result], Sheet]) -> Sheet:
    """A curve for which there is no answer is named in a note, and stops no other."""
    names, rows, alarms = curves.listing.names, list[dict[str, Any]](), list[bool]()
    notes: dict[str, list[str]] = defaultdict(list)
    sheets: dict[str, frozenset[str]] = {}
    refusal = InputError()
    for curve in curves.good.tolist():
        cancel.progress(curve / len(names))
        try:
            sheet = analyse(curves.member(curve))
        except InputError as error:
            refusal = error
            notes[str(error)].append(names[curve])
            continue
        own = [{"": names[curve], **dict(zip(sheet, row, strict=True))} for row in sheet.rows()]
        rows += own
        alarms += list(sheet.alarms) or [False] * len(own)
        sheets[sheet.title] = sheet.verbatim
        for note in sheet.notes:
            notes[note].append(names[curve])
    if not sheets:
        raise refusal
    kinds = {"": ""} | {key: value for row in rows for key, value in row.items()}
    heading = "group of curve" if "group" in kinds else "group"
    columns = {
        key or heading: [row.get(key, "" if isinstance(like, str) else math.nan) for row in rows]
        for key, like in kinds.items()
    }
    said = (
        note if len(owners) == len(curves.good) else f"{listed(owners)}: {note}"
        for note, owners in list(notes.items())[:_MOST_NOTES]
    )
    title, verbatim = sheets.popitem()
    return Sheet(title, columns, tuple(said), alarms=alarms, verbatim=verbatim)
