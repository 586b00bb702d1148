"""A fit gives finite coefficients, or an error that says why it cannot."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

from regress_gui import InputError, fit
from regress_gui.cli import main
from regress_gui.fitting.solving import METHODS

ROOT = {"x": np.array([1.0, 0, 2, 3, 4, 5]), "y": np.array([1.1, 0.1, 1.4, 1.8, 2.0, 2.2])}


@pytest.mark.parametrize(
    "model", [{"basis": "1, sqrt(x)"}, {"basis": "1, cbrt(x)"}, {"equation": "a*x^b"}]
)
def test_an_error_in_x_where_the_curve_is_vertical_names_the_row(model):
    with pytest.raises(InputError, match=r"slope is infinite.* row 2 \(at x = 0\)") as caught:
        fit(ROOT, sigma="0.1", sigma_x="0.1", **model)
    assert caught.value.rows.tolist() == [1]


def test_the_command_line_fails_for_it(tmp_path, capsys):
    (path := tmp_path / "root.csv").write_text("x,y\n0,0.1\n1,1.1\n2,1.4\n3,1.8\n")
    assert main(["fit", str(path), "--basis", "1, sqrt(x)", "--sigma", "1", "--sigma-x", "1"])
    assert "row 1" in capsys.readouterr().err


def test_a_vertical_curve_is_no_obstacle_where_x_is_exact():
    x, y = ROOT.values()

    def misses(unknowns):
        (a, b), shifts = unknowns[:2], unknowns[2:]
        return np.append((a + b * np.sqrt(x * (1 + 0.05 * shifts)) - y) / 0.1, shifts)

    peer = least_squares(misses, np.zeros(8), xtol=1e-14, ftol=1e-14, gtol=1e-14)
    result = fit(ROOT, basis="1, sqrt(x)", sigma="0.1", sigma_x="5%")
    errors = np.sqrt(np.diag(np.linalg.inv(peer.jac.T @ peer.jac)))
    assert_allclose(result.coefficients, peer.x[:2], rtol=1e-6)
    assert_allclose(result.standard_errors, errors[:2], rtol=1e-5)
    assert_allclose(result.q, 2 * peer.cost)


def test_errors_in_x_need_something_to_fit():
    with pytest.raises(InputError, match="No parameter is free"):
        fit(ROOT, sigma="0.1", sigma_x="0.1", hold="b0 = 0, b1 = 1")


@pytest.mark.parametrize("method", ["ridge", "lasso"])
@pytest.mark.parametrize("penalty", ["cv", "0.001"])
def test_a_penalized_coefficient_that_overflows_is_named(method, penalty):
    data = {"x": ROOT["x"] * 1e-200, "y": ROOT["y"] * 1e140}
    with pytest.raises(InputError, match=r"no finite value for .*x"):
        fit(data, method=method, penalty=penalty)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_returns_coefficients_that_are_not_numbers(method):
    y, fitted = np.array([1, 0, 0, 1, 0, 1]) if method == "logistic" else ROOT["y"], 0
    for (x_unit, y_unit), basis, errors in product(
        [(1, 1), (1e-300, 1), (1e300, 1), (1e-200, 1e140), (1e150, 1e-120), (1, 0), (0, 1)],
        ["1, x", "1, sqrt(x)", "x^2"],
        [{}, {"sigma": "1e-200"}, {"sigma": "sqrt(fit)"}, {"sigma": "1", "sigma_x": "1"}],
    ):
        data = {"x": ROOT["x"] * x_unit, "y": y * y_unit}
        try:
            result = fit(data, basis=basis, method=method, **errors)
        except InputError:
            continue
        assert np.isfinite([*result.coefficients, result.residual_norm]).all()
        fitted += 1
    assert fitted >= 3
