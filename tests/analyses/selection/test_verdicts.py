"""Which model, and one curve or several: against R and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from regress_gui import compare, fit


@pytest.mark.parametrize("bounds", [None, "V_treated > 0"])
def test_the_group_test_sets_one_curve_against_the_fit_at_hand(shared_data, bounds):
    path, model = shared_data / "real" / "puromycin.csv", {"equation": "V*x/(K+x)"}
    result = fit(path, group="state", separate="V", bounds=bounds, **model)
    sheet = result.analysis("group-test")
    assert_allclose(sheet["Q of one curve"], fit(path, **model).q)
    assert "The curves differ" in sheet.notes[0]
    assert_allclose(sheet["p"], 1.594e-6, rtol=1e-3)


@pytest.mark.filterwarnings("ignore:The Identity link")
def test_groups_of_counts_are_compared_by_their_deviance():
    x, group = np.tile(np.arange(1.0, 9), 2), np.repeat([0, 1], 8)
    y = np.random.default_rng(0).poisson(5 + x * (2 + 3 * group))
    family = sm.families.Poisson(sm.families.links.Identity())
    one, each = (
        sm.GLM(y, np.column_stack(columns), family).fit(tol=1e-13)
        for columns in ((x**0, x), (x**0, x, group, group * x))
    )
    sheet = fit({"x": x, "y": y, "g": group}, sigma="sqrt(fit)", group="g").analysis("group-test")
    assert_allclose(sheet["f"], (one.deviance - each.deviance) / 2 / (each.pearson_chi2 / 12), 1e-5)


def test_aicc_counts_the_scatter_unless_it_is_known(table_a):
    peer = sm.OLS(table_a["y"], sm.add_constant(table_a["x"])).fit()
    hurvich_tsai = 5 * np.log(2 * np.pi * peer.ssr / 5) + 5 * (1 + 2 / 5) / (1 - 4 / 5)
    assert_allclose(fit(table_a).analysis("statistics")["aicc"], hurvich_tsai)
    known = -2 * stats.norm.logpdf(peer.resid, 0, 0.2).sum() + 2 * 2 * 5 / (5 - 3)
    assert_allclose(fit(table_a, sigma=0.2).analysis("statistics")["aicc"], known)


def test_a_held_bottom_is_tested_against_a_free_one(shared_data):
    path, axes = shared_data / "real" / "ryegrass.csv", {"x": "conc", "y": "rootl"}
    free = fit(path, basis="logistic4(x)", **axes)
    for held in ({"basis": "logistic4(x)", "hold": "final = 0"}, {"equation": "d/(1 + (x/e)^b)"}):
        assert_allclose(compare(a=fit(path, **axes, **held), b=free)["p"][1], 0.046, atol=5e-4)


def test_only_nested_nonlinear_fits_get_an_f_test():
    x = np.linspace(0.5, 10, 14)
    data = {"x": x, "y": 8 * x**1.3 / (3 + x**1.3) + np.random.default_rng(0).normal(0, 0.1, 14)}
    small, large = fit(data, equation="V*x/(K + x)"), fit(data, equation="V*x^h/(K^h + x^h)")
    sheet = compare(small=small, large=large, other=fit(data, equation="c + a*exp(-k*x)"))
    assert_allclose(sheet["f"], [np.nan, (small.q - large.q) / large.rmse**2, np.nan])
    line, power = fit(data), fit(data, equation="a + b*x^p")
    assert compare(line=line, power=power)["note"][1].endswith("F against line")
