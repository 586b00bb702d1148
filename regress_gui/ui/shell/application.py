"""Starting the program, and what happens when something goes wrong in it."""

from __future__ import annotations

import gc
import signal
import sys
import traceback
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from regress_gui.ui import preferences
from regress_gui.ui.shell.display import no_screen
from regress_gui.ui.shell.window import MainWindow
from regress_gui.ui.widgets import theme


def run(path: Path | None, options: Mapping[str, Any]) -> int:
    application = QApplication.instance() or _start()
    application.setApplicationName("Regress")
    window = MainWindow()
    window.setWindowIcon(theme.icon("regress"))
    sys.excepthook = partial(report_fault, window)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    window.files.start(path, options)
    # Garbage is collected here and never in a worker, where it could destroy a Qt object.
    gc.freeze()
    collector = QTimer(interval=2000)
    collector.timeout.connect(lambda: window.session.state.dragged is None and gc.collect())
    collector.start()
    return application.exec()


def _start() -> QApplication:
    said: list[str] = []

    def listen(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        said.append(" ".join(message.split()).rstrip(".") + ".")
        if kind == QtMsgType.QtFatalMsg:
            no_screen(said[0])

    previous = qInstallMessageHandler(listen)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(previous)
    return application


def report_fault(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Show and log an unexpected exception. Documents are immutable, so the data is unharmed."""
    details = "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    log = preferences.data_folder() / "errors.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("a", encoding="utf-8") as stream:
            stream.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{details}\n")
        where = f" The details are in {log}."
    except OSError:
        where = ""
    window.session.warn(
        f"Something went wrong in Regress ({kind.__name__}: "
        f"{error!s:.200}). Your data is intact.{where}"
    )
