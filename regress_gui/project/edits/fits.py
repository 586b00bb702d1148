"""Edits of the list of named fits."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from regress_gui.errors import InputError
from regress_gui.project.document import Document, Edit


def duplicate() -> Edit:
    def apply(document: Document) -> Document:
        names = {fit.name for fit in document.fits}
        name = next(
            name for number in count(len(names) + 1) if (name := f"Fit {number}") not in names
        )
        return replace(
            document,
            fits=(*document.fits, replace(document.fit, name=name)),
            current=len(document.fits),
        )

    return Edit("New Fit", apply)


def switch(name: str) -> Edit:
    def apply(document: Document) -> Document:
        place = next(
            (k for k, fit in enumerate(document.fits) if fit.name == name), document.current
        )
        return document if place == document.current else replace(document, current=place)

    return Edit("Switch Fit", apply)


def rename(text: str) -> Edit:
    def apply(document: Document) -> Document:
        fits, name = list(document.fits), " ".join(text.split())
        if not name or any(
            fit.name == name for place, fit in enumerate(fits) if place != document.current
        ):
            raise InputError("Each fit needs a name of its own.")
        fits[document.current] = replace(fits[document.current], name=name)
        return replace(document, fits=tuple(fits))

    return Edit("Rename Fit", apply)


def remove() -> Edit:
    def apply(document: Document) -> Document:
        fits = tuple(fit for place, fit in enumerate(document.fits) if place != document.current)
        return (
            replace(document, fits=fits, current=max(0, document.current - 1)) if fits else document
        )

    return Edit("Remove Fit", apply)
