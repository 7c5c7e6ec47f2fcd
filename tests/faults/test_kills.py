"""kill -9, at each stage of each job that writes."""

import tempfile
from datetime import date
from functools import partial

import pytest

from tests.faults.small_site import published, tonight
from tests.faults.stages import kill_after
from tests.stories import Site
from tgage_jobs.feeds.identities import Ids
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse import models


@pytest.mark.parametrize(
    ("stage", "call", "facilities_published"),
    [
        ("jobs.score.start_night", 1, 0),
        ("warehouse.shards.save", 1, 0),
        ("warehouse.tonight.extract", 1, 0),
        ("warehouse.publishing.publish", 1, 0),
        ("warehouse.publishing.publish", 2, 1),
        ("warehouse.runs.finish", 1, 2),
    ],
)
def test_a_killed_night(small, clean, stage, call, facilities_published):
    old, new = published(small), clean[0]
    kill_after(f"tgage_jobs.{stage}", lambda: tonight(small), call)
    left = published(small)
    assert all(left[facility] in (old[facility], new[facility]) for facility in old)
    assert sum(left[facility] == new[facility] for facility in old) == facilities_published
    assert tonight(small) == clean


def test_a_killed_refit(operator_site, operator):
    def fit():
        return refit(operator_site.warehouse, operator.as_of, "tgage", "hazard_net")

    def active():
        found = list_models(operator_site.warehouse)
        [model] = [each for each in found if (each.clock, each.status) == ("tgage", "active")]
        return model.model_id

    first = active()
    for stage in (
        "jobs.refit.start_refit",
        "warehouse.refit_frames.save",
        "jobs.refit.estimate_mrdt",
        "warehouse.models.save",
        "warehouse.promotions.promote",
    ):
        kill_after(f"tgage_jobs.{stage}", fit)
        assert active() == first

    assert fit().status == "succeeded"
    assert active() != first
    with operator_site.warehouse.results("compare") as connection:
        old, new = (models.read(connection, model_id) for model_id in (first, active()))
    assert old.spec == new.spec
    assert all(new.arrays[name] == pytest.approx(array) for name, array in old.arrays.items())


def test_a_killed_load(new_database, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folders = [tmp_path / "first", tmp_path / "second"]
    for residents, folder in zip((30, 60), folders, strict=True):
        folder.mkdir()
        write_mirror(Operator(as_of=date(2023, 12, 31), residents=residents), folder)

    def load(site, folder):
        # The second load also corrects the first, which only --same-source allows.
        load_mirror(site.warehouse, folder, ids=Ids(same_source=True))

    def contents(site):
        tables = site.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'ehr'").tablename
        return {
            name: site.rows(f"SELECT whole::text FROM ehr.{name} whole ORDER BY 1").values.tolist()
            for name in RELATIONS.keys() & set(tables)
        }

    harmed, unharmed = Site(new_database()), Site(new_database())
    with harmed.connection, unharmed.connection:
        for folder, write in zip(folders, ("create_from", "merge_from"), strict=True):
            for stage, call in (
                ("mirror_files.read_sheet", 1),
                (f"mirror_store.{write}", 1),
                (f"mirror_store.{write}", 4),
                ("mirror_files.store_batches", 1),
            ):
                kill_after(f"tgage_jobs.feeds.{stage}", partial(load, harmed, folder), call)
                assert contents(harmed) == contents(unharmed)
            load(harmed, folder)
            load(unharmed, folder)
            assert contents(harmed) == contents(unharmed) != {}


def test_a_killed_migration(mirror):
    for stage in (
        "tgage_jobs.warehouse.migrations.fault",
        "alembic.command.upgrade",
        "tgage_jobs.warehouse.migrations._replace_views",
    ):
        kill_after(stage, mirror.warehouse.migrate)
        assert mirror.rows("SELECT * FROM pg_namespace WHERE nspname LIKE 'tgage%'").empty
    mirror.warehouse.migrate()
    assert mirror.view("current_scores").empty
