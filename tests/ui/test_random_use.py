from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

from tests.ui.monkey import Monkey


@pytest.mark.parametrize(("seed", "example"), [(1, "spring"), (2, "yield")])
def test_random_use_raises_nothing_and_can_all_be_undone(start, seed, example):
    user = start(Path(f"example:{example}"))
    project, coefficients, monkey = (
        user.session.project,
        user.result.coefficients,
        Monkey(user, seed),
    )
    for _ in range(200):
        monkey.act()
    monkey.undo_all()
    assert user.session.project is project
    assert_array_equal(user.result.coefficients, coefficients)
