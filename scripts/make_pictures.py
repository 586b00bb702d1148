"""Takes the README's screenshot and animation from the real window.

Run from the checkout, on a screen: uv run -m scripts.make_pictures
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QPointF, QSettings
from PySide6.QtWidgets import QApplication

from regress_gui.ui.shell.window import MainWindow
from tests.ui.driver import Driver

DOCS = Path(__file__).parent.parent / "docs"


def picture():
    user.settle()
    image = window.grab().toImage()
    return Image.frombytes(
        "RGBA", image.size().toTuple(), bytes(image.bits()), "raw", "BGRA"
    ).convert("RGB")


os.environ["XDG_DATA_HOME"] = folder = tempfile.mkdtemp()
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
application, window = QApplication(), MainWindow()
window.resize(1280, 720)
window.show()
user = Driver(window).open(Path("example:spectrum"))
time.sleep(0.3)
user.press("Band")
picture().save(DOCS / "window.png", optimize=True)

window.session.saved = window.session.project
user.open(Path("example:spring"), basis="poly(x, 2)")
user.press("Band")
start = user.point(8)
user.mouse("hover", start)
frames = [picture()] * 6
user.mouse("press", start)
for share in (1 - np.cos(np.linspace(0, np.pi, 28))) / 2:
    place = start + QPointF(-150 * share**2, 190 * np.sin(share * np.pi) - 75 * share)
    user.mouse("move", place)
    frames.append(picture())
user.mouse("release", place)
frames += [picture()] * 14
user.press("Revert")
frames += [picture()] * 6
palette = frames[-8].quantize(128)
first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(DOCS / "drag.gif", save_all=True, append_images=rest, duration=70, loop=0, optimize=True)
window.leave()
