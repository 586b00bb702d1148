"""Thousands of seeded random actions on the window: uv run -m tests.benchmarks.endurance"""

import gc
import sys
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from regress_gui.project.opening import open_path
from tests.benchmarks.timing import heading, ms, row
from tests.benchmarks.window import open_window
from tests.ui.monkey import Monkey

ACTIONS = 400
EXAMPLES = ("spring", "yield", "pendulum", "overfitting", "dose") * 2


def megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


if __name__ == "__main__":
    application, faults, ticks = QApplication(), [], []
    sys.excepthook = lambda *fault: (faults.append(fault[0]), sys.__excepthook__(*fault))
    gc.disable()
    user, pulse = open_window(), QTimer(interval=5)
    pulse.timeout.connect(lambda: ticks.append(time.perf_counter()))
    pulse.start()
    heading("start", "actions so far", "exceptions", "longest stall", "undo restores", "memory")
    for seed, name in enumerate(EXAMPLES):
        user.session.open(open_path(Path(f"example:{name}")))
        user.settle()
        project, q, monkey = user.session.project, user.result.q, Monkey(user, 100 + seed)
        ticks.clear()
        for _ in range(ACTIONS):
            monkey.act()
        stall = max(later - earlier for earlier, later in pairwise(ticks))
        monkey.undo_all()
        restored = user.session.project is project and user.result.q == q
        row(name, ACTIONS * (seed + 1), len(faults), ms(stall), restored, f"{megabytes():.0f} MB")
    user.window.leave()
