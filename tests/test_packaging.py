"""The packages are listed by hand, because `resources` lies outside the source tree."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_an_installed_copy_has_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    folders = {file.parent.relative_to(ROOT) for file in (ROOT / "regress_gui").rglob("*.py")}
    packages = {".".join(folder.parts) for folder in folders} | {"regress_gui.resources"}
    assert set(settings["tool"]["setuptools"]["packages"]) == packages
