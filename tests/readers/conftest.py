import pytest

from regress_gui.readers.sources import read_text


def shown(reading):
    table = reading.table
    rows = slice(0, table.size)
    return {
        column.label: [
            column.show(value) if text is None else text
            for value, text in zip(column.values(rows), column.texts(rows), strict=True)
        ]
        for column in table.columns
    }


@pytest.fixture
def cells():
    """Each column's label and its cells as they are shown, parted by bars."""

    def of(source):
        reading = read_text(source) if isinstance(source, str) else source
        return {label: "|".join(texts) for label, texts in shown(reading).items()}

    return of
