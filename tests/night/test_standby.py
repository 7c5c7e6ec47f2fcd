"""The mirror on another server, which is read-only."""

import psycopg
import pytest

from tests.stories import Site
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.warehouse.cluster import PrivateCluster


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
