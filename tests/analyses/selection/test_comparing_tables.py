import numpy as np

import regress_gui

X = np.arange(8.0)


def test_fits_from_python_are_ranked_only_if_their_measurements_are_the_same():
    line, curve, other = (
        regress_gui.fit({"x": X, "y": y}, basis=basis)
        for y, basis in ((X**3, "1, x"), (X**3, "1, x, x^2"), (X % 3, "1, x"))
    )
    sheet = regress_gui.compare(line=line, curve=curve, other=other)
    assert np.isnan(sheet["aicc"]).tolist() == [False, False, True]
    assert sheet["note"][2] == "not comparable: another data set"
