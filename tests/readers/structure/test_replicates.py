import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from regress_gui import fit
from regress_gui.readers.arrays import table_from
from regress_gui.readers.sources import ReadOptions, read_file, read_text
from regress_gui.table.column import Column
from regress_gui.table.replicates import numbered_replicates
from regress_gui.table.table import Table

ROWS = [
    [1, 10.1, 10.3, 20.2, 19.7],
    [2, 19.6, 20.4, 41.0, 39.9],
    [3, 30.2, 29.5, 60.3, 61.1],
    [4, 40.4, 39.8, 79.2, 80.5],
]
PAIRS = {"A": ["A", "A 2"], "B": ["B", "B 2"]}


def text(heading, rows=ROWS):
    return heading + "".join("\n" + ",".join(map(str, row)) for row in rows)


def sets(table):
    return {over: [column.name for column in under] for over, under in table.under.items()}


@pytest.mark.parametrize(
    "heading",
    [
        "t,A,A,B,B",
        "t,A,,B,",
        "A title\n\nt,A,,B,",
        "t,A,,B,\ns,mV,,mV,",
        "t,A,,B,\n,1,2,1,2",
        ",A,,B,\nt,1,2,1,2",
        "t,A,,B,\n,1.0,2.0,1.0,2.0",
        "t,A,A,B,B\n,1,2,1,2",
        "A title\n,A,,B,\nt,rep1,rep2,rep1,rep2",
        ",A,,B,\nt,A:Y1,A:Y2,B:Y1,B:Y2",
        ",A,,B,\nt,Rep 1,Rep 2,Rep 1,Rep 2\ns,mV,mV,mV,mV",
    ],
)
def test_adjacent_columns_under_one_heading_are_replicates(heading):
    reading = read_text(text(heading))
    line = ReadOptions(header_line=reading.options.header_line)
    for options in (ReadOptions(), reading.options, line):
        table = read_text(text(heading), options).table
        assert (table.names[0], sets(table)) == ("t", PAIRS)
        assert [column.loaded.tolist() for column in table.columns] == np.transpose(ROWS).tolist()
        assert {column.unit for column in table.columns[1:]} == {"mV" if "mV" in heading else ""}


MEANS = [[x, 10 * x, 0.5 + x / 9, 20 * x, 0.8 - x / 9] for x in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("heading", "rows"),
    [
        ("x,y,x,y", [row[1:] for row in ROWS]),
        ("A,,B,", [row[1:] for row in ROWS]),
        ("A,A,B,B", [row[1:] for row in ROWS]),
        ("A,,B,\nx,y,x,y", [row[1:] for row in ROWS]),
        ("t,A,,B,\n,Mean,SD,Mean,SD", ROWS),
        ("t,A,A,A,B\n,Mean,SD,N,Mean", ROWS),
        ("t,A,,B,", MEANS),
        ("t,A,,B,C", ROWS),
        ("t,A,B,A,B", ROWS),
        ("t,A,A,B,B\ns,V,mA,V,mA", ROWS),
        (",1,2,5,10\nt,OD,OD,OD,OD", ROWS),
    ],
)
def test_columns_that_may_be_different_things_are_not_replicates(heading, rows):
    table = read_text(text(heading, rows)).table
    assert (sets(table), table.size) == ({}, 4)


def test_a_row_of_data_that_counts_is_no_heading():
    assert read_text(text("t,A,,B,\n0,1,2,1,2")).table.size == 5


def test_a_flat_blank_goes_with_the_other_replicates():
    noise = [[0.1, 0.3], [0.3, 0.1], [0.2, 0.4], [0.4, 0.1]]
    rows = [row + more for row, more in zip(ROWS, noise, strict=True)]
    assert list(sets(read_text(text("t,A,,B,,blank,", rows)).table)) == ["A", "B", "blank"]


def test_a_merged_heading_needs_no_agreement(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(1, 1, "t")
        sheet.merge_range(1, 2, 1, 3, "A")
        sheet.write(1, 4, "B")
        for place, row in enumerate(MEANS, 2):
            sheet.write_row(place, 1, row)
    assert sets(read_file(path).table) == {"A": ["A", "A 2"]}


def test_merged_headings_of_an_open_document(tmp_path):
    merged = (
        '<table:table-cell table:number-columns-spanned="2" office:value-type="string">'
        "<text:p>{}</text:p></table:table-cell><table:covered-table-cell/>"
    )
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    lines = ["<table:table-cell/>" + merged.format("A") + merged.format("B")]
    lines += ["".join(map(number.format, row)) for row in ROWS]
    rows = "".join(f"<table:table-row>{line}</table:table-row>" for line in lines)
    with zipfile.ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert sets(read_file(path).table) == PAIRS


def test_repeated_names_of_a_data_frame_are_replicates_and_are_all_fitted():
    frame = pd.DataFrame(ROWS, columns=["t", "A", "A", "B", "B"])
    assert sets(table_from(frame)) == PAIRS
    t, a, again = np.transpose(ROWS)[:3]
    expected = np.polyfit([*t, *t], [*a, *again], 1)[::-1]
    np.testing.assert_allclose(fit(frame, x="t", y="A").coefficients, expected)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("t|Cmpd A 1|Cmpd A 2|Cmpd B 1|Cmpd B 2|Cmpd B 3", {"Cmpd A": 2, "Cmpd B": 3}),
        ("t|A_1|A_2|B rep1|B rep2|CRep1|CRep2|D #1|D #2", dict.fromkeys("ABCD", 2)),
        ("t|A|A.1|A.2|B|B 2|C.1|C.2", {"A": 3, "B": 2, "C": 2}),
        ("t|OD 1 (mAU)|OD 2 (mAU)", {"OD (mAU)": 2}),
        ("t|A1|A2|B1|B2", {}),
        ("t|pH 5|pH 6|dose 1|dose 2|dose 5", {}),
        ("t|I = 1|I = 2|0.1|0.2", {}),
        ("x 1|y 1|x 2|y 2", {}),
        ("||", {}),
    ],
)
def test_numbered_columns_are_offered_as_replicates(names, expected):
    table = Table.of([Column(name, np.ones(2)) for name in names.split("|")])
    assert {stem: len(run) for stem, run in numbered_replicates(table).items()} == expected
