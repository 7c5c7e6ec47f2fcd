import psycopg
import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.status import status


def test_every_view_and_column_has_a_comment(site):
    columns = site.rows(
        "SELECT relname, attname, obj_description(attrelid) AS on_view,"
        " col_description(attrelid, attnum) AS on_column"
        " FROM pg_attribute JOIN pg_class ON attrelid = pg_class.oid"
        " WHERE relnamespace = 'tgage'::regnamespace AND attnum > 0"
    )
    assert "current_scores" in set(columns.relname)
    assert columns[columns.isna().any(axis=1)].to_dict("records") == []


def test_a_sites_server_is_migrated_only_when_asked(mirror):
    with pytest.raises(TGAgeError, match="Run: tgage migrate"):
        status(mirror.warehouse)
    mirror.warehouse.migrate()
    assert status(mirror.warehouse).night is None


def test_migrating_again_keeps_the_results_and_a_sites_own_views(site):
    site.execute("CREATE VIEW tgage.ours AS SELECT model_id FROM tgage.models")
    site.warehouse.migrate()
    assert len(site.rows("SELECT * FROM tgage.ours")) >= 1


def test_a_schema_from_a_later_release_is_left_alone(site):
    site.execute("UPDATE tgage_store.alembic_version SET version_num = '9999'")
    with pytest.raises(TGAgeError, match="newer TGAge"):
        site.warehouse.migrate()


def test_a_stored_model_cannot_be_changed(site):
    with pytest.raises(psycopg.Error, match="cannot be changed"):
        site.execute("UPDATE tgage_store.model SET record = '{}'")
