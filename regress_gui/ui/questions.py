"""The questions that stand between the user and a loss of work."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

Answer = QMessageBox.StandardButton
Answers = Mapping[QMessageBox.StandardButton, tuple[str, Callable[[], object]]]
"""For each button, its wording and what it leads to."""


def ask(window: QWidget, title: str, text: str, answers: Answers) -> None:
    """Enter saves, and Cancel does nothing."""
    box = QMessageBox(window, icon=QMessageBox.Icon.Question, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    box.setText(text)
    box.addButton(Answer.Cancel)
    for answer, (wording, _) in answers.items():
        box.addButton(answer).setText(wording)
    box.setDefaultButton(Answer.Save)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.finished.connect(lambda answer: answer in answers and answers[answer][1]())
    box.open()
