"""What is remembered between runs."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QLocale, QSettings, QStandardPaths

_MOST_RECENT = 10


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "regress", "regress")


def decimal_mark() -> str:
    """Of what is copied or exported: the system's, until the user chooses."""
    return "," if settings().value("decimal mark", QLocale().decimalPoint()) == "," else "."


def choose_decimal_mark(mark: str) -> None:
    settings().setValue("decimal mark", mark)


def data_folder() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
        / "regress"
    )


def recent_files() -> list[Path]:
    return [Path(line) for line in str(settings().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    recent = dict.fromkeys([path.absolute(), *recent_files()])
    settings().setValue("recent", "\n".join(map(str, list(recent)[:_MOST_RECENT])))


def last_folder() -> Path:
    return next((path.parent for path in recent_files() if path.parent.is_dir()), Path.cwd())
