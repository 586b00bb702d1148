"""A project kept as its difference from another, so that undo costs what the edit changed.

Loaded cells are shared by every version already. What an edit copies whole are a column's layers
and the table's sets of rows and reasons, and after one large edit each of them is large.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from regress_gui.project.project import Project
from regress_gui.table.column import LAYERS, Layer
from regress_gui.table.rows import Flags, Ids, row_set, without
from regress_gui.table.table import ROW_SETS, Table

_FEW = 100
"""A part with no more rows than this is kept whole."""
_Key: TypeAlias = tuple[str | None, str]
"""A column's name, or None for the table itself, and one of its fields."""
_Patch: TypeAlias = Callable[[Any], Any]


class Difference:
    """What makes `project` again from `base`."""

    def __init__(self, project: Project, base: Project) -> None:
        self._original = weakref.ref(project)
        self._patches: dict[_Key, tuple[_Key, _Patch]] = {}
        others = _large_parts(base.table)
        shared = {id(part): key for key, part in others.items()}  # Also under a new name.
        for key, part in _large_parts(project.table).items():
            if id(part) in shared:
                self._patches[key] = shared[id(part)], _unchanged
            elif key in others:
                self._patches[key] = key, _PATCHERS[key[1]](part, others[key])
        self._rest = _with_parts(project, dict.fromkeys(self._patches))

    def restore(self, base: Project) -> Project:
        """The very same object if it is still held elsewhere, as the saved version is."""
        if original := self._original():
            return original
        others = _large_parts(base.table)
        parts = {key: patch(others[other]) for key, (other, patch) in self._patches.items()}
        return _with_parts(self._rest, parts)


def _large_parts(table: Table) -> dict[_Key, Any]:
    parts: dict[_Key, Any] = {(None, kind): getattr(table, kind) for kind in (*ROW_SETS, "reasons")}
    parts |= {(c.name, kind): getattr(c, kind) for c in table.columns for kind in LAYERS}
    return {key: part for key, part in parts.items() if len(part) > _FEW}


def _with_parts(project: Project, parts: Mapping[_Key, Any]) -> Project:
    if not parts:
        return project
    changes: dict[str | None, dict[str, Any]] = {}
    for (owner, kind), part in parts.items():
        changes.setdefault(owner, {})[kind] = part
    table = project.table
    columns = (replace(c, **changes[c.name]) if c.name in changes else c for c in table.columns)
    return project.with_table(replace(table, columns=tuple(columns), **changes.get(None, {})))


def _unchanged(part: Any) -> Any:
    return part


def _common(wanted: Ids, base: Ids) -> tuple[Flags, Flags]:
    """For each row of either set, whether the other has it too."""
    return np.isin(wanted, base, kind="table"), np.isin(base, wanted, kind="table")


def _rows_patch(wanted: Ids, base: Ids) -> _Patch:
    in_base, in_wanted = _common(wanted, base)
    lacking, extra = wanted[~in_base], base[~in_wanted]
    return lambda rows: row_set(without(rows, extra), lacking)


def _text_patch(wanted: Mapping[int, str], base: Mapping[int, str]) -> _Patch:
    lacking = {row: text for row, text in wanted.items() if base.get(row) != text}
    extra = {row for row in base if row not in wanted}
    return lambda texts: {row: text for row, text in texts.items() if row not in extra} | lacking


def _layer_patch(wanted: Layer, base: Layer) -> _Patch:
    same, in_wanted = _common(wanted.rows, base.rows)
    # By their bits, so that NaN equals NaN and −0 differs from 0.
    same[same] = wanted.values[same].view(np.int64) == base.values[in_wanted].view(np.int64)
    lacking, extra = Layer(wanted.rows[~same], wanted.values[~same]), base.rows[~in_wanted]
    text = _text_patch(wanted.text, base.text)
    return lambda layer: replace(
        Layer(layer.rows, layer.values).without(extra).under(lacking), text=text(layer.text)
    )


_PATCHERS: dict[str, Callable[[Any, Any], _Patch]] = {
    **dict.fromkeys(LAYERS, _layer_patch),
    **dict.fromkeys(ROW_SETS, _rows_patch),
    "reasons": _text_patch,
}
