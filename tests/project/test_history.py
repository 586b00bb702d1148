import gc
import tracemalloc

import numpy as np
import pytest

from regress_gui.project import edits
from regress_gui.project.edits import columns
from regress_gui.project.history import History
from regress_gui.project.project import Project
from regress_gui.readers.arrays import table_from
from tests.project.storage.test_archive import contents

ROWS = 40_000
EVERY, EVEN = np.arange(ROWS), np.arange(0, ROWS, 2)


def history_of(rows):
    data = {"x": np.arange(rows) / 2, "y": np.arange(rows) % 7 + 0.5, "kind": ["a"] * rows}
    return History(Project.of(table_from(data)).bound())


def record(history, edit, gesture=None):
    history.record(edit.label, edit.apply(history.project), gesture)


def ends(k):
    """Two rows far apart."""
    return np.array([k, ROWS - 1 - k])


@pytest.mark.parametrize(
    ("large", "small"),
    [
        (columns.fill(EVERY, ["y"], True), lambda k: edits.move_point(k, {"y": -1.0})),
        (columns.fill(EVERY, ["y"], True), lambda k: edits.revert(ends(k))),
        (
            edits.type_cells("Paste", EVERY, {"kind": ["b"] * ROWS}),
            lambda k: edits.type_cells("Edit", ends(k), {"kind": ["c", "d"]}),
        ),
        (
            edits.type_cells("Paste", EVERY + ROWS, {"y": ["1"] * ROWS}),
            lambda k: edits.add_point({"x": 1.0, "y": 2.0}),
        ),
        (edits.exclude(EVEN, "drift"), lambda k: edits.exclude(ends(k), "bubble")),
        (edits.exclude(EVEN), lambda k: edits.include(ends(k))),
        (edits.delete_rows(EVEN), lambda k: edits.delete_rows(ends(k))),
    ],
    ids=["fill", "revert", "labels", "added", "reasons", "included", "deleted"],
)
def test_undo_costs_memory_in_proportion_to_the_edit(large, small):
    history, steps = history_of(ROWS), 6

    def held():
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    def edit(k):
        record(history, small(k))
        record(history, edits.specify("Change", seed=k + 5))

    record(history, large)
    edit(20)
    tracemalloc.start()
    try:
        edit(21)
        before = held()
        for k in range(steps):
            edit(k)
        after = held()
        for _ in range(2 * steps):
            history.step(-1)
        undone = held()
    finally:
        tracemalloc.stop()
    # A copy of the smallest of these sets of rows has 160,000 bytes.
    assert max(after, undone) - before < steps * 15_000


@pytest.mark.parametrize("seed", range(8))
def test_undo_and_redo_give_back_each_version_bit_for_bit(seed):
    random, history = np.random.default_rng(seed), history_of(400)

    def seen():
        return contents(history.project), history.project.table.reasons

    def some_edit():
        table = history.project.table
        present = np.flatnonzero(table.present())
        rows = np.sort(random.choice(present, min(random.choice([2, 150]), len(present)), False))
        name = table.names[1]
        texts = random.choice(["", "0", "-0", "2.5", "OVER"], len(rows)).tolist()
        return random.choice(
            [
                columns.fill(rows, [name, "kind"], False),
                edits.type_cells("Paste", rows, {name: texts, "kind": texts}),
                edits.type_cells("Paste", table.size + np.arange(len(rows)), {name: texts}),
                edits.exclude(rows, random.choice(["", "p", "q"])),
                edits.include(rows),
                edits.revert(rows),
                edits.delete_rows(rows[: len(present) // 3]),
                columns.define(name, name + "y", "", ""),
            ]
        )

    versions, place, last = [seen()], 0, None
    for _ in range(60):
        direction, gesture = random.choice([0, 0, 0, -1, -1, 1]), random.choice([None, "drag"])
        if direction:
            history.step(direction)
            place, last = min(max(place + direction, 0), len(versions) - 1), None
            assert seen() == versions[place]
        else:
            record(history, some_edit(), gesture)
            place += not (gesture and gesture == last)
            versions[place:], last = [seen()], gesture
    for version in reversed(versions[:place]):
        history.step(-1)
        assert seen() == version


def test_undo_returns_to_the_very_project_that_was_saved():
    history = history_of(400)
    record(history, columns.fill(np.arange(400), ["y"], True))
    saved = history.project
    record(history, edits.move_point(3, {"y": 0.0}))
    history.step(-1)
    assert history.project is saved
