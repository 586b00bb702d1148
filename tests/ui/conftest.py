import gc

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog

from regress_gui.ui.shell.window import MainWindow
from tests.ui.driver import Driver


@pytest.fixture
def start(qapp, qtbot, tmp_path, monkeypatch):
    """Opens windows, with preferences and recovered work kept out of the user's own folders."""
    monkeypatch.setattr("regress_gui.ui.preferences.data_folder", lambda: tmp_path / "data")
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings")
    )
    drivers = []

    def start(path=None, **options):
        window = MainWindow()
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        drivers.append(Driver(window))
        drivers[-1].settle()
        return drivers[-1].open(path, **options)

    gc.disable()  # As in the program: a worker must not be the one to collect a Qt object.
    yield start
    for driver in drivers:
        driver.settle()
        driver.window.leave()
        driver.window.deleteLater()
        driver.session = type("Closed", (), {"jobs": driver.session.jobs})
        driver.settle()
    drivers.clear()
    gc.collect(0)
    gc.enable()


@pytest.fixture
def user(start, a_csv):
    return start(a_csv)


@pytest.fixture
def answer_dialog(monkeypatch):
    """Says which file the next file dialogs return."""

    def answer(*paths):
        names = list(map(str, paths))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (names, ""))
        for name in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, name, lambda *_: (names[0], ""))
        return paths[0]

    return answer


@pytest.fixture
def table_file(tmp_path):
    def write(name="table.csv", **columns):
        rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
        (tmp_path / name).write_text("\n".join([",".join(columns), *rows]) + "\n")
        return tmp_path / name

    return write
