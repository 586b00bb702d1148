"""Arguments: open the window, or fit without one."""

from __future__ import annotations

import argparse
import gc
import os
import sys
import threading
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from regress_gui import __version__
from regress_gui.data.errors import InputError, listed


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.split(",")]


def _parser(fitting: bool) -> _Parser:
    from regress_gui.model.specification import Specification

    if fitting:
        parser = _Parser(prog="regress-gui fit", description="Fit files and print the result.")
        parser.add_argument("files", metavar="FILE", nargs="+", help="a table, or example:spring")
        add = parser.add_argument_group("output").add_argument
        add(
            "--format",
            metavar="F",
            help="text (default), json, csv, table (every row), png, svg, pdf",
        )
        add("-o", "--output", metavar="FILE", type=Path, help="its suffix implies the format")
    else:
        parser = _Parser(
            prog="regress-gui",
            description="Open the window. To fit without one: regress-gui fit FILE [options].",
        )
        parser.add_argument("file", metavar="FILE", nargs="?", help="a table or a project")
    parser.allow_abbrev = False
    parser.add_argument("--version", action="version", version=f"Regress {__version__}")
    groups = [parser.add_argument_group(title) for title in ("the fit", "questions about the fit")]
    for option in fields(Specification):
        flag = "-" * min(len(option.name), 2) + option.name.replace("_", "-")
        default = f" ({option.default})" if option.default not in ("", (), 0, -1) else ""
        groups[option.metadata["asks"]].add_argument(
            flag,
            metavar=option.metadata["word"],
            help=(option.metadata["about"] + default).replace("%", "%%"),
            action="append" if option.type == "tuple[str, ...]" else "store",
        )
    groups[1].add_argument(
        "--against", metavar="BASIS", action="append", help="another basis to compare with"
    )
    add = parser.add_argument_group("reading the file (guessed unless given)").add_argument
    add("--sheet", metavar="NAME")
    add("--header-line", metavar="N", type=int, help="the line of the names; 0 if there is none")
    add("--first-line", metavar="N", type=int, help="the first line of data")
    add("--last-line", metavar="N", type=int)
    add("--separator", metavar="C", type=_separator, help="a character, tab or space")
    add("--decimal", metavar="C", choices=[".", ","], help="the decimal mark")
    add("--breaks", metavar="N,N", type=_numbers, help="where fixed-width columns start, from 0")
    add("--missing", metavar="CODE", action="append", help="a code for no value, such as -99.99")
    add("--encoding", metavar="NAME")
    add("--dates", choices=["dmy", "mdy", "ymd"], help="the order of day, month and year")
    return parser


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


def _parse(parser: _Parser, arguments: list[str]) -> dict[str, Any]:
    # A value may start with a minus, as in -y "-ln(y)", which argparse would take for an option.
    takes_value = {
        flag for action in parser._actions if action.nargs is None for flag in action.option_strings
    }
    joined: list[str] = []
    for word in arguments:
        if joined and joined[-1] in takes_value and word.startswith("-") and word[:2] != "--":
            joined[-1] += "=" + word
        else:
            joined.append(word)
    return vars(parser.parse_intermixed_args(joined))


def _complain(message: object) -> int:
    print("regress-gui:", *str(message).splitlines(), file=sys.stderr)
    return 2


def _fit(options: dict[str, Any]) -> int:
    from regress_gui.document.opening import open_with
    from regress_gui.export.formats import FORMATS, format_of
    from regress_gui.export.record import Record
    from regress_gui.model.fitting import fit_table

    files, output, name = options.pop("files"), options.pop("output"), options.pop("format")
    name = name or (format_of(output) if output and output.suffix else "text")
    if name not in FORMATS:
        unknown = f"There is no format {name}" if name else f"No format ends in {output.suffix}"
        raise InputError(f"{unknown}. The formats are {listed(list(FORMATS), 20)}.")
    if len(files) > 1:
        raise InputError("Give one file.")
    document = open_with(Path(files[0]), options)
    record = Record(fit_table(document.table, document.specification), document)
    if output:
        FORMATS[name].save(record, output)
    else:
        FORMATS[name].write(record, sys.stdout.buffer)
        sys.stdout.flush()
    return 0


def _open_window(options: dict[str, Any]) -> int:
    from regress_gui.ui.display import require_display

    require_display()
    from regress_gui.ui.application import run

    file = options.pop("file")
    return run(Path(file) if file else None, options)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # The solver uses one BLAS thread; a pool would only spin while the libraries load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    fitting = arguments[:1] == ["fit"]
    # Imports make many objects and no garbage. The window turns collection back on once it is up.
    gc.disable()
    try:
        options = _parse(_parser(fitting), arguments[fitting:])
        return _fit(options) if fitting else _open_window(options)
    except InputError as error:
        return _complain(error)
    except BrokenPipeError:  # The reader of the output, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    finally:
        gc.enable()


def run() -> NoReturn:
    """The program. Unloading its libraries would take a sixth as long as a large fit's whole run,
    and everything has been written by now."""
    status = main()
    for thread in threading.enumerate():
        if thread is not threading.current_thread() and not thread.daemon:
            thread.join()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
