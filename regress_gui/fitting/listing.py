"""The curves of a fit. Several y columns, a column's values and ranges of x all come to the same:
one table of points, and for each point its curve."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, count, product

import numpy as np

from regress_gui import limits
from regress_gui.errors import InputError, listed
from regress_gui.fitting.fit import Fit
from regress_gui.formula.calculus import substitute
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import Expression, column, renamed, settled_as, write
from regress_gui.formula.names import Names, operands_in
from regress_gui.formula.syntax import backticked
from regress_gui.series.attributes import Attribute, attributes_of
from regress_gui.series.axes import Axes
from regress_gui.series.groups import grouping, partition, test_for
from regress_gui.series.points import points_of
from regress_gui.series.responses import Response, responses
from regress_gui.series.summaries import Summaries
from regress_gui.table.column import Binding, Column
from regress_gui.table.joining import labelled
from regress_gui.table.rows import NO_ROWS, Ids, row_set
from regress_gui.table.table import Table, unique_names


@dataclass(frozen=True, eq=False)
class Listing:
    source: Table
    """The data set's."""
    asked: Fit
    table: Table
    """Of the points: the source itself, unless there are several y columns or ranges."""
    fit: Fit
    """For that table. It has one y, and a group if there are several curves."""
    axes: Axes
    keys: tuple[str, ...]
    """What each curve is known by, whatever it is called."""
    labels: tuple[str, ...]
    """What each is called in the table."""
    numbers: Ids | None = None
    """As `index`; None for one curve."""
    attributes: Sequence[Attribute] = field(default=(), repr=False)
    """Those that the fit's formulas use, each of which is a column of the points."""

    @classmethod
    def of(cls, source: Table, asked: Fit) -> Listing:
        fit = asked.spelled_out(source)
        axes, series = fit.axes(source), fit.series
        fit.require_columns(source, *fit.further_y, "group")
        found = responses(Names(source, reserved=fit.reserved), axes, series)
        if found[1:]:
            found = [one for one in found if one.key not in series.omitted] or found[:1]
        key, label = (found[0].key, found[0].name) if found else (axes.y.name, axes.y.name)
        listing = cls(source, asked, source, fit, axes, (key,), (label,))
        if series.more_y or series.ranges or (found and found[0].columns[1:]):
            listing = _stacked(listing, found)
        if series.group.strip():
            listing = _grouped(listing)
        listing = _finished(listing)
        return _settled(listing) if fit.aggregates and not source.settle else listing

    @property
    def several(self) -> bool:
        """Whether the result has a table of curves, though that may have one row."""
        return self.numbers is not None

    @property
    def y_column(self) -> str:
        """Of the table of points."""
        return self.axes.varied(self.table)

    @cached_property
    def names(self) -> tuple[str, ...]:
        if not (given := dict(self.asked.series.names)):
            return self.labels
        pairs = zip(self.keys, self.labels, strict=True)
        return tuple(unique_names(given.get(key, label) for key, label in pairs))

    @property
    def omissions(self) -> list[str]:
        """A sentence on the curves that have moved to other fits, unless this is one of those."""
        names, omitted = dict(self.asked.series.names), self.asked.series.omitted
        if not omitted or len(self.keys) == 1:
            return []
        return [f"This fit leaves out {listed([names.get(key, key) for key in omitted])}."]

    @cached_property
    def index(self) -> Ids:
        """For each point its curve, or −1."""
        return np.where(self.table.present(), 0, -1) if self.numbers is None else self.numbers

    @cached_property
    def _sorted(self) -> tuple[Ids, Ids]:
        order = self.index.argsort(kind="stable")
        return order, self.index[order].searchsorted(np.arange(len(self.keys) + 1))

    def members(self, curve: int) -> Ids:
        """Its points, used or not, in order."""
        order, starts = self._sorted
        return order[starts[curve] : starts[curve + 1]]

    @cached_property
    def unfitted(self) -> Ids:
        """The curves that have no model."""
        keys = set(self.asked.series.unfitted if self.several else ())
        return np.flatnonzero([key in keys for key in self.keys]) if keys else NO_ROWS

    @cached_property
    def skipped(self) -> Ids:
        """The points of no curve, or of one that has no model."""
        if self.numbers is None:
            return NO_ROWS
        return np.flatnonzero((self.numbers < 0) | np.isin(self.numbers, self.unfitted))

    @cached_property
    def offered(self) -> list[Attribute]:
        """Every attribute that the curves' names give. Renaming a curve can add one or change its
        value, but not take one away."""
        if not self.several:
            return []
        found: dict[str, Attribute] = {}
        for texts in dict.fromkeys((self.keys, self.labels, self.names)):
            for new in _attributes(texts):
                old = found.get(new.name)
                if old is None or np.isfinite(new.values).sum() >= np.isfinite(old.values).sum():
                    found[new.name] = new
        return list(found.values())

    def attributed(self, names: Names) -> Names:
        """The source's names and the attributes, to check a formula with as it is typed."""
        meant = {setting.name for setting in self.asked.model.settings}
        free = [
            one for one in self.offered if not (one.name in meant or names.column_named(one.name))
        ]
        if not free:
            return names
        columns = (*names.table.columns, *(Column(one.name, unit=one.unit) for one in free))
        reserved = frozenset(names.reserved) - {one.name for one in free}
        return replace(names, table=replace(names.table, columns=columns), reserved=reserved)

    @cached_property
    def group(self) -> Expression:
        """What tells the curves apart in the table of points."""
        return grouping(self.axes.names(self.table), self.fit.series.group)

    def test(self, curve: int) -> Expression:
        """A formula that holds on this curve's points."""
        return test_for(self.group, self.table, self.labels[curve])

    def index_at(self, values: Values) -> Ids:
        """The curve of each row of another table, by its group."""
        if values.table is self.table:
            return self.index[values.rows]
        labels, index = partition(self.group, values)
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([*(places.get(label, -1) for label in labels), -1])[index]

    def rows(self, points: Ids) -> Ids:
        """Of the source."""
        return points % self.source.size if self.table.layers else points

    def cells(self, points: Ids) -> dict[str, Ids]:
        """The source's rows by the name of the y column; by "" where the points are whole rows."""
        if len(set(self.table.layers)) < 2:
            return {"": row_set(self.rows(points))}
        found: dict[str, Ids] = {}
        layers = points // self.source.size
        for layer in np.unique(layers).tolist():
            name = self.table.layers[layer]
            found[name] = row_set(found.get(name, NO_ROWS), self.rows(points[layers == layer]))
        return found

    def points(self, rows: Ids, name: str | None = None) -> Ids:
        """Those in these rows of the source: of one y column, or of all."""
        if not self.table.layers:
            return rows
        layers = np.flatnonzero([name in (None, layer) for layer in self.table.layers])
        points = (layers[:, None] * self.source.size + rows).ravel()
        return points[self.table.present()[points]]  # type: ignore[no-any-return]

    def axes_of(self, point: int) -> Axes:
        """On the source, for moving this point."""
        fit = self.asked.spelled_out(self.source)
        axes, own = fit.axes(self.source), self.axes.changed(self.numbers_of(self.index[point]))
        name = axes.varied(self.source, fit.series.more_y)
        if self.table.layers:
            first, name = name, self.table.layers[point // self.source.size]
            y = y_text(axes, first, name)
            axes = fit.with_series(x=_x_text(axes), y=y).axes(self.source)
        if not fit.aggregates:
            return axes
        # The same formulas, but with the numbers that their aggregates have on this curve.
        y_formula = substitute(own.y.expression, {column(self.y_column): column(name)})
        return replace(axes, x=own.x, y=replace(axes.y, expression=y_formula))

    def numbers_of(self, curve: int) -> Callable[[Expression], Expression]:
        """What puts one curve's numbers in place of the aggregates of a formula."""

        def fill(formula: Expression) -> Expression:
            own = {
                p: settled_as(p.value.aggregate, p.value.values[curve]) for p in formula.by_curve
            }
            return substitute(formula, own) if own else formula

        return fill

    def asking(self, asked: Fit) -> Listing:
        """For a fit that differs only in its method or its questions."""
        fit = replace(self.fit, method=asked.method, questions=asked.questions, name=asked.name)
        return replace(self, asked=asked, fit=fit)


@lru_cache(maxsize=8)
def _attributes(labels: tuple[str, ...]) -> list[Attribute]:
    return attributes_of(labels)


def _x_text(axes: Axes) -> str:
    plain = axes.x.column and axes.x.column not in axes.reserved
    return axes.x.name if plain else _spelled(axes, axes.x.expression)


def y_text(axes: Axes, own: str, name: str) -> str:
    """The same formula, with another column in place of its own."""
    if axes.y.column:
        return backticked(name) if name in axes.reserved else name
    return _spelled(axes, renamed(axes.y.expression, {own: name}))


def _spelled(axes: Axes, formula: Expression) -> str:
    """A column called row or pi needs backticks where the fit uses that word as well."""
    text, shadowed = write(formula), axes.reserved.intersection(formula.inputs())
    for token in reversed(list(operands_in(text))):
        if token.kind == "name" and token.word in shadowed:
            text = text[: token.start] + backticked(token.word) + text[token.end :]
    return text


def _free_name(table: Table, fit: Fit, name: str) -> str:
    """One that is neither a column's nor a parameter's."""
    numbered = chain([name], (f"{name} {number}" for number in count(2)))
    return next(one for one in numbered if not table.find(one) and one not in fit.words)


def _stacked(listing: Listing, found: list[Response]) -> Listing:
    """With a layer of points for each y column in each range."""
    source, fit, axes = listing.source, listing.fit, listing.axes
    if not found:
        raise InputError(f"For ranges, {axes.y.name} must be a column. Add it as a computed one.")
    if fit.series.ranges and any(part.aggregate for part in axes.x.expression.walk()):
        raise InputError(f"For ranges of {axes.x.name}, add it as a computed column.")
    curves = list(product(found, fit.series.ranges or [None]))
    layers = [one for response, _ in curves for one in response.columns]
    y = layers[0] if len(found) == 1 else Column(_free_name(source, fit, "value"))
    reads = {*fit.reads(source), *axes.x.expression.inputs(), *axes.y.expression.inputs()}
    table = points_of(source, layers, y, reads)
    fit = fit.with_series(
        x=_x_text(axes), y=y_text(axes, axes.varied(source, fit.series.more_y), y.name), more_y=()
    )
    listing = replace(listing, table=table, fit=fit, axes=fit.axes(table))
    if len(curves) == 1 and not fit.series.ranges:
        return listing
    counts = [len(response.columns) * source.size for response, _ in curves]
    numbers = np.repeat(np.arange(len(curves)), counts)
    numbers[table.deleted] = -1

    def called(text: str, ends: tuple[float, float] | None) -> str:
        span = f"{min(ends):g} to {max(ends):g}" if ends else ""
        return ", ".join(filter(None, (text if found[1:] else "", span)))

    keys = tuple(unique_names(called(one.key, ends) for one, ends in curves))
    labels = tuple(unique_names(called(one.name, ends) for one, ends in curves))
    listing = replace(listing, keys=keys, labels=labels, numbers=numbers)
    return _within(listing, [ends for _, ends in curves if ends]) if fit.series.ranges else listing


def _within(listing: Listing, ranges: list[tuple[float, float]]) -> Listing:
    """A point outside its curve's range goes, but for one copy of each that no range holds."""
    table, numbers, each = listing.table, listing.index, len(listing.fit.series.ranges)
    x, ends = Values(table, slice(0, table.size)).of(listing.axes.x.expression), np.sort(ranges)
    inside = (ends[numbers, 0] <= x) & (x <= ends[numbers, 1])
    held = np.logical_or.reduce([(low <= x) & (x <= high) for low, high in ends[:each]])
    gone = np.flatnonzero(~inside & (held | (numbers % each > 0)))
    table = replace(table, deleted=row_set(table.deleted, gone))
    return replace(listing, table=table, numbers=np.where(inside, numbers, -1))


def _grouped(listing: Listing) -> Listing:
    """A value that no row within the filter has is no curve."""
    table, fit = listing.table, listing.fit
    names, values = listing.axes.names(table), Values(table, slice(0, table.size))
    among = listing.index >= 0
    if any(part.aggregate for part in listing.group.walk()):
        raise InputError("The groups cannot rest on an aggregate. Add them as a computed column.")
    if fit.series.where.strip():
        try:
            test = names.formula(fit.series.where)
            if not any(part.aggregate for part in test.walk()):  # That needs the curves first.
                among = among & (values.of(test) > 0)
        except InputError:  # It may name an attribute. If it is wrong, fitting says so.
            among = listing.index >= 0
    labels, numbers = partition(listing.group, values, among)
    keys = labels
    if listing.several:
        pairs = np.where(
            (listing.index < 0) | (numbers < 0), -1, listing.index * len(labels) + numbers
        )
        limits.check(len(listing.keys) * len(labels), limits.CURVES, "curves")
        keys, labels = (
            tuple(map(", ".join, product(own, labels))) for own in (listing.keys, listing.labels)
        )
        numbers = pairs
        listing = replace(listing, fit=fit.with_series(group=""))
    numbers[table.deleted] = -1
    return replace(listing, keys=keys, labels=labels, numbers=numbers)


def _finished(listing: Listing) -> Listing:
    """Without the omitted curves, and with a column for the group and for each attribute."""
    series, fit = listing.asked.series, listing.fit
    if fit.series != (plain := replace(fit.series, ranges=(), unfitted=(), omitted=(), names=())):
        listing = replace(listing, fit=(fit := replace(fit, series=plain)))
    if listing.numbers is None:
        return replace(listing, fit=fit.with_model(fit.model.without("shared")))
    if omitted := set(series.omitted):
        kept = np.flatnonzero([key not in omitted for key in listing.keys])
        places = np.full(len(listing.keys) + 1, -1)
        places[kept] = np.arange(len(kept))
        keys, labels = (tuple(own[k] for k in kept) for own in (listing.keys, listing.labels))
        listing = replace(listing, keys=keys, labels=labels, numbers=places[listing.numbers])
    table, added = listing.table, []
    if not fit.series.group:
        added.append(labelled(_free_name(table, fit, "group"), listing.labels, listing.index))
        fit = fit.with_series(group=added[0].name)
    meant = {setting.name for setting in fit.model.settings}
    names = Names(listing.source, reserved=fit.reserved)
    free = {word for word in fit.words - meant if not names.column_named(word)} - {"x", "y"}
    used = [one for one in listing.offered if one.name in free] if free else []
    for one in used:
        values = np.append(one.values, np.nan)[listing.index]
        added.append(Column(one.name, values, unit=one.unit))
    if added:
        own = {one.name for one in added}
        table = replace(table, columns=(*(c for c in table.columns if c.name not in own), *added))
    fit = _freed(fit, {one.name for one in used})
    return replace(listing, table=table, fit=fit, axes=fit.axes(table), attributes=used)


def _settled(listing: Listing) -> Listing:
    """With the aggregates in the fit's formulas running over each curve's own points."""
    source, table = listing.source, listing.table
    if source.whole:
        settle = Listing.of(source.whole, listing.asked).table.settle
    else:
        settle = Summaries(source, table, listing.y_column, listing.index)
        if listing.several:
            settle = replace(settle, group=listing.group, labels=listing.labels, curve=None)
    table = replace(table if table.layers else table.standing_for(source), settle=settle)
    return replace(listing, table=table, axes=listing.fit.axes(table))


def _freed(fit: Fit, words: set[str]) -> Fit:
    """With these names free to be columns, though they were none of the source's."""
    if fit.reserved.isdisjoint(words):
        return fit
    bindings = {
        place: Binding(one.text, {word: one.ids[word] for word in one.ids.keys() - words})
        for place, one in fit.bindings.items()
    }
    return replace(fit, bindings=bindings)
