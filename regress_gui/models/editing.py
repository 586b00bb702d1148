"""Changes to the model that keep what was said about its parameters attached to the right ones."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from regress_gui.errors import InputError
from regress_gui.formula.linearity import parameters_in
from regress_gui.formula.names import Names
from regress_gui.models import basis as bases
from regress_gui.models.families.shapes import Shape
from regress_gui.models.parameters import settings_of, written
from regress_gui.models.typed_equation import as_typed
from regress_gui.series.specification import Specification


def with_model(
    before: Specification, names: Names, removed: int | None = None, **changes: Any
) -> dict[str, Any]:
    """The changes, and those that follow: starts, bounds and held values go with a parameter that
    is renumbered, and are dropped with one that is gone. `removed` says which item went, since
    two peaks can read alike."""
    after = replace(before, **changes)
    try:
        settings = settings_of(before)
        renamed = _renamed(before, after, names, removed) if settings else {}
        present = parameters_in(as_typed(after.equation, names)) if after.equation else ()
    except InputError:  # The Result panel says what is wrong.
        return changes
    kept = []
    for setting in settings:
        stem = next((old for old in renamed if f"{setting.name}_".startswith(f"{old}_")), None)
        stem = setting.name if setting.name in renamed else stem
        if stem is None:
            stays = not (before.equation or after.equation)
            kept += [setting] * (stays or setting.name in [node.value for node in present])
        elif renamed[stem]:
            kept.append(replace(setting, name=renamed[stem] + setting.name.removeprefix(stem)))
    return changes if kept == settings else changes | written(kept)


def _renamed(
    before: Specification, after: Specification, names: Names, removed: int | None
) -> dict[str, str]:
    """The new name of each named parameter; empty if it is gone."""
    if before.equation:
        old = parameters_in(as_typed(before.equation, names))
        new = parameters_in(as_typed(after.equation, names)) if after.equation else ()
        return {node.value: node.value * (node in new) for node in old}
    first = bases.check(before.basis, names)
    second = bases.check(after.basis, names) if after.basis and not after.equation else ()
    old_texts, new_texts = ([checked.item.text for checked in items] for items in (first, second))
    heirs: dict[int, bases.CheckedItem] = {}
    for _, start, end, new_start, new_end in SequenceMatcher(
        None, old_texts, new_texts, False
    ).get_opcodes():
        heirs |= dict(zip(range(start, end), second[new_start:new_end], strict=False))
    if removed is not None:
        heirs = dict(zip((k for k in range(len(first)) if k != removed), second, strict=False))
    renamed = {}
    for index, checked in enumerate(first):
        if isinstance(family := checked.item.family, Shape):
            heir = heirs.get(index)
            for name in family.parameters:
                stays = heir and heir.item.family is family
                renamed[name + checked.suffix] = name + heir.suffix if heir and stays else ""
    return renamed
