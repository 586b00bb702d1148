"""Format 2: several data sets, their rules, and fits that mean the same after reopening."""

import io
import json
import random
import zipfile
from dataclasses import fields, replace

import msgspec
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from regress_gui import InputError, fit, save
from regress_gui.fitting.attempt import attempt
from regress_gui.models.model import Component, Model
from regress_gui.project import edits
from regress_gui.project.dataset import DataSet
from regress_gui.project.edits import columns, datasets, fits
from regress_gui.project.project import Project
from regress_gui.project.storage import archive, members, schema
from regress_gui.project.storage.describing import described
from regress_gui.project.storage.recovery import Journal
from regress_gui.table.column import Column
from regress_gui.table.table import Table
from tests.project.storage.specimen import SECRETS, SPECIMEN, applied, everything
from tests.project.storage.test_archive import rewritten

T = [1, 1, 2, 2, 3, 4, 6, 8]
VOLTS = [14.2, 14.0, 9.2, 9.3, 6.4, 4.6, 3.1, 2.5]
"""The rows of the specimen's first table that are used."""


@pytest.fixture
def project(tmp_path):
    return everything(tmp_path)


@pytest.fixture
def saved(project, tmp_path):
    archive.save(project, tmp_path / "all.regress")
    return tmp_path / "all.regress"


def outcomes(project):
    """Of each fit, its coefficients or its error."""
    tried = {f.name: attempt(project.dataset_of(f).table, f) for f in project.fits}
    return {
        name: one.result.coefficients.tolist() if one.result else str(one.error)
        for name, one in tried.items()
    }


def description_in(path):
    with zipfile.ZipFile(path) as zipped:
        return json.loads(zipped.read("project.json"))


def test_the_specimen_of_format_2_gives_its_fits():
    project = archive.load(SPECIMEN)
    found = outcomes(project)
    assert_allclose(found["line"], np.polyfit(T, VOLTS, 1)[::-1])
    assert_allclose(found["means"], found["line"])
    assert_allclose(found["files"], np.polyfit([*T, 1, 3, 5], [*VOLTS, 13.8, 6.6, 3.5], 1)[::-1])
    t, w = [1, 1, 2, 2, 3, 3, 4, 4, 6], [13.9, 14.3, 9.4, 9.0, 6.2, 6.5, 4.9, 4.7, 3.0]
    assert_allclose(found["both"], np.polyfit(T[1:] + t, VOLTS[1:] + w, 1)[::-1])
    decay, _ = curve_fit(lambda x, a, tau, c: a * np.exp(-x / tau) + c, T, VOLTS, [20, 2, 2])
    assert "c" in project.table
    assert_allclose(found["decay"], decay, rtol=1e-5)
    assert "spare" in project.table
    assert found["gone"].startswith("There is no column spare, which the fit uses in weights.")


def test_nothing_in_the_specimen_is_lost_on_loading():
    project = members.read(SPECIMEN, ())
    again = json.loads(json.dumps(msgspec.to_builtins(described(project))))
    assert again | {"program": ""} == description_in(SPECIMEN) | {"program": ""}


def test_the_specimen_uses_every_key_of_the_schema():
    used = set()

    def visit(value):
        if isinstance(value, msgspec.Struct):
            for key in msgspec.structs.fields(value):
                item = getattr(value, key.name)
                if item != key.default and (item or key.default is not msgspec.NODEFAULT):
                    used.add((type(value), key.name))
                visit(item)
        elif isinstance(value, tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                visit(item)

    visit(msgspec.convert(description_in(SPECIMEN), schema.Project))
    records = [
        kind
        for name, kind in vars(schema).items()
        if isinstance(kind, type) and issubclass(kind, schema._Record) and name[0] != "_"
    ]
    keys = {(kind, key) for kind in records for key in kind.__struct_fields__}
    assert {f"{kind.__name__}.{key}" for kind, key in keys - used} == set()


@pytest.mark.parametrize(
    ("kind", "stored", "elsewhere"),
    [
        (Project, schema.Project, set()),
        (DataSet, schema.DataSet, {"table", "keys", "derivation"}),
        (
            Table,
            schema.DataSet,
            {
                "size",
                "deleted",
                "excluded",
                "reasons",
                "added",
                "problem",
                "layers",
                "whole",
                "settle",
            },
        ),
        (
            Column,
            schema.Column,
            {"loaded", "loaded_text", "entered", "moved", "excluded", "reasons"},
        ),
        (Model, schema.Model, {"own_settings"}),
        (Component, schema.Component, {"family"}),
    ],
)
def test_no_field_in_use_is_left_out_of_the_schema_by_oversight(kind, stored, elsewhere):
    """For the other types, saving fails on a field that the schema lacks."""
    assert {field.name for field in fields(kind)} - set(stored.__struct_fields__) == elsewhere


def test_a_project_of_everything_comes_back(project, saved):
    again = archive.load(saved)
    assert (again.fits, again.current, again.view) == (project.fits, project.current, project.view)
    assert outcomes(again) == outcomes(project)
    for name in ("id", "name", "recipe", "sources", "source"):
        assert [getattr(one, name) for one in again.following(again.by_id).datasets] == [
            getattr(one, name) for one in project.following(project.by_id).datasets
        ]


def test_a_project_opened_twice_shares_no_column_with_itself(project, saved):
    first, second = archive.load(saved), archive.load(saved)
    ids = [{c.id for one in p.datasets for c in one.table.columns} for p in (first, second)]
    assert ids[0].isdisjoint(ids[1])
    found = list(outcomes(datasets.add(second).apply(first)).values())
    assert found == 2 * list(outcomes(project).values())


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("recovered", [False, True])
def test_reopening_between_edits_changes_nothing_that_they_give(project, tmp_path, seed, recovered):
    chance, journal = random.Random(seed), Journal(tmp_path / "journal")
    project = reopened = applied(project, fits.switch("shapes"), fits.remove(), fits.switch("line"))
    for name in chance.sample(["a", "tau", "pi", "x", "fit", "v", "two words"], 4):
        if recovered:
            journal.keep(reopened)
            reopened = Journal(journal.folder).recover()
        else:
            archive.save(reopened, tmp_path / "a.regress")
            reopened = archive.load(tmp_path / "a.regress")
        old = chance.choice([column for column in project.table.columns if not column.formula])
        row = np.array([chance.choice([0, 1, 4, 5])])
        edit = chance.choice(
            [
                columns.define(old.name, name, "", old.unit),
                columns.define(None, name, "row", ""),
                edits.delete_rows(row),
                edits.exclude(row),
            ]
        )
        project, reopened = edit.apply(project), edit.apply(reopened)
        assert outcomes(reopened) == outcomes(project)


def test_a_data_set_that_cannot_be_made_for_now_keeps_its_exclusions(saved):
    project = applied(archive.load(saved), fits.switch("no rows"))
    assert project.table.problem
    project = applied(project, fits.switch("pairs"), edits.include(np.arange(6)))
    means = fits.switch("no rows").apply(project).table
    assert (means["x"].values(means.excluded).tolist(), means.reasons) == ([2], {1: "odd"})


def test_no_data_set_holds_a_cell_of_a_deleted_row(saved):
    with zipfile.ZipFile(saved) as zipped:
        parts = [zipped.read(name) for name in zipped.namelist() if name.endswith(".parquet")]
    text = "".join(pl.read_parquet(io.BytesIO(part)).write_csv() for part in parts)
    text += json.dumps(description_in(saved))
    assert "13.8" in text
    assert [secret for secret in SECRETS if secret in text] == []


def test_the_source_of_every_data_set_is_relative_and_never_overwritten(project, saved, tmp_path):
    paths = [one["source"]["path"] for one in description_in(saved)["datasets"]]
    assert list(filter(None, paths)) == ["first.csv", "second.csv", "day1.csv", "day2.csv"]
    with pytest.raises(InputError, match="never overwritten"):
        archive.save(project, tmp_path / "second.csv")
    with pytest.raises(InputError, match="never overwritten"):
        save(fit(saved), tmp_path / "second.csv")


def test_an_option_from_a_script_takes_the_place_of_a_stored_formula(project, tmp_path):
    project = applied(project, fits.switch("line"), edits.specify("", basis="1, x, spare"))
    archive.save(columns.delete_columns(["spare"]).apply(project), path := tmp_path / "a.regress")
    with pytest.raises(InputError, match="no column spare"):
        fit(path)
    assert_allclose(fit(path, basis="1, x").coefficients, np.polyfit(T, VOLTS, 1)[::-1])
    assert_allclose(fit(SPECIMEN, equation="a*x + c").coefficients, np.polyfit(T, VOLTS, 1))


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["datasets"].reverse(),
        lambda d: d["datasets"].pop(),
        lambda d: d["datasets"][1].update(id=0),
        lambda d: d["datasets"][1].update(folder="0/"),
        lambda d: d["datasets"][1].update(folder="../"),
        lambda d: d["datasets"][1]["rule"].update(kind="shuffled"),
        lambda d: d["datasets"][1]["rule"].update(sources=[1]),
        lambda d: d["datasets"][1]["rule"].update(labels=[]),
        lambda d: d["datasets"][0]["columns"][1].update(id=1),
        lambda d: d["datasets"][0]["clock"].update(unit="fortnight"),
        lambda d: d["fits"][0]["method"].update(kind="guess"),
        lambda d: d["fits"][0]["questions"].update(x="t"),
        lambda d: d["view"].update(colour="red"),
        lambda d: d.update(version=0),
    ],
)
def test_a_description_that_does_not_hold_together_is_damage(saved, change):
    with pytest.raises(InputError, match=r"all\.regress is damaged"):
        archive.load(rewritten(saved, change))


def test_many_tables_that_are_each_within_the_limit_are_refused_together(saved):
    def swell(description):
        large = description["datasets"][0] | {"rows": 30_000_000}
        description["datasets"] += [large | {"id": k, "folder": str(k)} for k in range(30, 50)]

    with pytest.raises(InputError, match="cells in one project; the limit is"):
        archive.load(rewritten(saved, swell))


def test_a_journal_writes_only_the_data_that_changed(project, tmp_path):
    def written():
        return {path.name: path.stat().st_ino for path in journal.folder.glob("*.data")}

    (journal := Journal(tmp_path / "journal")).keep(project)
    before = written()
    journal.keep(project := edits.move_point(1, {"volts": 15.0}).apply(project))
    assert written() == before
    other = Project.of(Table.of([Column("p", np.arange(3.0)), Column("q", np.ones(3))]))
    journal.keep(more := datasets.add(other).apply(project))
    assert written().items() > before.items()
    with zipfile.ZipFile(journal.folder / "2.data") as zipped:
        assert len(zipped.namelist()) == 1
    assert outcomes(Journal(journal.folder).recover()) == outcomes(more)
    journal.keep(project)
    assert written() == before


def test_a_crash_between_the_data_and_the_state_leaves_the_earlier_work(project, tmp_path):
    (journal := Journal(tmp_path / "journal")).keep(project)
    other = replace(project.datasets[0], table=Table.of([Column("p", np.arange(3.0))]))
    with (journal.folder / "2.data").open("wb") as stream:
        members.write(stream, None, [other])
    assert outcomes(Journal(journal.folder).recover()) == outcomes(project)
