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


def test_a_fit_of_other_rows_keeps_its_terms_and_q_but_is_not_ranked():
    data = {"x": X, "y": X**3}
    sheet = regress_gui.compare(all=regress_gui.fit(data), few=regress_gui.fit(data, where="x < 6"))
    assert sheet["terms"][1] == 2
    assert np.isclose(sheet["q"][1], np.polyfit(X[:6], X[:6] ** 3, 1, full=True)[1][0])
    assert np.isnan([sheet[key][1] for key in ("aicc", "bic", "cv_error", "f", "p")]).all()
