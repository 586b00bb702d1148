"""Ways out of a problem, as the buttons of a message."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from regress_gui.errors import Remedy
from regress_gui.project import edits
from regress_gui.project.edits import points
from regress_gui.table.rows import row_set
from regress_gui.ui.session import Session

Buttons: TypeAlias = tuple[tuple[str, Callable[[], object]], ...]


def offer(session: Session, remedy: Remedy | None) -> Buttons:
    if remedy is None:
        return ()
    if len(remedy.exclude):
        edit = points.exclude(session.state.listing, row_set(remedy.exclude), remedy.reason)
        return ((remedy.label, partial(session.apply, edit)),)
    if "method" in remedy.options:
        edit = edits.choose_method(str(remedy.options["method"]))
        return ((remedy.label, partial(session.apply, edit)),)
    return ((remedy.label, partial(session.specify, remedy.label, **remedy.options)),)
