"""Edits of the list of named fits."""

from __future__ import annotations

from dataclasses import replace

from regress_gui.errors import InputError
from regress_gui.project.project import Edit, Project


def duplicate() -> Edit:
    return Edit("New Fit", lambda project: project.with_new_fit(project.fit))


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
        siblings = [k for k, fit in enumerate(fits) if fit.series.dataset == project.dataset.id]
        if not siblings:
            raise InputError(f"This is the only fit of {project.dataset.name}, which needs one.")
        earlier = [k for k in siblings if k < project.current]
        return replace(project, fits=fits, current=max(earlier, default=siblings[0]))

    return Edit("Remove Fit", apply)
