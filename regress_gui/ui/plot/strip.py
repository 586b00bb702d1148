"""The line over the plot: a warning if there is one, or else what can be done there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from regress_gui.plotting.maps import maps_of
from regress_gui.project import edits
from regress_gui.ui.plot.editing import TOOLS, Editor
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Elided
from regress_gui.ui.widgets.notice import Message, Notice

_OF_MAPS = {
    "surface": "The colour is the fit. Points that agree with it blend in.",
    "residual map": "Patches of one colour show where the model misses.",
}


class Strip(Notice):
    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__(Elided())
        self._session, self._editor = session, editor
        self.missing = ""
        """Why a fit that should share the plot does not."""

    def refresh(self) -> None:
        """In the tiles' place it has only warnings to give."""
        tiled = self._session.layout == "tiles"
        self.tell(self._warning() or (None if tiled else self._hint()))

    def _warning(self) -> Message | None:
        session, result = self._session, self._session.state.whole
        if not (result and result.altered):
            return Message(self.missing, "warning") if self.missing else None
        remedies: list[tuple[str, Callable[[], object]]] = [
            ("Revert", partial(session.apply, edits.revert()))
        ]
        if result.added_points:
            remedies.append(("Keep added as data", partial(session.apply, edits.accept_added())))
        if session.project.is_plain_stack:
            remedies = remedies[:1]
        elif (dataset := session.project.dataset).rule:
            remedies = [("Go to source", partial(session.go_to, dataset.sources[0]))]
        return Message(f"This fit rests on {result.altered}.", "warning", tuple(remedies))

    def _hint(self) -> Message:
        session, tool = self._session, self._editor.tool
        tiles = ("Tiles", partial(session.look, layout="tiles"))
        if session.view.layout in maps_of(session.state.whole):
            return Message(_OF_MAPS[session.view.layout])
        if tool == "range":
            return self._about_ranges()
        if tool == "move" and session.layout == "alone":
            together = ("All curves", partial(session.look, layout="together"))
            ways = (tiles, together) if session.has_curves else (together,)
            return Message("One curve is shown alone. Back to:", remedies=ways)
        if tool != "select" and session.project.dataset.rule:
            return Message(" ".join(reversed(session.project.source.notes)))
        if not session.state.table.row_count:
            return Message("Type x, press Tab, type y, press Enter.")
        if tool != "select" and session.locked:
            return Message("The data is locked. Points can be selected and excluded, not moved.")
        if tool == "add" and session.has_curves:
            return Message("Click the plot to add a point to the curve in front.")
        if tool == "move" and session.has_crowd:
            return Message("Click a point to bring its curve to the front.", remedies=(tiles,))
        return Message(TOOLS[tool])

    def _about_ranges(self) -> Message:
        session = self._session
        count = len(session.state.fit.series.spans)
        if session.plotted and session.plotted.against_fitted:
            return Message("With several predictors, use the row filter in place of a range.")
        if not count:
            return Message(TOOLS["range"])
        if count > 1:
            return Message(
                "Drag an end to move it, or elsewhere for a new range. A click removes one."
            )
        if self._editor.adding_range:
            return Message("Drag across the plot for a second range, which gets its own curve.")
        text = "Click to fit all again. Shift-drag for a second range."
        return Message(text, remedies=(("Add a range", self._add_range),))

    def _add_range(self) -> None:
        self._editor.adding_range = True
        self.refresh()
