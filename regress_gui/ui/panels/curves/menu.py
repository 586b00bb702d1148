"""What can be done with the curve in front."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QMenu

from regress_gui.project import edits
from regress_gui.project.edits import fits
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import action


def fill(menu: QMenu, session: Session) -> None:
    state, view = session.state, session.view
    fit, listing, curve = state.fit, state.listing, state.front
    if listing and len(listing.keys) > 1:
        key, unfitted = listing.keys[curve], curve in listing.unfitted
        others = view.hiding(fit, listing.keys).hiding(fit, [key], False).hidden
        action(menu, "&Hide the Others", partial(session.look, hidden=others))
        if len(view.visible(fit, listing.keys)) < len(listing.keys):
            everything = view.hiding(fit, listing.keys, False).hidden
            action(menu, "Show &All", partial(session.look, hidden=everything))
        menu.addSeparator()
        none = action(menu, "&No Model", partial(session.apply, fits.set_fitted(key, unfitted)))
        none.setCheckable(True)
        none.setChecked(unfitted)
        none.setEnabled(unfitted or len(listing.keys) - len(listing.unfitted) > 1)
        own = fits.give_own_model(listing, curve)
        action(menu, "&Give It Its Own Model", partial(session.apply, own))
    family = fits.relatives(state.project, fit)
    if family[0].id != fit.id:
        action(menu, "&Use the Model of the Others", partial(session.apply, fits.remove()))
    elif fit.series.omitted and len(family) == 1:
        back = edits.change_fit("Bring Back Curves", lambda fit: fit.with_series(omitted=()))
        action(menu, "&Bring Back the Curves Left Out", partial(session.apply, back))
