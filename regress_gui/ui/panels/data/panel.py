"""The Data panel: which columns and rows are fitted, and the table itself."""

from __future__ import annotations

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from regress_gui.series.axes import columns_in
from regress_gui.table.rows import NO_ROWS, Ids
from regress_gui.table.table import Table
from regress_gui.ui.panels.curves.panel import CurvesPanel
from regress_gui.ui.panels.data.axes import AxisChoices
from regress_gui.ui.panels.data.commands import Commands
from regress_gui.ui.panels.data.error_hints import ErrorHints
from regress_gui.ui.panels.data.model import DataModel, Order, ranked
from regress_gui.ui.panels.data.offer import CurvesOffer
from regress_gui.ui.panels.data.tabs import DataTabs, origin
from regress_gui.ui.panels.data.uncertainties import ErrorsField
from regress_gui.ui.panels.data.view import DataView
from regress_gui.ui.session import Session
from regress_gui.ui.widgets.basic import Elided, Label, having, small_button, tip
from regress_gui.ui.widgets.fields import FormulaEdit
from regress_gui.ui.widgets.focus import finish_typing
from regress_gui.ui.widgets.layouts import STRETCH, boxed, column, row

_IN_SIGHT = 4
"""How many columns are."""


class DataPanel(QWidget):
    asked = Signal(object, bool)
    """A context menu is wanted at this place on the screen, for a column (True) or for cells."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = DataModel(session.state, session.apply)
        self.view = DataView(self.model)
        self.view.setObjectName("dataTable")
        self.view.setAccessibleName("Data")
        self.commands = Commands(session, self.view)
        self.source = Elided(tone="muted")
        self.curves, self.tabs = CurvesPanel(session), DataTabs(session)
        self._to_source = small_button(
            "Go to source", "Its values are changed there", self._go_to_source
        )
        self._to_source.hide()
        self.choices, self.offer = AxisChoices(session, self), CurvesOffer(session)
        self.error_hints = ErrorHints(session)
        self.axes = self.choices.fields
        self.where = FormulaEdit(self._check_filter, "all, or a test such as x > 0")
        self.where.setAccessibleName("Row filter")
        self.form = having(QGridLayout(), verticalSpacing=4)
        self.form.setColumnStretch(1, 1)
        self.add_field("x", self.axes["x"], "The column, or a formula, that is x.")
        self.add_field(
            "y",
            self.axes["y"],
            "The column, or a formula, that is y. Tick several for a curve each.",
        )
        self.errors = ErrorsField(session)
        self.add_field(
            "errors",
            self.errors,
            "Known errors σ give χ². Weights say only which rows count for more.",
        )
        self.add_field("rows", self.where, "Fit only the rows for which this holds.")
        self.form.addWidget(self.where.problem, self.form.rowCount(), 1)
        self.where.accepted.connect(
            lambda text, spell: session.specify("Filter Rows", spell, where=text.strip())
        )
        self._typed = (
            small_button("+ Row", "Add a row at the end", self.commands.add_row),
            small_button(
                "+ Column", "Add a column to type into", partial(self.commands.insert_column, False)
            ),
        )
        """What a derived table has no use for."""
        adders = row(
            *self._typed,
            small_button(
                "+ Formula",
                "Add a column computed from others",
                partial(self.commands.insert_column, True),
            ),
            STRETCH,
            spacing=0,
        )
        heading = row(Label("Data", bold=True), self.source, self._to_source)
        heading.setStretch(1, 1)
        self._heading = boxed(heading)
        self.setLayout(
            layout := column(
                self.curves,
                self.tabs,
                self._heading,
                self.form,
                self.offer,
                self.view,
                self.error_hints,
                adders,
                margin=(8, 6, 4, 2),
                spacing=4,
            )
        )
        layout.setStretchFactor(self.view, 1)
        self._arranged_for: object = None
        self._ordered_for: Table | None = None
        self._sorted_by, self._ranking = ("", False), NO_ROWS
        self._syncing = False
        self._connect()

    def add_field(self, label: str, field: QWidget, hint: str) -> None:
        name, place = Label(label), self.form.rowCount()
        name.setToolTip(tip(hint))
        name.setMinimumHeight(self.where.sizeHint().height())
        self.form.addWidget(name, place, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        self.form.addWidget(field, place, 1)

    def _connect(self) -> None:
        session, view = self._session, self.view
        session.switched.connect(self._switched)
        session.changed.connect(self._show)
        session.viewed.connect(self._viewed)
        session.gathered.connect(self._colour_headings)
        session.restyled.connect(self._colour_headings)
        session.selected.connect(self._selected)
        view.selectionModel().selectionChanged.connect(self._select)
        view.header.sectionDoubleClicked.connect(lambda: self.commands.change_column())
        for widget in (view, view.header, view.verticalHeader()):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(partial(self._ask, widget))

    def _ask(self, widget: QWidget, place: QPoint) -> None:
        view = self.view
        if (
            widget is view.header
            and (section := view.header.logicalIndexAt(place)) not in view.block()[1]
        ):
            view.selectColumn(section)
        elif (
            widget is view.verticalHeader()
            and (line := view.rowAt(place.y())) not in view.block()[0]
        ):
            view.selectRow(line)
        self.asked.emit(
            (view.viewport() if widget is view else widget).mapToGlobal(place),
            widget is view.header,
        )

    def _go_to_source(self) -> None:
        """From a stack, to the file of the selected point, or else of the curve in front."""
        session, listing = self._session, self._session.state.listing
        sources = list(session.project.dataset.sources)
        if listing and session.project.is_plain_stack:
            chosen = np.append(session.selection, listing.members(session.state.front))[:1]
            sources = [*session.project.origins(listing.rows(chosen)), *sources]
        session.go_to(sources[0])

    def _check_filter(self, text: str) -> None:
        if text.strip():
            self._session.names().formula(text)

    def _switched(self) -> None:
        self._arranged_for = self._ordered_for = None
        self._sorted_by, self._ranking = ("", False), NO_ROWS
        self._session.jobs.drop("sort")
        self._syncing = True
        self.view.reset()  # Also closes the editor of a cell.
        self._syncing = False
        self.view.scrollToTop()
        if not self._session.project.table.size:
            QTimer.singleShot(0, self, self._ready_to_type)

    def _ready_to_type(self) -> None:
        self.view.setCurrentIndex(self.model.index(0, 1))
        self.view.setFocus()

    def _viewed(self) -> None:
        """Rows stay where a sort put them while their values are edited, as in a spreadsheet."""
        view, table = self._session.view, self._session.project.table
        if self._sorted_by == (view.sort, view.descending):
            return
        self._sorted_by = view.sort, view.descending

        def done(ranking: Ids) -> None:
            finish_typing(self)  # While the cell is still in its place.
            self._ranking, self._ordered_for = ranking, None
            self._show()
            self._selected()

        work = (
            partial(ranked, table, view.sort, view.descending)
            if view.sort in table
            else lambda: NO_ROWS
        )
        self._session.jobs.run("sort", "Sorting", work, done)

    def _show(self) -> None:
        state = self._session.state
        table, fit, dataset = state.table, state.fit, state.project.dataset
        if state.dragged is not None:
            self.view.follow(state, state.dragged % table.size)
            return
        self.source.setText(origin(state.project, dataset))
        self.source.setToolTip(tip(self.source.text()))
        named_by_tab = len(state.project.datasets) > 1 and self.source.text() == dataset.name
        self._heading.setVisible(not named_by_tab)
        self._to_source.setVisible(bool(dataset.rule))
        for adder in self._typed:
            adder.setVisible(not dataset.rule)
        self.choices.show()
        self.where.display(fit.series.where)
        syncing, self._syncing = self._syncing, True  # A selection can bring a curve forward.
        self.model.highlight(self._session.selection)
        if self._ordered_for is table and self.model.differs_only_in_fit(state):
            self.view.follow(state)
        else:
            self.model.show(state, self._order(table), self._session.listing)
        self._syncing = syncing
        self._arrange(table)
        if (
            len(self.view.block()[0])
            and not len(self._session.selection)
            and self.commands.whole_rows()
        ):
            self._selected()

    def _order(self, table: Table) -> Order:
        before, self._ordered_for = self._ordered_for, table
        if before and before.size == table.size and before.deleted is table.deleted:
            return self.model.order
        return Order.of(table, self._ranking)

    def _arrange(self, table: Table) -> None:
        fit, view = self._session.state.fit, self._session.view
        places = {name: place for place, name in enumerate(table.names, 1)}
        ys = list(self.model.points.layers) or [fit.series.y]
        signs = {fit.series.group: "by", fit.series.x: "x"} | dict.fromkeys(ys, "y")
        errors = [text.strip("`") for text in (fit.series.sigma, fit.series.sigma_x)]
        signs = dict.fromkeys(errors, "σ") | signs
        marks = {places[n]: sign for n, sign in signs.items() if n in places and n != sign}
        self._colour_headings()
        if view.sort in places:
            marks[places[view.sort]] = marks.get(places[view.sort], "") + (
                "▾" if view.descending else "▴"
            )
        key = (
            [c.label for c in table.columns],
            marks,
            fit.series.x,
            fit.series.y,
            self.font().pointSizeF(),
        )
        if key != self._arranged_for:
            self._arranged_for, self.view.header.marks = key, marks
            read = [columns_in(table, text)[:1] for text in (fit.series.x, *ys, fit.series.group)]
            shown = {places[name] for names in (*read, errors) for name in names if name in places}
            in_sight = max(shown, default=0) <= _IN_SIGHT  # Then the user's order stays.
            self.view.arrange([] if in_sight else sorted(shown))
            self.view.header.viewport().update()

    def _colour_headings(self) -> None:
        curves, header = self.model.points.curves, self.view.header
        series, names = self._session.series if curves else NO_ROWS, self.model.table.names
        places = ((place, curves.get(name, len(series))) for place, name in enumerate(names, 1))
        colours = {place: int(series[k]) for place, k in places if k < len(series)}
        if (shown := (colours, self._session.style.series)) != (header.series, header.chosen):
            header.series, header.chosen = shown
            header.viewport().update()

    def _select(self) -> None:
        if self._syncing:
            return
        model, (places, _) = self.model, self.view.block()
        names = [] if self.commands.whole_rows() else self.commands.names()
        if len(names) == 1 and names[0] in model.points.layers:
            model.y_column = names[0]
        self._syncing = True
        self._session.select(model.points.selected(self.view.ids(places), *names))
        self._syncing = False

    def _selected(self) -> None:
        self.model.highlight(self._session.selection)
        self.view.viewport().update()
        if not self._syncing:
            self._syncing = True
            self.view.select_cells(self.model.points.cells(self._session.selection))
            self._syncing = False
