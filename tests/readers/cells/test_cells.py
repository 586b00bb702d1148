import numpy as np
import pytest

from regress_gui.readers.sources import AmbiguityError, ReadOptions, parse_cells, read_text


def reading_of(*texts, **options):
    rows = "".join(f"{row}\t{text}\n" for row, text in enumerate(texts))
    return read_text("x\ty\n" + rows, ReadOptions(**options))


@pytest.mark.parametrize(
    ("texts", "values", "unit"),
    [
        (["+1.5e3", "-.5", "7."], [1500, -0.5, 7], ""),
        (["1,5", "1,234"], [1.5, 1.234], ""),
        (["1,234", "1,234,567.5"], [1234, 1234567.5], ""),
        (["1.234", "1.234,5", "1 234,5", "1'234"], [1234, 1234.5, 1234.5, 1234], ""),
        (["1.234", "2.345"], [1.234, 2.345], ""),
        (["−2", "1e−3", "１２"], [-2, 0.001, 12], ""),
        (["1D3", "1.5d-2", "1.234-105"], [1000, 0.015, 1.234e-105], ""),
        (["5%", "6,5 %"], [5, 6.5], "%"),
        (["$5", "-$1.50", "$1,200.50"], [5, -1.5, 1200.5], "$"),
        (["20 °C", "21.5°C"], [20, 21.5], "°C"),
        (["5 mV", "1.1 V", "7 mV", "0"], [5, 1100, 7, 0], "mV"),
        (["1", "NA", "", "***", "#N/A", "nan", "2"], [1, *[np.nan] * 5, 2], ""),
    ],
)
def test_numbers_are_read_however_they_are_written(texts, values, unit):
    column = reading_of(*texts).table["y"]
    np.testing.assert_array_equal(column.loaded, values)
    np.testing.assert_array_equal(parse_cells(texts), values)
    assert (column.kind, column.unit, column.loaded_text) == ("number", unit, None)


def test_strays_are_kept_as_text_in_a_column_of_numbers():
    column = reading_of("1", "OVER", "<LOD", "inf", "#DIV/0!", "28667#", "2").table["y"]
    assert column.kind == "number"
    assert column.loaded_text.to_list() == [None, "OVER", "<LOD", "inf", "#DIV/0!", "28667#", None]
    assert np.isnan(column.loaded[1:6]).all()


def test_labels_with_digits_are_text():
    column = reading_of("1A", "1B", "2A", "2B").table["y"]
    assert (column.kind, column.loaded_text.to_list()) == ("text", ["1A", "1B", "2A", "2B"])


@pytest.mark.parametrize(
    ("texts", "shown", "note"),
    [
        (["5 V", "7 V", "3 A", "8 V"], "5|7|3 A|8", "values in A are marked"),
        (["5 V", "7 V", "30 mV"], "5|7|0.03", "converted to V"),
        (["1.5", "2,5"], "1.5|2.5", "both decimal points and decimal commas"),
        (["12.5", "(3.75)", "2-"], "12.5|-3.75|-2", "read as negative"),
        (["999.5", "1,234"], "999.5|1234", "1,234, which was read as 1234"),
    ],
)
def test_a_mixture_is_never_silent(texts, shown, note, cells):
    reading = reading_of(*texts)
    assert list(cells(reading).values())[1] == shown
    assert note in reading.notes[0]


@pytest.mark.parametrize(
    ("texts", "answers"),
    [
        (["1,234", "999"], ["1234|999", "1.234|999"]),
        (["03/04/2024", "05/04/2024"], ["2024-04-03|2024-04-05", "2024-03-04|2024-05-04"]),
    ],
)
def test_a_real_ambiguity_is_asked_about_and_each_choice_settles_it(texts, answers, cells):
    with pytest.raises(AmbiguityError, match=f"'{texts[0]}' on line 2 .*--d") as caught:
        reading_of(*texts)
    chosen = [reading_of(*texts, **vars(options)) for _, options in caught.value.choices]
    assert [cells(reading)["y"] for reading in chosen] == answers


def test_a_typed_cell_is_asked_about_too():
    with pytest.raises(AmbiguityError):
        parse_cells(["1,234"])
    np.testing.assert_array_equal(parse_cells(["1,234", "a", ""], ","), [1.234, np.nan, np.nan])


def test_dates_that_change_their_order_are_asked_about():
    with pytest.raises(AmbiguityError):
        reading_of("13/04/2024", "04/14/2024")


@pytest.mark.parametrize(
    ("texts", "shown"),
    [
        (
            ["2024-01-05T10:00Z", "2024-01-05T12:00+01:00"],
            "2024-01-05 10:00:00|2024-01-05 11:00:00",
        ),
        (["03/04/2024", "13/04/2024"], "2024-04-03|2024-04-13"),
        (["4/3/24 1:05 PM", "4/13/24 12:00 AM"], "2024-04-03 13:05:00|2024-04-13"),
        (["24-01-05", "24-01-06"], "2024-01-05|2024-01-06"),
        (["5-Jan-24", "February 6, 2024", "Mar 2024"], "2024-01-05|2024-02-06|2024-03-01"),
        (["1659-01", "2024-13-45", "1660-02"], "1659-01-01|2024-13-45|1660-02-01"),
        (["23:59:59.5", "00:00:01"], "1970-01-01 23:59:59.5|1970-01-02 00:00:01"),
    ],
)
def test_dates_and_times(texts, shown, cells):
    reading = reading_of(*texts)
    assert (reading.table["y"].kind, cells(reading)["y"]) == ("time", shown)


def test_even_steps_settle_the_order_of_day_and_month():
    months = [f"01/{month:02}/{year}" for year in (2022, 2023) for month in range(1, 13)]
    assert reading_of(*months).options.dates == "dmy"


def test_times_count_from_midnight_to_the_nanosecond():
    column = reading_of("2024-01-05 00:00:01.000000001", "2024-01-05 00:00:00.5").table["y"]
    assert (column.origin, column.loaded.tolist()) == (1704412800, [1.000000001, 0.5])


def test_a_date_and_the_time_beside_it_are_one_moment(cells):
    shown = cells("date,time,y\n2024-01-05,23:00,1\n2024-01-06,01:00,2\n")
    assert shown["date"] == shown["time"] == "2024-01-05 23:00:00|2024-01-06 01:00:00"
