import random
from math import nan

import numpy as np
import pytest

from regress_gui.series.attributes import attributes_of, natural_order


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("I = 0 uM|I = 5 uM|I = 20 uM", {"I": ([0, 5, 20], "uM")}),
        ("[I]=0|[I]=500 nM|[I]=2 µM|[I]=4 µM", {"I": ([0, 0.5, 2, 4], "µM")}),
        ("run03_T286K.csv|run04_T291K.csv", {"run": ([3, 4], ""), "T": ([286, 291], "K")}),
        ("run 3 T = 5|run 4 T = 6", {"run": ([3, 4], ""), "T": ([5, 6], "")}),
        ("T (K) = 280|T (K) = 290", {"T": ([280, 290], "K")}),
        ("500 nM|1 uM|2 uM|4 µM", {"conc": ([0.5, 1, 2, 4], "uM")}),
        ("0|5 uM|10 uM", {"conc": ([0, 5, 10], "uM")}),
        ("1 mg/mL|2 mg/mL|50 ug/ml", {"conc": ([1, 2, 0.05], "mg/mL")}),
        ("15 min|30 min|2 h", {"time": ([15, 30, 120], "min")}),
        ("250ms|1s|2s", {"time": ([0.25, 1, 2], "s")}),
        ("-5 °C|+20 °C|−10 °C", {"temperature": ([-5, 20, -10], "°C")}),
        ("0,5 mM|1,250 mM", {"conc": ([0.5, 1.25], "mM")}),
        ("500 nM|1,000 nM", {"conc": ([500, 1000], "nM")}),
        ("1e-9 M|2.5E-8 M|.5 M", {"conc": ([1e-9, 2.5e-8, 0.5], "M")}),
        ("s_0p5V.txt|s_1p5V.txt", {"voltage": ([0.5, 1.5], "V")}),
        ("blank|5 uM|10 uM", {"conc": ([nan, 5, 10], "uM")}),
        ("WT 5 uM|mutant 10 uM", {"conc": ([5, 10], "uM")}),
        ("Cmpd A 5 uM|Cmpd A 10 uM", {"conc": ([5, 10], "uM")}),
        ("ATP 5 uM 25C|ATP 10 uM 25C", {"ATP": ([5, 10], "uM")}),
        ("scan-1|scan-2", {"scan": ([1, 2], "")}),
        ("pH 6.5|pH 7", {"pH": ([6.5, 7], "")}),
        ("1|2.5", {"number": ([1, 2.5], "")}),
        ("k3|k4", {"number": ([3, 4], "")}),
        ("B 2|B 3", {"number": ([2, 3], "")}),
        ("A1|A2", {"number": ([1, 2], "")}),
        ("1_5|2_6", {"number": ([1, 2], ""), "number_2": ([5, 6], "")}),
        ("k1 (V)|k2 (mV)", {"number": ([1, 2], "")}),
        ("5 uM (mAU)|10 uM (mAU)", {"conc": ([5, 10], "uM")}),
        ("10^-9 M|2.5×10⁻⁸ M", {"conc": ([1e-9, 2.5e-8], "M")}),
        ("500 nM|1 000 nM|2\u202f500 nM", {"conc": ([500, 1000, 2500], "nM")}),
        ("45 min|1h30min|2 h 15 min", {"time": ([45, 90, 135], "min")}),
        ("10k|100k|1M", {}),
        ("A1|A2|B1|B2", {}),
        ("A1 (V)|B2 (V)", {}),
        ("5 uM|10 uM|3 mg", {}),
        ("I = 5 uM|I = 3 mg", {}),
        ("Cmpd A|Cmpd B", {}),
        ("5 uM", {}),
        ("OD600 left|OD600 right", {}),
    ],
)
def test_the_numbers_that_vary_between_labels_are_attributes(labels, expected):
    found = attributes_of(labels.split("|"))
    assert [one.name for one in found] == list(expected)
    for one in found:
        np.testing.assert_array_equal(one.values, expected[one.name][0])
        assert one.unit == expected[one.name][1]


@pytest.mark.parametrize(
    "labels",
    [
        "1|2|10|100",
        "-10|-2|0.25|0.5",
        "0|500 nM|1 uM|20 µM|1 mM|blank",
        "A2|A10|B1",
        "30 s|1 min|45 min|2 h",
        "run-2.csv|run-10.csv",
        "Beta|alpha|gamma",
    ],
)
def test_labels_sort_by_their_quantities(labels):
    backwards = labels.split("|")[::-1]
    assert [backwards[place] for place in natural_order(backwards)] == labels.split("|")


def test_any_labels_are_ordered_and_read_without_a_fault():
    chance = random.Random(1)
    pieces = [*"0159.,-+ep_ =/()[]AkMµ%°٣²", "uM", "min", "run", "000", "9" * 400]
    for _ in range(1500):
        labels = ["".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(3)]
        assert sorted(natural_order(labels)) == [0, 1, 2]
        for one in attributes_of(labels):
            assert len(one.values) == 3
            assert not np.isinf(one.values).any()
