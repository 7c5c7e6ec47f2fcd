import pytest

from tests.faults.small_site import open_site, published, tonight
from tgage_jobs.warehouse import shards
from tgage_jobs.warehouse.cluster import PrivateCluster


@pytest.fixture(autouse=True)
def _a_shard_for_each_facility(monkeypatch):
    monkeypatch.setattr(shards, "_RESIDENTS_A_SHARD", 1)


@pytest.fixture
def small(database_url):
    site = open_site(database_url)
    with site.connection:
        yield site


@pytest.fixture
def cluster(tmp_path):
    """A server of this test's own, which it may stop."""
    cluster = PrivateCluster(tmp_path / "primary")
    yield cluster
    cluster.stop()


@pytest.fixture(scope="session")
def clean(new_database):
    """The scores and history of the small site's second night, where nothing goes wrong."""
    site = open_site(new_database())
    with site.connection:
        before = published(site)
        scores, history = tonight(site)
    assert all(scores[facility] != before[facility] for facility in ("elm", "oak"))
    return scores, history
