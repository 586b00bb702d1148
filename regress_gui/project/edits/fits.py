"""Edits of the list of named fits, and of the curves in them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from regress_gui.errors import InputError
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.listing import Listing
from regress_gui.project.edits import change_fit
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
    """Curves that it had taken from another fit go back to that."""

    def apply(project: Project) -> Project:
        fits = tuple(fit for place, fit in enumerate(project.fits) if place != project.current)
        removed, family = project.fit, relatives(project, project.fit)
        if heirs := [fit for fit in family if fit.id != removed.id]:
            own = set(heirs[0].series.omitted) - set(removed.series.omitted)
            own = own.intersection(*(fit.series.omitted for fit in heirs))
            omitted = tuple(key for key in heirs[0].series.omitted if key not in own)
            fits = tuple(f.with_series(omitted=omitted) if f is heirs[0] else f for f in fits)
        siblings = [k for k, fit in enumerate(fits) if fit.series.dataset == project.dataset.id]
        if not siblings:
            raise InputError(f"This is the only fit of {project.dataset.name}, which needs one.")
        project.require_unanalysed(project.fit)
        earlier = [k for k in siblings if k < project.current]
        return replace(project, fits=fits, current=max(earlier, default=siblings[0]))

    return Edit("Remove Fit", apply)


def relatives(project: Project, fit: Fit) -> list[Fit]:
    """The fits, with this one, among which the curves of one were shared out."""

    def listed(one: Fit) -> object:
        series = one.series
        return bool(series.omitted), series.dataset, series.y, series.more_y, series.group

    if not fit.series.omitted:
        return [fit]
    return [one for one in project.fits if listed(one) == listed(fit)]


def rename_curve(listing: Listing, curve: int, text: str) -> Edit:
    """With no text, it is called as in the table again."""
    key, name = listing.keys[curve], " ".join(text.split()) or listing.labels[curve]

    def change(fit: Fit) -> Fit:
        if name != listing.names[curve] and name in listing.names:
            raise InputError("Each curve needs a name of its own.")
        names = {**dict(fit.series.names), key: name}
        if name == listing.labels[curve]:
            del names[key]
        return fit.with_series(names=tuple(names.items()))

    return change_fit("Rename Curve", change)


def set_fitted(key: str, fitted: bool) -> Edit:
    def change(fit: Fit) -> Fit:
        others = tuple(one for one in fit.series.unfitted if one != key)
        return fit.with_series(unfitted=others if fitted else (*others, key))

    return change_fit("Fit Curve" if fitted else "Leave Curve Without a Model", change)


def give_own_model(listing: Listing, curve: int) -> Edit:
    """The curve moves to a new fit, which starts as a copy and becomes the current one."""
    key, others = listing.keys[curve], (*listing.keys[:curve], *listing.keys[curve + 1 :])

    def apply(project: Project) -> Project:
        fit, omitted = project.fit, project.fit.series.omitted
        own = fit.with_series(omitted=(*omitted, *others), unfitted=())
        own = replace(own.with_model(fit.model.without("shared", "separate")), name=name)
        return project.with_fit(fit.with_series(omitted=(*omitted, key))).with_new_fit(own)

    name = listing.names[curve]
    return Edit("Give Curve Its Own Model", apply)


def set_ranges(ranges: Sequence[tuple[float, ...]]) -> Edit:
    """Several are a curve each. One that is only moved keeps its name, or its lack of a model."""

    def apply(project: Project) -> Project:
        before, table = project.fit, project.table
        if len(ranges) < 2:
            fit = before.with_series(ranges=(), x_range=ranges[0] if ranges else ())
            return project if fit == before else project.with_fit(fit)
        fit, series = before.with_series(ranges=tuple(ranges), x_range=()), before.series
        if len(ranges) == len(series.ranges) and (
            series.names or series.unfitted or series.omitted
        ):
            old, new = (Listing.of(table, f.with_series(omitted=())).keys for f in (before, fit))
            now = dict(zip(old, new, strict=False))
            fit = fit.with_series(
                names=tuple((now.get(key, key), name) for key, name in series.names),
                unfitted=tuple(now.get(key, key) for key in series.unfitted),
                omitted=tuple(now.get(key, key) for key in series.omitted),
            )
        return project.with_fit(fit)

    return Edit("Set Fit Range" if ranges else "Clear Fit Range", apply)
