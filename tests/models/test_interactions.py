"""Interactions, reference levels and the F-test of each term, against statsmodels' formulas."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.anova import anova_lm

from regress_gui import InputError, fit

RANDOM = np.random.default_rng(3)
DATA = pd.DataFrame({name: RANDOM.uniform(1, 9, 60) for name in "uvw"})
DATA["g"], DATA["h"] = RANDOM.choice(list("abc"), 60), RANDOM.choice([2, 5], 60)
DATA["z"] = DATA.u * (1 + (DATA.g == "b")) + DATA.v + DATA.h + RANDOM.normal(0, 1, 60)


@pytest.mark.parametrize(
    ("basis", "formula"),
    [
        ("poly(u, 1), v, u*v", "u * v"),
        ("1, levels(g), u, u*levels(g)", "g * u"),
        ("1, levels(g), levels(h), levels(g)*levels(h), v", "g * C(h) + v"),
        ('1, levels(g, reference="c"), u, levels(g, reference="c")*u', "g * u"),
    ],
)
@pytest.mark.parametrize("weights", ["", "w"])
def test_each_term_has_a_type_two_test(basis, formula, weights):
    peer = smf.wls(f"z ~ {formula}", DATA, weights=DATA.w if weights else 1).fit()
    sheet = fit(DATA, x="u", y="z", basis=basis, weights=weights).analysis("term-tests")
    table = anova_lm(peer, typ=2)
    assert_allclose(sheet["f"], table["F"])
    assert_allclose(sheet["dof"], table["df"])


def test_levels_are_differences_from_the_reference():
    peer = smf.ols("z ~ C(g, Treatment('b')) + C(h, Treatment(5)) + u", DATA).fit()
    basis = '1, levels(g, reference="b"), levels(h, reference=5), u'
    assert_allclose(fit(DATA, x="u", y="z", basis=basis).coefficients, peer.params)
    with pytest.raises(InputError, match=r"level q\. They are a, b and c"):
        fit(DATA, x="u", y="z", basis='1, levels(g, reference="q")')


def test_an_interaction_alone_keeps_every_level():
    result = fit(DATA, x="u", y="z", basis="1, u*levels(g)")
    assert_allclose(result.coefficients, smf.ols("z ~ u:g", DATA).fit().params)
    assert np.isnan(result.predict({"u": [1, 1], "g": ["a", "new"]})).tolist() == [False, True]


def test_clearance_depends_on_genotype_as_r_finds(shared_data):
    basis = "poly(Age, 1), CrCl, levels(Genotype), CrCl*levels(Genotype)"
    result = fit(shared_data / "made/series/pk.xlsx", x="CrCl", y="Clearance", basis=basis)
    sheet = result.analysis("term-tests")
    assert (round(sheet["f"][3], 3), *sheet["dof"][3:]) == (4.423, 2, 113)
