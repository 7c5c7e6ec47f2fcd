"""Postgres restarts, fills its disk or cancels a query, and the mirror moves under a night."""

import os
import shutil
import socket
import time
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import psycopg
import pytest

from tests.faults.small_site import TONIGHT, open_site, published, tonight
from tests.faults.stages import after
from tests.stories import Site
from tgage_jobs.errors import TransientError
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.mirror import read_mirror


@pytest.mark.parametrize("stage", ["census.in_residence", "publishing.publish"])
def test_postgres_restarts_in_mid_night(cluster, clean, stage):
    def restart():
        cluster.stop()
        cluster.start()

    site = open_site(cluster.start())
    site.settings["max_shards"] = 1
    with site.connection:
        old = published(site)
    # A read starts again if Postgres's notice of the shutdown is lost, and the night then goes on.
    with after(f"tgage_jobs.warehouse.{stage}", restart), suppress(TransientError):
        tonight(site)

    site = Site(site.url)
    with site.connection:
        status = site.view("runs").status.tolist()[-1]
        assert published(site) == {"failed": old, "succeeded": clean[0]}[status]
        assert tonight(site) == clean


def test_a_read_starts_again_when_its_connection_drops_without_a_word(small):
    attempts = []

    def read(mirror):
        attempts.append(mirror)
        if len(attempts) == 1:
            with socket.socket(fileno=os.dup(mirror.connection.fileno())) as line:
                line.shutdown(socket.SHUT_RDWR)
        return census.in_residence(mirror)

    assert len(read_mirror(small.warehouse, TONIGHT, "read", read)) > 0
    assert len(attempts) == 2


def test_a_shard_sees_the_mirror_as_it_was_when_it_began(small, clean):
    small.settings["max_shards"] = 1

    def rewrite():
        small.execute("DELETE FROM ehr.observation WHERE resident_id = 'elm02'")
        small.vitals("oak02", on="2024-03-02", pulse=110)

    with after("tgage_jobs.warehouse.census.in_residence", rewrite):
        assert tonight(small) == clean
    scores, _ = tonight(small)
    assert all(scores[facility] != clean[0][facility] for facility in ("elm", "oak"))


def test_a_real_standby_cancels_a_read(cluster, small, clean, tmp_path):
    primary_url = cluster.start()
    open_site(primary_url).connection.close()
    cluster.stop()
    standby, data = PrivateCluster(tmp_path / "standby"), tmp_path / "standby/postgres"
    shutil.copytree(tmp_path / "primary/postgres", data)
    (data / "standby.signal").touch()
    with (data / "postgresql.conf").open("a") as settings:
        settings.write(f"primary_conninfo = '{primary_url}'\nmax_standby_streaming_delay = 0\n")
    for path in (data, *data.rglob("*")):
        os.chown(path, (tmp_path / "primary/postgres").stat().st_uid, -1)
    cluster.start()
    small.execute("DROP SCHEMA ehr CASCADE")
    small.settings["mirror_url"] = standby_url = standby.start()

    def cancelled():
        with psycopg.connect(standby_url) as connection:
            query = "SELECT sum(confl_lock) FROM pg_stat_database_conflicts"
            return connection.execute(query).fetchone()[0]

    def lock_on_the_primary():
        # The standby must take this lock too, and ends whoever is in its way.
        with psycopg.connect(primary_url) as primary:
            primary.execute("ALTER TABLE ehr.encounter ADD COLUMN wing text")
        deadline = time.monotonic() + 60
        while not cancelled():
            assert time.monotonic() < deadline, "The standby cancelled nothing."
            time.sleep(0.1)

    try:
        with after("tgage_jobs.warehouse.census.in_residence", lock_on_the_primary):
            assert tonight(small) == clean
    finally:
        standby.stop()


@pytest.fixture
def full_disk():
    """While the block lasts, an empty table's file lies on a device that has no room."""
    if not Path("/dev/full").exists():
        pytest.skip("This system has no /dev/full.")

    @contextmanager
    def fill(site, table):
        [[folder, name]] = site.rows(
            "SELECT current_setting('data_directory'), pg_relation_filepath(%s)", table
        ).values
        # As root, the server knows its folder only by a descriptor of its own.
        server = site.connection.info.backend_pid
        path = Path(folder.replace("/proc/self", f"/proc/{server}")) / name
        assert path.stat().st_size == 0
        kept = path.rename(path.with_suffix(".kept"))
        path.symlink_to("/dev/full")
        yield
        kept.replace(path)

    return fill


def test_the_disk_fills_while_a_night_publishes(small, clean, full_disk):
    old = published(small)
    for facility in ("elm", "oak"):
        small.observe(f"{facility}02", "pulse", "refused")
    with (
        full_disk(small, "tgage_store.quarantine"),
        pytest.raises(TransientError, match="DiskFull"),
    ):
        tonight(small)
    assert published(small) == old
    assert tonight(small) == clean


def test_the_disk_fills_during_a_load(database_url, full_disk, tmp_path):
    for name, relation in RELATIONS.items():
        (tmp_path / f"{name}.csv").write_text(",".join(relation.required) + "\n")
    site, full = Site(database_url), tmp_path / "full"
    full.mkdir()
    write_mirror(Operator(as_of=date(2023, 12, 31), residents=30), full)
    with site.connection:
        load_mirror(site.warehouse, tmp_path)
        with full_disk(site, "ehr.observation"), pytest.raises(TransientError, match="DiskFull"):
            load_mirror(site.warehouse, full)
        assert site.rows("SELECT * FROM ehr.resident").empty
        load_mirror(site.warehouse, full)
        assert len(site.rows("SELECT * FROM ehr.resident")) == 30
