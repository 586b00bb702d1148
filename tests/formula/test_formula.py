import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from regress_gui.errors import FormulaError
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import apply, column, write
from regress_gui.formula.names import Names
from regress_gui.readers.arrays import table_from

TABLE = table_from(
    {
        "t": [2, 3],
        "x": [10, 20],
        "lambda": [5, 7],
        "µ": [1, 2],
        "flow rate": [4, np.nan],
        "a`b": [8, 9],
        "batch": ["A", "B"],
    }
)
NAMES = Names(TABLE, apply("x", column("t")))


def values(text):
    return Values(TABLE, slice(0, 2)).of(NAMES.formula(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*x^2", [9, 19]),
        ("-x^2", [-4, -9]),
        ("2^-x*8", [2, 1]),
        ("2^3^2", [512, 512]),
        ("x**2", [4, 9]),
        ("2x² + x⁻¹", [8.5, 18 + 1 / 3]),
        ("2(x + 1)(x − 1)", [6, 16]),
        ("2e1x", [40, 60]),
        ("7 % x", [1, 1]),
        ("`x` + lambda + µ + `a``b`", [24, 38]),
        ("sin(30deg) + LN(1) + log10(100)", [2.5, 2.5]),
        ("1 < x < 3", [1, 0]),
        ("not x = 2 and t >= 3 or 0", [0, 1]),
        ('where(batch == "B", 1, 2) + (batch != "B")', [3, 1]),
        ("`flow rate` > 1", [1, np.nan]),
        ("`flow rate`^0", [1, np.nan]),
        ("9**9**9", [math.inf, math.inf]),
        ("round(x + 0.5)", [3, 4]),
        ("row", [1, 2]),
    ],
)
def test_formulas_have_their_mathematical_values(text, expected):
    assert_allclose(values(text), expected)


@pytest.mark.parametrize(
    ("text", "sentence", "place"),
    [
        ("1 + log(x)", "ln or log10", "log"),
        ("1,5*x", "Is 1,5 one number", "1,5"),
        ("(1,5*x)", "Is 1,5 one number", "1,5"),
        ("lamda + 1", "Did you mean lambda", "lamda"),
        ("sinn(x)", "Did you mean sin", "sinn"),
        ("sin(x, t)", "takes 1 argument, not 2", "sin(x, t)"),
        ("flow rate", "`flow rate`", "flow rate"),
        ("1/2x", "two ways", "x"),
        ("(x + 1", "“\\)” is missing", "1"),
        ("x +", "stops too soon", "+"),
        ("x.real", "does not belong", "."),
        ("__import__('os')", "no function __import__", "__import__"),
        ("batch + 1", "holds text", "batch"),
        ("(" * 500 + "x" + ")" * 500, "steps deep", "("),
        ("x" + "+x" * 500, "steps deep", "x"),
        ("x" * 60_000, "characters at most", ""),
    ],
)
def test_an_error_points_at_its_place(text, sentence, place):
    with pytest.raises(FormulaError, match=sentence) as caught:
        NAMES.formula(text)
    assert text[caught.value.start : caught.value.end] == place


PIECES = [
    *'xt2+-*/^%()(),<²[]`" ',
    ".5",
    "1e3",
    "==",
    "and",
    "not",
    "or",
    "sin(",
    "where(",
    "pi",
    "batch",
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
def test_any_text_is_a_clear_error_or_a_formula_that_can_be_written_back(text):
    try:
        expression = NAMES.formula(text)
    except FormulaError as error:
        message = str(error)
    else:
        message = "read."
        assert_array_equal(values(write(expression, "x")), values(text))
    assert message[-1] in ".?"
