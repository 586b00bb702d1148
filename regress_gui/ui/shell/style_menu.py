"""The commands for the plot's style, and for using it again."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QMenu

from regress_gui.errors import InputError
from regress_gui.project.style import STYLE_SUFFIX, PlotStyle
from regress_gui.ui import preferences
from regress_gui.ui.dialogs.questions import choose_to_save
from regress_gui.ui.plot.styling import Styling
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import action


def fill(menu: QMenu, session: Session, styling: Styling) -> dict[str, QAction]:
    """Returns the commands that the plot's context menu repeats."""

    def command(text: str, act: Callable[[Session, QMenu], None]) -> None:
        def run() -> None:
            try:
                act(session, menu)
            except InputError as error:
                session.warn(error)

        action(menu, text, run)

    named = {
        "note": action(menu, "Add a &Note", styling.add_note),
        "title": action(menu, "Plot &Title…", styling.edit_title),
    }
    action(menu, "&Colours, Markers and Legend…", styling.edit_front, hint="Or click a curve")
    for side in "xy":
        hint = "Its label, limits and ticks, and the font; or click the axis"
        action(menu, f"&{side} Axis…", partial(styling.edit_axis, side), hint=hint)
    menu.addSeparator()
    command("Make Style My &Default", _make_default)
    command("&Save Style…", _save)
    command("&Apply Saved Style…", _apply)
    action(menu, "&Reset Style", partial(_take, session, "Reset the Style", PlotStyle()))
    return named


def _take(session: Session, label: str, other: PlotStyle) -> None:
    session.restyle(label, session.style.in_look_of(other))


def _make_default(session: Session, _: QMenu) -> None:
    preferences.keep_default_style(session.style)
    session.hinted.emit("New tables will start with this style.")


def _save(session: Session, menu: QMenu) -> None:
    from regress_gui.project.storage import styles

    suggestion = preferences.last_folder() / f"plot{STYLE_SUFFIX}"
    if path := choose_to_save(menu.parentWidget() or menu, "Save Style", suggestion, "Styles"):
        styles.save(session.style, path)
        session.hinted.emit(f"Saved {path.name}.")


def _apply(session: Session, menu: QMenu) -> None:
    from regress_gui.project.storage import styles

    folder, kinds = str(preferences.last_folder()), f"Styles (*{STYLE_SUFFIX})"
    if name := QFileDialog.getOpenFileName(menu.parentWidget(), "Apply Style", folder, kinds)[0]:
        _take(session, "Apply a Style", styles.load(Path(name)))
