"""What the commands and calls of 0.1.0's manual give, as plain values, by public interfaces only.

They expect to be run in a copy of files/.
"""

import contextlib
import csv
import io
import json
import re
import shlex
import struct
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from regress_gui import InputError, compare, fit, fit_files, render, save
from regress_gui.cli import main

HERE = Path(__file__).parent
COMMANDS = [
    line for line in (HERE / "commands.txt").read_text("utf-8").splitlines() if line[:1] not in "#"
]
_LABELS = ("Runs", "Time", "Volts", "Edited run", "time since start", "signal")
_FORMAT_OF = {"py": "python", "md": "markdown", "txt": "text"}


def of_command(line):
    arguments = shlex.split(line)
    if not {"--format", "-o"} & set(arguments):
        arguments += ["--format", "json"]
    option = dict(pairwise(arguments))
    printed, complaints = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(complaints):
        status = main(["fit", *arguments])
    outcome = {"status": status, "complaints": complaints.getvalue().count("\n")}
    written = option.get("-o", "").startswith("out.")
    if content := Path(option["-o"]).read_bytes() if written else printed.buffer.getvalue():
        kind = option.get("--format") or option["-o"].removeprefix("out.")
        outcome["output"] = _read(content, _FORMAT_OF.get(kind, kind))
    return outcome


def _read(content, kind):
    """Of formats that are for people, only what a program could rely on."""
    if kind == "png":
        return struct.unpack(">II", content[16:24])
    if kind == "pdf":
        return content[:5].decode()
    if kind == "xlsx":
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        rows = book.get_sheet_by_name("Data", load_merged_cells=False).to_python()
        return {"sheets": dict.fromkeys(book.sheet_names, True), "data": _columns(rows)}
    text = content.decode("utf-8-sig")
    if kind == "json":
        return json.loads(text)
    if kind in ("csv", "table"):
        return _columns(csv.reader(text.splitlines()))
    if kind == "python":
        exec(text, names := {})
        name = re.search(r"def (\w+)", text)[1]
        return {name: names[name](np.array([2_000.0, 10_000.0])).tolist()}
    if kind == "c":
        return re.search(r"^\w+ \w+\(.*\)$", text, re.MULTILINE)[0]
    if kind == "formula":
        return text.splitlines()[0]
    if kind == "svg":
        return [label for label in _LABELS if f">{label}</text>" in text]
    marks = {"text": "v = ", "latex": r"\begin{tabular}", "markdown": "| ", "html": "<table"}
    return marks[kind] in text


def _columns(rows):
    return {name: cells for name, *cells in zip(*rows, strict=True) if name}


A = {"t": [1, 2, 3, 4, 5], "v": [2.1, 3.9, None, 7.8, 10.1], "g": list("ababa")}
_ATTRIBUTES = """terms coefficients standard_errors t_values covariance q rmse r_squared
adjusted_r_squared n dof left_out chi_squared reduced_chi_squared chi_squared_p scaled_errors
moved_points added_points x_origin x_unit_seconds fitted residuals"""


def _attributes(result):
    return {name: getattr(result, name) for name in _ATTRIBUTES.split()}


def _saved():
    save(fit("runs.csv", sigma="dv"), "out.csv", "table")
    return _read(Path("out.csv").read_bytes(), "table")


def _refusal():
    try:
        fit(A, y="volts")
    except ValueError as error:
        return isinstance(error, InputError)


CALLS = {
    "a mapping": lambda: _attributes(fit(A, x="t", y="v", basis="poly(x, 2)", sigma=0.1)),
    "a frame": lambda: _attributes(fit(pd.DataFrame(A), basis="x, levels(g)", x_range=(1, 5))),
    "a frame with dates": lambda: _attributes(fit(pd.read_csv("dated.csv", parse_dates=["day"]))),
    "a path": lambda: _attributes(fit(Path("sheets.xlsx"), sheet="second", x=1, y=2)),
    "a project": lambda: _attributes(fit("edited.regress")),
    "an equation": lambda: _attributes(
        fit("runs.csv", equation="a*exp(-x/tau) + c", bounds={"tau": (0, None)}, hold={"c": 4})
    ),
    "predict by x": lambda: fit(A, x="ln(t)").predict({"x": [1.5, 2.5]}),
    "predict by name": lambda: fit(A, basis="x, levels(g)").predict({"t": [6], "g": ["b"]}),
    "analysis": lambda: dict(fit("runs.csv").analysis("statistics")),
    "compare": lambda: dict(compare(line=fit(A), curve=fit(A, basis="poly(x, 2)"))),
    "like": lambda: _attributes(fit("more-runs.csv", like="method.regress")),
    "fit_files": lambda: dict(fit_files(["runs.csv", "more-runs.csv"], like="method.regress")),
    "render": lambda: _read(render(fit(A), "c", name="volts", c_type="float").encode(), "c"),
    "save": _saved,
    "bad input": _refusal,
}


def of_call(name):
    text = json.dumps(CALLS[name](), default=lambda value: value.tolist())
    return json.loads(text, parse_constant=lambda _: None)
