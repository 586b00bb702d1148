"""Which of equal minima is reported, and what is said of those that fit about as well."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regress_gui import fit
from regress_gui.fitting.nonlinear.rivals import rivals

X = np.linspace(0.1, 10, 60)
NOISE = np.random.default_rng(1).normal(0, 0.005, len(X))
ORAL = "Dose*ke*ka/(Cl*(ka-ke))*(exp(-ke*x)-exp(-ka*x))"
WEIBULL = "c+(d-c)*exp(-(x/e)^b)"


def values(result, names):
    return [result.coefficients[result.terms.index(name)] for name in names.split()]


def test_every_subject_has_its_rates_in_one_order(shared_data):
    path = shared_data / "real" / "theoph.csv"
    sheet = fit(path, x="Time", y="conc", equation=ORAL, group="Subject").analysis("groups")
    assert len(sheet["ka"]) == 12
    assert (sheet["ka"] > sheet["ke"]).all()


@pytest.mark.parametrize("seed", range(4))
def test_the_exchanged_rates_are_named_with_the_volume_that_goes_with_them(seed):
    data = {"x": X, "y": 2 / (0.5 * 1.7) * (np.exp(-0.3 * X) - np.exp(-2 * X)) + NOISE}
    equation = "ka/(V*(ka - ke))*(exp(-ke*x) - exp(-x*ka))"
    result = fit(data, equation=equation, seed=seed)
    ka, volume, ke = result.coefficients
    assert_allclose([ka, volume, ke], [2, 0.5, 0.3], rtol=0.01)
    (rival,) = rivals(result)
    assert f"V = {volume * ke / ka:.4g}" in rival.text
    other = fit(data, equation=equation, **rival.remedy.options)
    assert_allclose(other.coefficients, [ke, volume * ke / ka, ka], rtol=1e-6)
    assert not other.notes
    assert_allclose(fit(data, equation=equation, start="ka=0.2").coefficients[0], ke, rtol=1e-6)


@pytest.mark.parametrize(
    ("equation", "y", "expected"),
    [
        ("a*(exp(-x/t1) - exp(-x/t2))", np.exp(-X / 3) - np.exp(-X), [1, 3, 1]),
        ("a*(x - p)*(x - q)*(x - r)", (X - 7) * (X - 2) * (X - 4), [1, 2, 4, 7]),
        ("a*exp(-x/s) + b*exp(-x/t)", np.exp(-X / 4) + 2 * np.exp(-X), [2, 1, 1, 4]),
        (
            "a*exp(-((x - m)/w)^2) + b*exp(-((x - n)/w)^2)",
            np.exp(-((X - 7) ** 2)) + 2 * np.exp(-((X - 3) ** 2)),
            [2, 3, 1, 1, 7],
        ),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_like_parts_come_in_one_order_and_a_mere_relabelling_is_not_named(
    equation, y, expected, seed
):
    result = fit({"x": X, "y": y + NOISE}, equation=equation, seed=seed)
    assert_allclose(result.coefficients, expected, rtol=0.05)
    assert rivals(result) == []


@pytest.mark.parametrize("seed", range(3))
def test_the_other_sign_of_an_exponent_is_one_click_away(shared_data, seed):
    path, options = shared_data / "real" / "ryegrass.csv", {"x": "conc", "y": "rootl", "seed": seed}
    (rival,) = rivals(fit(path, equation=WEIBULL, **options))
    assert "other sign of b fits about as well" in rival.text
    other = fit(path, equation=WEIBULL, **options, **rival.remedy.options)
    assert_allclose(values(other, "c d e b"), [0.6605, 7.806, 3.600, 2.393], rtol=1e-3)  # drc
    assert not other.notes
    assert "b = -1.968" in rivals(other)[0].text
    assert_allclose(fit(path, equation=WEIBULL, start="b = 2", **options).q, other.q)


def test_a_five_parameter_logistic_offers_its_other_sign(shared_data):
    path = shared_data / "real" / "ryegrass.csv"
    options = {"x": "conc", "y": "rootl", "equation": "c+(d-c)/(1+(x/e)^b)^f"}
    result = fit(path, **options)
    (rival,) = rivals(result)
    other = fit(path, **options, **rival.remedy.options)
    assert values(other, "b")[0] < 0 < values(result, "b")[0]
    assert other.q < 1.01 * result.q


@pytest.mark.parametrize("basis", ["logistic4(x)", "1, sigmoid(x)", "poly(x, 2)"])
def test_a_named_model_keeps_its_signs_and_has_no_rival(basis):
    result = fit({"x": X, "y": 1 + 3 / (1 + (X / 4) ** 5) + NOISE}, basis=basis)
    assert result.terms[-1] not in ("hill", "width") or result.coefficients[-1] > 0
    assert rivals(result) == []


@pytest.mark.parametrize("centre", [0.001, 2.0, -40.0])
def test_a_position_inside_a_sine_is_given_among_the_data(centre):
    x = centre + (X - 4) / 20
    data = {"x": x, "y": 1 / (1 + (np.sin(x - centre) / 0.05) ** 2) + NOISE}
    for seed in range(3):
        result = fit(data, equation="a/(1 + (sin(x - x0)/w)^2)", seed=seed)
        assert_allclose(result.coefficients, [1, centre, 0.05], atol=0.005)
