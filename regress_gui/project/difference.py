"""A project kept as its difference from another, so that undo costs what the edit changed.

Loaded cells are shared by every version already. What an edit copies whole are a column's layers
and the sets of rows and their reasons, and after one large edit each of them is large. A derived
data set is kept without its cells, which its rule makes again.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np

from regress_gui.project.dataset import DataSet
from regress_gui.project.project import Project
from regress_gui.table.column import LAYERS, NO_COLUMN, Layer
from regress_gui.table.rows import Flags, Ids, row_set, without
from regress_gui.table.table import ROW_SETS

_FEW = 100
"""A part with no more rows than this is kept whole."""
_Key: TypeAlias = tuple[int | None, str]
"""A column's id, or None for the table itself, and one of its fields."""
_EXCLUDED_KEYS: _Key = (NO_COLUMN, "keys")
_Patch: TypeAlias = Callable[[Any], Any]


class Difference:
    """What makes `project` again from `base`."""

    def __init__(self, project: Project, base: Project) -> None:
        self._original = weakref.ref(project)
        others = {one.id: one for one in base.datasets}
        self._datasets = [_dataset_patch(one, others.get(one.id)) for one in project.datasets]
        self._rest = replace(project, datasets=())

    def restore(self, base: Project) -> Project:
        """The very same object if it is still held elsewhere, as the saved version is."""
        if original := self._original():
            return original
        others = {one.id: one for one in base.datasets}
        datasets = tuple(patch(others) for patch in self._datasets)
        return replace(self._rest, datasets=datasets).followed()


def _dataset_patch(
    dataset: DataSet, base: DataSet | None
) -> Callable[[Mapping[int, DataSet]], DataSet]:
    """What makes it again from the other project's data sets, by their ids."""
    if dataset is base:
        return itemgetter(dataset.id)
    others = _large_parts(base.hollowed()) if base else {}
    shared = {id(part): key for key, part in others.items()}
    patches: dict[_Key, tuple[_Key, _Patch]] = {}
    for key, part in _large_parts(dataset.hollowed()).items():
        if id(part) in shared:
            patches[key] = shared[id(part)], _unchanged
        elif key in others:
            patches[key] = key, _PATCHERS[key[1]](part, others[key])
    return partial(_patched, _with_parts(dataset.hollowed(), dict.fromkeys(patches)), patches)


def _patched(
    rest: DataSet, patches: Mapping[_Key, tuple[_Key, _Patch]], bases: Mapping[int, DataSet]
) -> DataSet:
    others = _large_parts(bases[rest.id].hollowed()) if patches else {}
    return _with_parts(rest, {key: patch(others[other]) for key, (other, patch) in patches.items()})


def _large_parts(dataset: DataSet) -> dict[_Key, Any]:
    table = dataset.table
    parts: dict[_Key, Any] = {(None, kind): getattr(table, kind) for kind in (*ROW_SETS, "reasons")}
    kinds = (*LAYERS, "excluded", "reasons")
    parts |= {(c.id, kind): getattr(c, kind) for c in table.columns for kind in kinds}
    if dataset.derivation:
        parts[_EXCLUDED_KEYS] = dataset.derivation.excluded
    return {key: part for key, part in parts.items() if len(part) > _FEW}


def _with_parts(dataset: DataSet, parts: Mapping[_Key, Any]) -> DataSet:
    if not parts:
        return dataset
    changes: dict[int | None, dict[str, Any]] = {}
    for (owner, kind), part in parts.items():
        changes.setdefault(owner, {})[kind] = part
    table, derivation = dataset.table, dataset.derivation
    if derivation and _EXCLUDED_KEYS in parts:
        derivation = replace(derivation, excluded=parts[_EXCLUDED_KEYS])
    columns = (replace(c, **changes[c.id]) if c.id in changes else c for c in table.columns)
    table = replace(table, columns=tuple(columns), **changes.get(None, {}))
    return replace(dataset, table=table, derivation=derivation)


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
    "keys": _layer_patch,
    "reasons": _text_patch,
}
