"""A plot's look as a file of its own, to be used for other data."""

from __future__ import annotations

from pathlib import Path

import msgspec

from regress_gui.errors import InputError
from regress_gui.project.storage import schema
from regress_gui.project.storage.atomic import replacing
from regress_gui.project.style import PlotStyle
from regress_gui.validation import converted

_MOST_BYTES = 1_000_000


def save(style: PlotStyle, path: Path) -> None:
    stored = converted(PlotStyle().in_look_of(style), schema.PlotStyle)
    with replacing(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(stored)))


def load(path: Path) -> PlotStyle:
    try:
        with path.open("rb") as stream:
            stored = msgspec.json.decode(stream.read(_MOST_BYTES), type=schema.PlotStyle)
    except OSError as error:
        raise InputError(f"Cannot read {path.name}: {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{path.name} is not a saved style. {error!s:.200}") from error
    return converted(stored, PlotStyle)
