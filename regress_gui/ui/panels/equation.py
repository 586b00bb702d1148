"""The equation over the plot, set in type."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, QPointF, QSize
from PySide6.QtGui import QFont, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from regress_gui.export.printed import printed_equation
from regress_gui.fitting.result import Result
from regress_gui.formula.typeset import Bracketed, Exponent, Fraction, Row, Word, on_one_line
from regress_gui.ui.widgets.basic import tip
from regress_gui.ui.widgets.faults import surviving
from regress_gui.ui.widgets.pacing import Paced

_WAYS = ((True, 1.15, 1), (True, 1.0, 1), (False, 1.0, 1), (False, 1.0, 2), (False, 0.85, 3))
"""Whether fractions are stacked, the size and the lines. The first that fits is taken."""
_MOST_TERMS = 30
_SCRIPT = 0.78


class _Mark(NamedTuple):
    """Text on a baseline, or with none a fraction's bar."""

    x: float
    y: float
    text: str
    size: float
    """In points; of a bar, its length."""
    italic: bool = False


class _Box(NamedTuple):
    width: float
    marks: tuple[_Mark, ...]

    def at(self, x: float, y: float) -> list[_Mark]:
        return [_Mark(one.x + x, one.y + y, *one[2:]) for one in self.marks]


@lru_cache(64)
def _font(family: str, size: float, italic: bool = False) -> tuple[QFont, QFontMetricsF]:
    font = QFont(family, italic=italic)
    font.setPointSizeF(size)
    return font, QFontMetricsF(font)


@lru_cache(512)
def _box(row: Row, family: str, size: float) -> _Box:
    """Laid out from the origin, on the baseline."""
    x, line = 0.0, _font(family, size)[1].height()
    marks: list[_Mark] = []
    for part in _joined(row):
        if isinstance(part, Word):
            marks.append(_Mark(x, 0, part.text, size, part.italic))
            x += _font(family, size, part.italic)[1].horizontalAdvance(part.text) + part.italic
        elif isinstance(part, Exponent):
            power = _box(part.row, family, max(size * _SCRIPT, 6))
            marks += power.at(x + 0.5, -0.33 * line)
            x += power.width + 1
        elif isinstance(part, Fraction):
            above, below = (_box(one, family, size) for one in (part.above, part.below))
            width, axis = max(above.width, below.width) + 4, -0.26 * line
            marks += above.at(x + 1 + (width - above.width) / 2, axis - 0.27 * line)
            marks += below.at(x + 1 + (width - below.width) / 2, axis + 0.98 * line)
            marks.append(_Mark(x + 1, axis, "", width))
            x += width + 2
        else:
            inner, tall = _box(part.row, family, size), 1.9 * size
            end = _font(family, tall)[1].horizontalAdvance(part.ends[0])
            marks += inner.at(x + end, 0)
            for sign in part.ends:
                marks.append(_Mark(x, 0.24 * line, sign, tall))
                x += end + inner.width
            x -= inner.width
    return _Box(x, tuple(marks))


def _joined(row: Row) -> Row:
    """As few words as can be, since each is painted by itself. Only tall brackets stay apart."""
    found: list[Word | Exponent | Fraction | Bracketed] = []
    for part in row:
        parts: Row = (part,)
        if isinstance(part, Bracketed) and not _is_tall(part.row):
            parts = (Word(part.ends[0]), *_joined(part.row), Word(part.ends[1]))
        for one in parts:
            last = found[-1] if found else None
            if isinstance(one, Word) and isinstance(last, Word) and one.italic == last.italic:
                found[-1] = Word(last.text + one.text, one.italic)
            elif one != Word(""):
                found.append(one)
    return tuple(found)


def _pieces(row: Row) -> list[Row]:
    """Each ends where a line may: before a sign with space around it, or after a slash."""
    found: list[Row] = [()]
    for part in row:
        if isinstance(part, Bracketed) and not _is_tall(part.row):
            first, *rest = _pieces((Word(part.ends[0]), *part.row, Word(part.ends[1])))
            found[-1:] = [(*found[-1], *first), *rest]
            continue
        text = part.text if isinstance(part, Word) else ""
        found += [()] if text.strip() in ("+", "−") and text[0] == " " else []
        found[-1] += (part,)
        found += [()] if text == "/" else []
    return [piece for piece in found if piece]


def _is_tall(row: Row) -> bool:
    return any(
        isinstance(part, Fraction) or (isinstance(part, Bracketed) and _is_tall(part.row))
        for part in row
    )


@surviving
class EquationView(QWidget):
    """Its height never changes, so that the plot holds still."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Equation")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._result: Result | None = None
        self._lead, self._steady, self._way = "", False, 0
        self._repaint_soon = Paced(self, self.update, 130)

    def display(self, result: Result | None, lead: str, steady: bool) -> None:
        """`lead` comes first, as it is. If `steady`, as in a drag, the type never grows."""
        self._result, self._lead, self._steady = result, lead, steady
        if steady:
            self._repaint_soon()
        else:
            self.setAccessibleDescription(self.text())
            self.update()

    def _rows(self, stacked: bool) -> list[Row]:
        terms = printed_equation(self._result, stacked, most=_MOST_TERMS) if self._result else []
        return [(Word(self._lead),), *terms]

    def text(self) -> str:
        return "".join(map(on_one_line, self._rows(False)))

    def sizeHint(self) -> QSize:
        return QSize(50, round(2.85 * self.fontMetrics().height()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tip(self.text()[:2000]), self)
            return True
        return super().event(event)

    def _lines(self, rows: Sequence[Row], size: float) -> list[_Box]:
        """Broken between terms, and within one that is too long for a line."""
        lines, family = [_Box(0, ())], self.font().family()
        pieces = (
            piece
            for row in rows
            for piece in (_pieces(row) if _box(row, family, size).width > self.width() else [row])
        )
        for box in (_box(piece, family, size) for piece in pieces):
            if lines[-1].width + box.width > self.width() and lines[-1].width:
                lines.append(_Box(0, ()))
            last = lines[-1]
            lines[-1] = _Box(last.width + box.width, (*last.marks, *box.at(last.width, 0)))
        return lines

    def paintEvent(self, event: QPaintEvent) -> None:
        family, rows = self.font().family(), lru_cache(self._rows)
        for way in range(self._way if self._steady else 0, len(_WAYS)):
            stacked, size, most = _WAYS[way]
            size *= self.font().pointSizeF()
            lines = self._lines(rows(stacked), size)
            if len(lines) <= most and max(line.width for line in lines) <= self.width():
                break
        self._way, metrics = way, _font(family, size)[1]
        shown = lines[:most]
        pitch = min(1.25 * metrics.height(), self.height() / len(shown))
        top = (self.height() - pitch * (len(shown) - 1)) / 2 + 0.22 * metrics.height()
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().windowText(), 1))
            for place, line in enumerate(shown):
                marks = line.at(0, top + place * pitch)
                if line.width > self.width() or (place == most - 1 and lines[most:]):
                    # A number that is cut would misread, so whole words go.
                    room = self.width() - metrics.horizontalAdvance(" …")
                    marks = [one for one in marks if one.x + _length(one, family) <= room]
                    end = max((one.x + _length(one, family) for one in marks), default=0)
                    marks.append(_Mark(end, top + place * pitch, " …", size))
                for x, y, text, points, italic in marks:
                    if text:
                        painter.setFont(_font(family, points, italic)[0])
                        painter.drawText(QPointF(x, y), text)
                    else:
                        painter.drawLine(QLineF(x, y, x + points, y))


def _length(mark: _Mark, family: str) -> float:
    if not mark.text:
        return mark.size
    return _font(family, mark.size, mark.italic)[1].horizontalAdvance(mark.text)
