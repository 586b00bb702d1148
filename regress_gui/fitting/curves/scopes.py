"""Whether each curve has its own value of a parameter, all share one, or it is held."""

from __future__ import annotations

from collections.abc import Mapping

from regress_gui.fitting.curves.plan import Plan
from regress_gui.models.model import Model
from regress_gui.models.parameters import SCOPES, Setting, finder

EACH, SHARED = "each", "shared"
Scope = str | float
"""`EACH`, `SHARED`, or the value at which a parameter is held."""


def scopes_of(plan: Plan) -> dict[str, Scope]:
    """By the parameters of one curve."""
    return {
        one.name: one.held if held and one.held is not None else SHARED if shared else EACH
        for one, held, shared in zip(plan.model.parameters, plan.held, plan.shared, strict=True)
    }


def with_scopes(model: Model, plan: Plan, changes: Mapping[str, Scope]) -> Model:
    """What was said of single curves' values goes when those become one."""
    find = finder(plan.parameters)
    merged = tuple(f"{name}_" for name, scope in changes.items() if scope != EACH)

    def stays(setting: Setting) -> bool:
        if setting.kind in SCOPES:
            return False
        if places := find(setting.name):
            return setting.kind != "held" or plan.names[places[0]] not in changes
        return not setting.name.startswith(merged)

    held = [Setting(name, "held", one) for name, one in changes.items() if not isinstance(one, str)]
    shared = [name for name, scope in {**scopes_of(plan), **changes}.items() if scope == SHARED]
    return model.with_settings([*filter(stays, model.settings), *held]).with_shared(shared)
