"""Edits of the list of data sets."""

from __future__ import annotations

from dataclasses import replace

from regress_gui.errors import InputError, listed
from regress_gui.project.project import Edit, Project
from regress_gui.table.table import unique_names


def add(other: Project) -> Edit:
    """The data sets and fits of another project. Its current fit becomes the current one."""

    def apply(project: Project) -> Project:
        ids = {one.id: project.free_id + k for k, one in enumerate(other.datasets)}
        names = unique_names(one.name for one in (*project.datasets, *other.datasets))
        added = tuple(
            replace(
                one,
                id=ids[one.id],
                name=name,
                rule=one.rule and replace(one.rule, sources=tuple(ids[k] for k in one.sources)),
            )
            for one, name in zip(other.datasets, names[len(project.datasets) :], strict=True)
        )
        current = len(project.fits) + other.current
        project = replace(project, datasets=(*project.datasets, *added))
        for fit in other.fits:
            project = project.with_new_fit(fit.with_series(dataset=ids[fit.series.dataset]))
        return replace(project, current=current)

    return Edit("Add Data", apply)


def switch(dataset: int) -> Edit:
    """To the first fit of the data set with this id."""

    def apply(project: Project) -> Project:
        places = [k for k, fit in enumerate(project.fits) if fit.series.dataset == dataset]
        if not places or project.current in places:
            return project
        return replace(project, current=places[0])

    return Edit("Switch Data Set", apply)


def rename(text: str) -> Edit:
    def apply(project: Project) -> Project:
        name, current = " ".join(text.split()), project.dataset
        if name == current.name:
            return project
        if not name or any(one.name == name for one in project.datasets):
            raise InputError("Each data set needs a name of its own.")
        return project.changed(name=name)

    return Edit("Rename Data Set", apply)


def remove(dataset: int) -> Edit:
    """The data set with this id, and its fits."""

    def apply(project: Project) -> Project:
        if resting := [one.name for one in project.datasets if dataset in one.sources]:
            name = next(one.name for one in project.datasets if one.id == dataset)
            raise InputError(
                f"{name} is the source of {listed(resting)}, which must be removed first."
            )
        places = [k for k, fit in enumerate(project.fits) if fit.series.dataset != dataset]
        if not places:
            raise InputError("A project needs at least one data set.")
        return replace(
            project,
            datasets=tuple(one for one in project.datasets if one.id != dataset),
            fits=tuple(project.fits[k] for k in places),
            current=max(0, sum(k <= project.current for k in places) - 1),
        )

    return Edit("Remove Data Set", apply)
