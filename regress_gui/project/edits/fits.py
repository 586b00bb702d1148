"""Edits of the list of named fits."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from regress_gui.errors import InputError
from regress_gui.project.project import Edit, Project


def duplicate() -> Edit:
    def apply(project: Project) -> Project:
        names = {fit.name for fit in project.fits}
        name = next(
            name for number in count(len(names) + 1) if (name := f"Fit {number}") not in names
        )
        return replace(
            project,
            fits=(*project.fits, replace(project.fit, name=name)),
            current=len(project.fits),
        )

    return Edit("New Fit", apply)


def switch(name: str) -> Edit:
    def apply(project: Project) -> Project:
        place = next((k for k, fit in enumerate(project.fits) if fit.name == name), project.current)
        return project if place == project.current else replace(project, current=place)

    return Edit("Switch Fit", apply)


def rename(text: str) -> Edit:
    def apply(project: Project) -> Project:
        fits, name = list(project.fits), " ".join(text.split())
        if not name or any(
            fit.name == name for place, fit in enumerate(fits) if place != project.current
        ):
            raise InputError("Each fit needs a name of its own.")
        fits[project.current] = replace(fits[project.current], name=name)
        return replace(project, fits=tuple(fits))

    return Edit("Rename Fit", apply)


def remove() -> Edit:
    def apply(project: Project) -> Project:
        fits = tuple(fit for place, fit in enumerate(project.fits) if place != project.current)
        return replace(project, fits=fits, current=max(0, project.current - 1)) if fits else project

    return Edit("Remove Fit", apply)
