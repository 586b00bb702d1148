"""Edits of the list of named fits, and of the curves in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regress_gui.errors import InputError
from regress_gui.fitting.arranging import listing_of
from regress_gui.fitting.fit import Fit
from regress_gui.fitting.listing import Listing
from regress_gui.models.parameters import SCOPES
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


def _with_owners(fit: Fit, listing: Listing, suffixes: Mapping[str, str]) -> Fit:
    """What is said of one curve's parameter, as of K_treated, gets the suffix that is given for
    that curve's key, and goes if there is none."""
    keys = dict(zip((*listing.keys, *listing.names), listing.keys * 2, strict=True))
    settings = []
    for setting in fit.model.settings:
        name = setting.name
        cuts = [k for k, letter in enumerate(name) if letter == "_" and name[k + 1 :] in keys]
        if not cuts or name in fit.words:
            settings.append(setting)
        elif (key := keys[name[cuts[0] + 1 :]]) in suffixes:
            settings.append(replace(setting, name=name[: cuts[0]] + suffixes[key]))
    unchanged = tuple(settings) == fit.model.settings
    return fit if unchanged else fit.with_model(fit.model.with_settings(settings))


def _by_key(keys: Sequence[str]) -> dict[str, str]:
    return {key: f"_{key}" for key in keys}


def rename_curve(listing: Listing, curve: int, text: str) -> Edit:
    """With no text, it is called as in the table again."""
    key, name = listing.keys[curve], " ".join(text.split()) or listing.labels[curve]

    def change(fit: Fit) -> Fit:
        if name != listing.names[curve] and name in listing.names:
            raise InputError("Each curve needs a name of its own.")
        names = {**dict(fit.series.names), key: name}
        if name == listing.labels[curve]:
            del names[key]
        return _with_owners(fit, listing, _by_key(listing.keys)).with_series(
            names=tuple(names.items())
        )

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
        own = _with_owners(fit, listing, {key: ""})
        own = own.with_model(own.model.without(*SCOPES))
        own = replace(own.with_series(omitted=(*omitted, *others), unfitted=()), name=name)
        rest = _with_owners(fit, listing, _by_key(others)).with_series(omitted=(*omitted, key))
        return project.with_fit(rest).with_new_fit(own)

    name = listing.names[curve]
    return Edit("Give Curve Its Own Model", apply)


def set_ranges(ranges: Sequence[tuple[float, ...]]) -> Edit:
    """Several are a curve each. One that is only moved keeps all that was said of it."""

    def apply(project: Project) -> Project:
        before, series = project.fit, project.fit.series
        if len(ranges) < 2:
            fit = before.with_series(ranges=(), x_range=ranges[0] if ranges else ())
        else:
            fit = before.with_series(ranges=tuple(ranges), x_range=())
        if series.ranges:
            old, new = (listing_of(project.table, f.with_series(omitted=())) for f in (before, fit))
            now = {key: key for key in new.keys}
            if len(ranges) == len(series.ranges):
                now = dict(zip(old.keys, new.keys, strict=False))
            fit = _with_owners(fit, old, {key: f"_{now[key]}" for key in now}).with_series(
                names=tuple((now[key], name) for key, name in series.names if key in now),
                unfitted=tuple(now[key] for key in series.unfitted if key in now),
                omitted=tuple(now[key] for key in series.omitted if key in now),
            )
        return project if fit == before else project.with_fit(fit)

    return Edit("Set Fit Range" if ranges else "Clear Fit Range", apply)
