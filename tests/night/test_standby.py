"""The mirror on another server, which is read-only."""

from datetime import date

import psycopg
import pytest

from tests.stories import Site
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.mirror import read_mirror


@pytest.fixture
def standby_url(tmp_path):
    """A second cluster, restarted in recovery as a hot standby is."""
    cluster = PrivateCluster(tmp_path)
    remote = Site(cluster.start())
    with remote.connection:
        remote.create_mirror()
        remote.wing("elm", 3)
        remote.observe("elm00", "pulse", "0")
    cluster.stop()
    (tmp_path / "postgres/standby.signal").touch()
    yield cluster.start()
    cluster.stop()


def test_a_night_reads_a_hot_standby_and_the_views_do_not(site, night, standby_url, tmp_path):
    with psycopg.connect(standby_url) as standby:
        assert standby.execute("SELECT pg_is_in_recovery()").fetchone() == (True,)
    site.execute("DROP SCHEMA ehr CASCADE")
    site.settings["mirror_url"] = standby_url
    assert night("2024-03-01").status == night("2024-03-02").status == "succeeded"
    assert (len(site.view("current_scores")), len(site.view("quarantine"))) == (3, 1)

    (tmp_path / "facility.csv").write_text("facility_id,name\nelm,Elm\n")
    with pytest.raises(TGAgeError, match="not create"):
        load_mirror(site.warehouse, tmp_path)


def test_a_cancelled_read_starts_again_on_a_fresh_snapshot(mirror):
    snapshots = []

    def read(snapshot):
        snapshots.append(snapshot)
        try:
            return snapshot.query("mirror_totals")
        finally:
            mirror.execute("UPDATE conflict SET goes_on = false")

    mirror.resident("ada")
    mirror.execute(
        """
        CREATE TABLE conflict AS SELECT true AS goes_on;
        CREATE FUNCTION survives() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
            IF (SELECT goes_on FROM conflict) THEN RAISE serialization_failure; END IF;
            RETURN true;
        END $$;
        ALTER TABLE ehr.encounter RENAME TO stays;
        CREATE VIEW ehr.encounter AS SELECT * FROM ehr.stays WHERE survives();
        """
    )
    assert read_mirror(mirror.warehouse, date(2024, 3, 1), "read", read).encounters[0] == 1
    assert len(snapshots) == 2
