"""For tests, validation and studies: one real Postgres cluster, and a database for each test."""

import itertools
import os
from contextlib import ExitStack
from datetime import date

import psycopg
import pytest
from hypothesis import settings as hypothesis_settings

from tests.stories import Site
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.jobs.refit import refit
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.servers import Warehouse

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
def copy_site(new_database):
    """Opens a site on a copy of the database at a URL, until the test ends."""
    with ExitStack() as connections:

        def copy(url):
            site = Site(new_database(like=url))
            connections.enter_context(site.connection)
            return site

        yield copy


@pytest.fixture
def database_url(new_database):
    return new_database()


@pytest.fixture(scope="session")
def operator():
    return Operator(as_of=date(2023, 12, 31), residents=8_000, vitals_every_days=120)


@pytest.fixture(scope="session")
def operator_url(new_database, operator, tmp_path_factory):
    """A database with the synthetic operator's mirror and an active model. Copy it to change it."""
    url, directory = new_database(), tmp_path_factory.mktemp("operator")
    warehouse = Warehouse(load_settings(database_url=url))
    warehouse.migrate()
    write_mirror(operator, directory)
    load_mirror(warehouse, directory)
    assert refit(warehouse, operator.as_of, backbone="hazard_net").status == "succeeded"
    return url


@pytest.fixture(scope="session")
def _model_url(new_database, operator_url):
    url = new_database(like=operator_url)
    site = Site(url)
    with site.connection:
        site.execute("DROP SCHEMA ehr CASCADE")
        site.create_mirror()
    return url


@pytest.fixture
def mirror(database_url):
    """An empty mirror, and no results."""
    site = Site(database_url)
    with site.connection:
        site.create_mirror()
        yield site


@pytest.fixture
def site(copy_site, _model_url):
    """An empty mirror, and an active model."""
    return copy_site(_model_url)


@pytest.fixture
def operator_site(copy_site, operator_url):
    return copy_site(operator_url)
