"""What is remembered between runs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QLocale, QSettings, QStandardPaths

from regress_gui.errors import InputError
from regress_gui.project.project import Project
from regress_gui.project.style import FOR_ALL, STYLE_SUFFIX, PlotStyle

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


def _default_style() -> Path:
    return data_folder() / f"default{STYLE_SUFFIX}"


def keep_default_style(style: PlotStyle) -> None:
    from regress_gui.project.storage import styles

    with suppress(OSError):  # Saving then says what is wrong.
        data_folder().mkdir(parents=True, exist_ok=True)
    styles.save(style, _default_style())


def in_default_style(project: Project) -> Project:
    """A damaged default must not stop a table from opening."""
    if not project.styles and _default_style().exists():
        from regress_gui.project.storage import styles

        with suppress(InputError):
            return replace(project, styles=((FOR_ALL, styles.load(_default_style())),))
    return project
