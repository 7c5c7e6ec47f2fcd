"""One real Postgres cluster for the test run, and a fresh database in it for each test."""

import itertools
import os

import psycopg
import pytest
from hypothesis import settings as hypothesis_settings

from tgage_jobs.warehouse.cluster import PrivateCluster

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

_database_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    """Keep the developer's own settings, and so their databases, out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TGAGE_")]:
            patch.delenv(name)
        patch.setenv("TGAGE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("TGAGE_TABPFN_WEIGHTS", "/no/such/tabpfn-v3.ckpt")
        yield


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """Makes an empty database, or a copy of the one at `like`, and returns its URL."""
    cluster = PrivateCluster(tmp_path_factory.mktemp("cluster"))
    url = cluster.start()
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute("ALTER SYSTEM SET fsync = off")
        admin.execute("SELECT pg_reload_conf()")

        def create(like=None):
            name = f"test_{next(_database_numbers)}"
            template = psycopg.conninfo.conninfo_to_dict(like)["dbname"] if like else "template0"
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
            return url.replace("/postgres?", f"/{name}?")

        yield create
    cluster.stop()


@pytest.fixture
def database_url(new_database):
    return new_database()
