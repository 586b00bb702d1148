"""A frame of a drag on a large table appends one row to a held factor."""

import numpy as np
import statsmodels.api as sm
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF


def test_a_frame_has_the_numbers_of_a_fresh_weighted_fit(start, table_file):
    random = np.random.default_rng(0)
    x, w = np.linspace(0, 1, 3000), random.uniform(1, 5, 3000)
    y = x + random.normal(0, 0.1, 3000)
    y[1500] = 3
    user = start(table_file(x=x, y=y, w=w), x="x", y="y", weights="w")
    user.drag(user.point(1500), user.point(1500) + QPointF(0, 40), release=False)
    x, y = (np.array(user.values(name)) for name in "xy")
    peer, result = sm.WLS(y, sm.add_constant(x), w).fit(), user.result
    assert y[1500] < 2.9
    assert result.table is not result.problem.table  # It was not fitted afresh.
    assert result.dof == peer.df_resid
    assert_allclose([result.coefficients, result.standard_errors], [peer.params, peer.bse])
    assert_allclose([result.q, result.r_squared], [peer.ssr, peer.rsquared])
