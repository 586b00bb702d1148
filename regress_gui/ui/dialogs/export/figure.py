"""The figure for paper, with a preview. Its settings are saved with the project."""

from __future__ import annotations

import io
from functools import partial

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from regress_gui.errors import InputError
from regress_gui.export.formats import FORMATS
from regress_gui.export.looks import RESOLUTIONS, SIZES
from regress_gui.export.record import Record
from regress_gui.ui.dialogs.export.dialog import ExportDialog, Outlet
from regress_gui.ui.widgets.basic import Label, button, having
from regress_gui.ui.widgets.layouts import STRETCH, boxed, column, row

_TEXTS = {"title": "&Title", "x_label": "&x axis", "y_label": "&y axis"}
_NUMBERS = {
    "width": ("&Width", " mm", SIZES),
    "height": ("&Height", " mm", SIZES),
    "resolution": ("R&esolution", " dpi", RESOLUTIONS),
}
_SWITCHES = {
    "legend": "&Legend",
    "residuals": "&Residual panel",
    "results": "Results &box",
    "findings": "&Findings",
}


def picture(record: Record) -> QImage:
    FORMATS["png"].write(record, stream := io.BytesIO())
    return QImage.fromData(stream.getvalue())


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the figure")
        self.image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self.image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")
                return
            room = QRectF(self.rect()).adjusted(8, 8, -8, -8)
            page = QRectF()
            page.setSize(
                QSizeF(self.image.size()).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            page.moveCenter(room.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(page, self.image)


class FigureDialog(ExportDialog):
    def __init__(self, exporter: Outlet, record: Record) -> None:
        super().__init__(exporter, record, "Export Figure")
        look, axes = record.project.view.figure, record.plot_data.axes
        self.preview, self.pixels, form = Preview(), Label(tone="muted"), QFormLayout()
        self.fields: dict[str, QWidget] = {}
        usual = {
            "title": "none",
            "x_label": record.plot_data.blank("").x_label,
            "y_label": axes.y.label,
        }
        for name, label in _TEXTS.items():
            text = self.fields[name] = QLineEdit(getattr(look, name), placeholderText=usual[name])
            text.textEdited.connect(partial(self._change, name))
            form.addRow(label, text)
        for name, (label, unit, (least, most)) in _NUMBERS.items():
            number = self.fields[name] = QSpinBox(
                suffix=unit, minimum=least, maximum=most, singleStep=5
            )
            number.setValue(round(getattr(look, name)))
            number.valueChanged.connect(partial(self._change, name))
            form.addRow(label, number)
        form.addRow("", self.pixels)
        for name, label in _SWITCHES.items():
            switch = self.fields[name] = having(QCheckBox(label), checked=getattr(look, name))
            switch.toggled.connect(partial(self._change, name))
            form.addRow("", switch)
        about = Label("Axes, zoom and bands are those of the plot.", "muted", wrap=True)
        side = having(boxed(column(form, about, self.problem, STRETCH)), fixedWidth=260)
        saving = [
            button(f"Save {k.upper()}…", partial(self._save, k)) for k in ("png", "svg", "pdf")
        ]
        buttons = row(STRETCH, button("Copy", self._copy), *saving, self.close_button)
        self.setLayout(column(row(side, self.preview, spacing=12), buttons, margin=12, spacing=10))

    def _change(self, name: str, value: object) -> None:
        self.record = self.record.styled({name: value})
        self.exporter.session.look(figure=self.record.project.view.figure)
        self.refresh()

    def refresh(self) -> None:
        """One drawing at a time: changes made meanwhile are drawn when it is done."""
        record, look = self.record, self.record.project.view.figure
        wide, tall = (int(size / 25.4 * look.resolution) for size in (look.width, look.height))
        self.pixels.setText(f"{wide:,} × {tall:,} pixels")
        if self.job in self.jobs.running:
            return

        def shown(outcome: QImage | InputError) -> None:
            self.problem.say("" if isinstance(outcome, QImage) else str(outcome))
            if isinstance(outcome, QImage):
                self.preview.image = outcome
                self.preview.update()
            if self.record is not record:
                self.refresh()

        filling = min(self.preview.width() / look.width, self.preview.height() / look.height)
        resolution = min(max(1.5 * 25.4 * filling * self.devicePixelRatio(), RESOLUTIONS[0]), 600)
        small = record.styled({"resolution": resolution})
        self.jobs.run(self.job, "", partial(picture, small), shown, shown, patience=0)

    def _copy(self) -> None:
        self.exporter.copy_figure()
        self.accept()

    def _save(self, name: str) -> None:
        if self.exporter.write(FORMATS[name], self.record, "fit", self):
            self.accept()
