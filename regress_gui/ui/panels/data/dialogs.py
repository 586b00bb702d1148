"""Small dialogs that define a column, or choose several."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from regress_gui.errors import InputError, counted
from regress_gui.formula.evaluation import Values
from regress_gui.formula.names import Names
from regress_gui.formula.syntax import quote
from regress_gui.project.edits import columns, datasets, points, reshaping
from regress_gui.project.project import Edit
from regress_gui.series.usage import name_rows
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Label
from regress_gui.ui.widgets.cells import brief
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.layouts import column

Buttons = QDialogButtonBox.StandardButton


class EditDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self._session = session
        self.problem = Label(tone="error", wrap=True)
        self.buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        session.switched.connect(self.reject)  # A file that was being read has arrived.

    def _accept(self, make: Callable[[], Edit]) -> None:
        """An edit that is refused keeps the dialog open."""
        try:
            (edit := make()).apply(self._session.project)
        except InputError as error:
            self.problem.say(str(error))
            return
        self._session.apply(edit)
        super().accept()


class ColumnDialog(EditDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        old: str | None,
        computed: bool,
        place: int | None = None,
    ) -> None:
        super().__init__(
            parent,
            session,
            "Change Column" if old else "Computed Column" if computed else "Insert Column",
        )
        self._old, self._place, self._computed = old, place, computed
        table = session.project.table
        self.name = QLineEdit(old or ("" if computed else columns.free_name(table, "new")))
        self.name.setPlaceholderText("the formula itself" if computed else "")
        self.unit = QLineEdit(table[old].unit if old else "", placeholderText="none")
        self.formula = FormulaEdit(
            self._preview, f"such as {quote(table.names[0])}^2", self.problem
        )
        self.formula.display(table[old].formula if old else "")
        self.values = Label(tone="muted", wrap=True)
        form = QFormLayout()
        if computed:
            form.addRow("&Formula", self.formula)
            form.addRow("", self.values)
            self.values.setText(f"Columns: {', '.join(map(quote, table.names[:12]))}")
        form.addRow("&Name", self.name)
        form.addRow("&Unit", self.unit)
        self.setLayout(column(form, self.problem, self.buttons, margin=12))
        self.name.selectAll()
        (self.formula if computed else self.name).setFocus()

    def _preview(self, text: str) -> None:
        table = self._session.project.table
        expression = Names(table).formula(columns.settled_formula(self._session.project, text))
        first = Values(table, slice(0, min(5, table.size))).of(expression)
        self.values.setText(f"First values: {',  '.join(map(brief, first.tolist()))}")

    def _edit(self) -> Edit:
        formula = self.formula.text()
        if self._computed:
            self._preview(formula)
        name = self.name.text().strip() or formula.replace("`", "").strip()
        return columns.define(self._old, name, formula, self.unit.text(), self._place)

    def accept(self) -> None:
        self._accept(self._edit)


class StackDialog(EditDialog):
    def __init__(self, parent: QWidget, session: Session, chosen: Sequence[str]) -> None:
        super().__init__(parent, session, "Stack Columns")
        self.names = QListWidget()
        for source in session.project.table.columns:
            if not source.formula and source.kind == "number":
                item = QListWidgetItem(source.name, self.names)
                item.setCheckState(
                    Qt.CheckState.Checked if source.name in chosen else Qt.CheckState.Unchecked
                )
        about = Label(
            "Tick the columns. In a new data set that follows this one, they go one "
            "under another into a column “value”, and “group” says which each row came from.",
            wrap=True,
        )
        self.setLayout(column(about, self.names, self.problem, self.buttons, margin=12))

    def accept(self) -> None:
        items = map(self.names.item, range(self.names.count()))
        names = [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
        if len(names) < 2:
            self.problem.say("Tick at least two columns.")
            return
        self._session.apply_slowly(reshaping.stack_columns(names))
        super().accept()


class RenameDialog(EditDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Rename Data Set")
        self.name = QLineEdit(session.project.dataset.name)
        self.name.selectAll()
        about = "A name for this data set. Its file keeps its own."
        self.setLayout(column(about, self.name, self.problem, self.buttons, margin=12))

    def accept(self) -> None:
        self._accept(lambda: datasets.rename(self.name.text()))


class ReasonDialog(EditDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Exclude with a Reason")
        self._points, self._listing = session.selection, session.listing
        table = session.project.table
        cells = self._listing.cells(self._points) if self._listing else {"": self._points}
        name, rows = next(iter(cells.items()))
        what = counted(len(self._points), "point") if name else name_rows(table, rows)
        self.reason = QLineEdit((table[name] if name else table).reasons.get(int(rows[0]), ""))
        self.reason.setPlaceholderText("such as: air bubble in the cuvette")
        self.setLayout(column(f"Why leave out {what}?", self.reason, self.buttons, margin=12))

    def accept(self) -> None:
        reason = self.reason.text().strip()
        self._session.apply(points.exclude(self._listing, self._points, reason))
        super().accept()
