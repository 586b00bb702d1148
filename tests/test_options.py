"""Every way in which a script may give an option, and what is refused."""

import subprocess
import sys
from datetime import date
from fractions import Fraction
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest

from regress_gui import InputError
from regress_gui.export.looks import CodeLook, restyled
from regress_gui.options import fit_of, options_of
from regress_gui.project.project import Project
from regress_gui.project.view import View


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        ("x", 2, "2"),
        ("x", np.int64(2), "2"),
        ("y", np.str_("v"), "v"),
        ("sigma", np.float32(0.5), "0.5"),
        ("sigma", Fraction(1, 4), "0.25"),
        ("basis", ["1", "x"], "1, x"),
        ("through", (0, 1.5), "0, 1.5"),
        ("level", ".9", 0.9),
        ("seed", np.uint8(3), 3),
        ("seed", "+3", 3),
        ("x_range", "-.5, 2", (-0.5, 2)),
        ("x_range", np.array([0, np.inf]), (0, np.inf)),
        ("omit", "x^2", ("x^2",)),
        ("omit", [1, "x"], ("1", "x")),
        ("at", np.array([1.5, 2, 3]), "1.5; 2.0; 3.0"),
        ("at", pd.Series([1, 2], index=[7, 8]), "1; 2"),
        ("at", range(3), "0; 1; 2"),
        ("at", (k for k in (1, 2)), "1; 2"),
        ("at", [date(2024, 3, 1)], "2024-03-01"),
        ("at", pd.to_datetime(["2024-03-01 06:00"]), "2024-03-01 06:00:00"),
        ("at", np.array(["2024-03-01"], "M8[ns]"), "2024-03-01T00:00:00.000000000"),
        ("start", MappingProxyType({"a": np.float64(2), "b": "1/4"}), "a = 2, b = 0.25"),
        ("hold", {1: 0}, "`1` = 0"),
        ("bounds", {"a": (0, None), "b": [-np.inf, 2], "c": (None, None)}, "a >= 0, b <= 2"),
        ("bounds", {"a": np.array([1, 2])}, "a >= 1, a <= 2"),
        ("separate", {"a"}, "a"),
    ],
)
def test_an_option_may_be_given_in_pythons_own_types(name, given, kept):
    assert options_of(fit_of(**{name: given}))[name] == kept


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("sigma", np.ones(5)),
        ("x", object()),
        ("y", len),
        ("level", "high"),
        ("level", [0.9]),
        ("seed", np.inf),
        ("x_range", 3),
        ("x_range", (0, None)),
        ("omit", [["x"]]),
        ("at", np.ones(10_001)),
        ("at", [1, None]),
        ("bounds", {"a": (0, 1, 2)}),
        ("start", {"a": None}),
    ],
)
def test_a_value_of_the_wrong_shape_is_refused_by_the_options_name(name, given):
    with pytest.raises(InputError, match=f"^{name} cannot be "):
        fit_of(**{name: given})


def test_looks_take_numpys_scalars_and_refuse_other_types():
    given = {"width": np.int64(90), "legend": np.False_, "c_type": "float", "title": None}
    code, project = restyled(CodeLook(), Project.empty(), given)
    style = project.style(View())
    assert (style.width, style.legend, code.c_type) == (90, False, "float")
    for name, value in {"legend": "no", "title": 3, "height": [1], "returns": "both"}.items():
        with pytest.raises(InputError, match=f"^{name} cannot be "):
            restyled(CodeLook(), Project.empty(), {name: value})


def test_neither_a_plain_fit_nor_the_window_imports_the_validator(a_csv):
    script = """
import sys
import regress_gui.ui.shell.application
from regress_gui.cli import main
options = ["--level", "0.9", "--show", "anova", "--x-range", "0,9"]
sys.exit(main(["fit", sys.argv[1], *options]) or "msgspec" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, a_csv], check=True, capture_output=True)
