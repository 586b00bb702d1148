"""A formula follows its columns, and nothing else."""

from dataclasses import replace

from regress_gui.formula.binding import Grammar, bound
from regress_gui.table.column import Binding, Column
from regress_gui.table.table import Table


def after_renaming(text, old, new, grammar):
    column = Column(old)
    before = bound(text, Binding(), Table((column,), 0), grammar)
    table = Table((replace(column, name=new),), 0)
    return bound(text, before, table, grammar, before.reserved).text


def test_renaming_touches_only_the_column():
    text = 'fourier(period, 2, period=3), period^2, `period`, b == "period", periods'
    expected = 'fourier(`T 1`, 2, period=3), `T 1`^2, `T 1`, b == "period", periods'
    assert after_renaming(text, "period", "T 1", Grammar()) == expected
    assert after_renaming("x + `x`", "x", "u", Grammar(own=("x", "y"))) == "x + u"


def test_a_column_that_takes_a_name_with_another_meaning_gets_backticks():
    assert after_renaming("c*z + pi", "z", "c", Grammar(parameters=True)) == "c*`c` + pi"
    assert after_renaming("z*pi", "z", "pi", Grammar()) == "`pi`*pi"
    assert after_renaming("w", "w", "fit", Grammar(("fit",), lone_column=True)) == "`fit`"
