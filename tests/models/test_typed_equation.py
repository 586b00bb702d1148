import re

import numpy as np
import pytest

from regress_gui import InputError, fit
from regress_gui.formula.linearity import parameters_in
from regress_gui.models.typed_equation import right_side

T = np.linspace(1, 5, 12)
DATA = {"t": T, "v": 2 + T**2, "m": np.sin(T), "a": np.cos(T), "u": T**0.5, "S": T**3}


@pytest.mark.parametrize(
    ("typed", "rewritten"),
    [
        ("p*x^2+bx", "p*x^2+b*x"),
        ("y = mx + b", "y = m*x + b"),
        ("px^2 + b1x + c", "p*x^2 + b1*x + c"),
        ("A*exp(-kt)", "A*exp(-k*t)"),
        ("A*exp(-E/kt)", "A*exp(-E/(k*t))"),
        ("A*sin(omegat + p)", "A*sin(omega*t + p)"),
        ("Vx/(K + x)", "V*x/(K + x)"),
        ("p*x/(1 + bx)", "p*x/(1 + b*x)"),
        ("p*x + bS", "p*x + b*S"),
        ("p*lnx + c", "p*ln(x) + c"),
    ],
)
def test_a_product_typed_as_one_name_is_asked_about(typed, rewritten):
    with pytest.raises(InputError, match=re.escape(f"Then write {rewritten}.")):
        fit(DATA, x="t", y="v", equation=typed)


@pytest.mark.parametrize(
    "equation",
    [
        "Vmax*x/(Km + x) + const",
        "Bmax*exp(-(x - x0)/tau) + max + xmax",
        "h*exp(-(x - cx)^2/(2*sx^2)) + mu",
        "V*S/(KS + S)",
        "bx*x + bS*S + offset",
        "A*exp(-Ea/x) + b_x",
        "A*x^n/(Km^n + x^n)",
        "A/(1 + (x/Tm)^n) + Rmax",
    ],
)
def test_honest_names_are_parameters(equation):
    names = fit(DATA, x="t", y="v").problem.names
    assert {node.value for node in parameters_in(right_side(equation, names))} == set(
        re.findall(r"[A-Za-z]\w*", equation)
    ) - {"x", "S", "exp"}


@pytest.mark.parametrize("setting", [{"start": "bx = 1"}, {"bounds": "0 < bx"}])
def test_a_name_that_was_given_a_value_or_a_bound_is_a_parameter(setting):
    assert fit(DATA, x="t", y="v", equation="p*x^2 + bx", **setting).terms == ["p", "bx"]
