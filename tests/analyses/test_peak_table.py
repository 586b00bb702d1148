import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from regress_gui import InputError, fit

X = np.linspace(0, 10, 120)
BASIS = "1, gaussian(x), gaussian(x)"


def by_share(x, base, area, share, centre1, centre2, width1, width2):
    def bell(centre, width):
        sigma = width / np.sqrt(8 * np.log(2))
        return np.exp(-0.5 * ((x - centre) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))

    return base + area * (share * bell(centre1, width1) + (1 - share) * bell(centre2, width2))


def trace(share, seed):
    truth = [1, 20, share, 3, 6, 1.2, 1.8]
    y = by_share(X, *truth) + np.random.default_rng(seed).normal(0, 0.1, len(X))
    values, covariance = curve_fit(by_share, X, y, truth)
    return y, values, np.sqrt(np.diag(covariance))


def test_peaks_agree_with_a_fit_whose_parameters_are_their_widths_and_shares():
    y, values, errors = trace(0.3, 1)
    sheet = fit({"x": X, "y": y}, basis=BASIS).analysis("peaks")
    assert sheet["peak"] == [1, 2]
    for name, places in (("centre", [3, 4]), ("width", [5, 6])):
        assert_allclose(sheet[name], values[places], 1e-6)
        assert_allclose(sheet[f"{name} error"], errors[places], 1e-3)
    assert_allclose(sheet["share"], [values[2], 1 - values[2]], 1e-6)
    assert_allclose(sheet["share error"], errors[2], 1e-3)
    assert_allclose(sheet["area"], values[1] * sheet["share"], 1e-6)
    for name in ("centre", "height", "width", "area", "share"):
        reach = (sheet[f"{name} high"] - sheet[f"{name} low"]) / 2
        assert_allclose(reach, 1.981 * sheet[f"{name} error"], 0.01)


@pytest.mark.parametrize("options", [{}, {"shared": "centre1"}, {"separate": "height2"}])
def test_each_curve_lists_its_own_peaks(options):
    data = {
        "x": [*X, *X],
        "y": [*trace(0.3, 1)[0], *trace(0.3, 2)[0]],
        "run": np.repeat([1, 2], 120),
    }
    sheet = fit(data, basis=BASIS, group="run", **options).analysis("peaks")
    assert (sheet["group"], sheet["peak"]) == ([*"1122"], [1, 2, 1, 2])
    assert_allclose(sheet["share"], np.where(np.less(sheet["centre"], 4.5), 0.3, 0.7), atol=0.01)


def test_a_lone_peak_has_all_the_area_and_a_line_has_no_peaks():
    data = {"x": X, "y": trace(1, 3)[0]}
    sheet = fit(data, basis="1, gaussian(x)").analysis("peaks")
    assert [sheet[key][0] for key in ("share", "share error", "share low")] == [1, 0, 1]
    with pytest.raises(InputError, match="no peaks"):
        fit(data).analysis("peaks")
