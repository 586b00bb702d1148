"""A finding as a message, with a button for its remedy."""

from __future__ import annotations

from functools import partial

from regress_gui.analyses.diagnostics.findings import Finding
from regress_gui.project import edits
from regress_gui.ui.session import Message, Session


def finding_message(session: Session, finding: Finding) -> Message:
    if not finding.remedy:
        return Message(finding.text, "warning")
    if len(finding.exclude):
        edit = edits.exclude(finding.exclude, "an outlier, by the diagnostics")
        return Message(finding.text, "warning", ((finding.remedy, partial(session.apply, edit)),))
    change = partial(session.specify, finding.remedy, **finding.changes)
    return Message(finding.text, "warning", ((finding.remedy, change),))
