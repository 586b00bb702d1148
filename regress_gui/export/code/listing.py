"""What programs in Python and C have in common: names, constants, statements and a comment."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from dataclasses import dataclass

from regress_gui.errors import InputError
from regress_gui.export.code.language import Language, steps
from regress_gui.export.code.reserved import is_taken
from regress_gui.export.code.routine import Routine
from regress_gui.formula.expression import Expression, number_text, write


@dataclass(frozen=True)
class Statement:
    name: str
    text: str
    operation: str


@dataclass(frozen=True)
class Listing:
    name: str
    arguments: list[str]
    statements: list[Statement]
    value: str
    comment: list[str]

    @classmethod
    def of(cls, routine: Routine, language: Language, *remarks: str) -> Listing:
        name = routine.record.code.name
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise InputError(
                "A function's name is letters, digits and _, and starts with a letter."
            )
        if is_taken(name):
            raise InputError(f"{name} means something else in Python or C. Choose another name.")
        names = _identifiers(routine)
        spelled = {a.variable: word for a, word in zip(routine.arguments, names, strict=True)}
        statements = []
        for word, part in _named_parts(routine.value):
            statements.append(Statement(word, language.write(part, spelled), part.operation))
            spelled[part] = word

        def literal(value: float | str) -> str:
            return language.text(value) if isinstance(value, str) else number_text(value)

        tests = [
            f"  {name}({', '.join(map(literal, case))}) = {value:.12g}"
            for case, value in routine.tests
        ]
        comment = [
            part
            for line in routine.about(names, *remarks, "", "Test values:", *tests)
            for part in textwrap.wrap(line, 94, subsequent_indent="    ") or [""]
        ]
        return cls(name, names, statements, language.write(routine.value, spelled), comment)


def coefficients_in(value: Expression) -> list[Expression]:
    """The constants b0, b1, … or c0, c1, …, in order."""
    found = {
        part
        for part in value.walk()
        if part.operation == "constant" and re.fullmatch(r"[bc][0-9]+", write(part))
    }
    return sorted(found, key=lambda part: int(part.value[0][1:]))


def _named_parts(value: Expression) -> list[tuple[str, Expression]]:
    tables = dict.fromkeys(part for part in value.walk() if part.operation == "list")
    return [
        *((part.value[0], part) for part in coefficients_in(value)),
        *((f"table{index}", part) for index, part in enumerate(tables, 1)),
        *((f"t{index}", part) for index, part in enumerate(steps(value), 1)),
    ]


def _identifiers(routine: Routine) -> list[str]:
    if len(routine.arguments) == 1:
        return ["x"]
    names: list[str] = []
    for argument in routine.arguments:
        letters = unicodedata.normalize("NFKD", argument.name).encode("ascii", "ignore").decode()
        name = re.sub(r"[\W_]+", "_", letters).strip("_")[:30]
        name = name.lower() if len(name) > 2 and name.isupper() else name  # It may be a C macro.
        name = name if name[:1].isalpha() else f"x{name}"
        while is_taken(name) or name in names or re.fullmatch(r"([bct]|table)[0-9]+", name):
            name += "_"
        names.append(name)
    return names


def wrapped(line: str) -> list[str]:
    """A statement that is a list in brackets, on as many lines as it needs."""
    return textwrap.wrap(line, 100, subsequent_indent=" " * 8, break_on_hyphens=False)
