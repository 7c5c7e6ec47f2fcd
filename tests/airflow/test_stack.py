"""One install's first days, on the compose file's scheduler, API server, Redis and two workers.

Each fixture is the next thing that happens to it, so the tests read in order.
"""

import email
import email.policy
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pandas as pd
import psutil
import psycopg
import pytest
from aiosmtpd.controller import Controller

from deploy.local_stack import LocalStack, free_port
from tests.airflow.running_airflow import RunningAirflow, states, tasks
from tests.stories import Site
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.load import load_mirror

# A zone whose date is not UTC's, and whose midnight is at least an hour away.
ZONE = ZoneInfo("Etc/GMT+12" if datetime.now(UTC).hour < 11 else "Pacific/Kiritimati")
TODAY = datetime.now(ZONE).date()
PLANTED_VALUES = ("71.23456", "SECRET remark")


@pytest.fixture(scope="module")
def site(new_database, tmp_path_factory):
    """A mirror large enough for two shards, and no model."""
    site, folder = Site(new_database()), tmp_path_factory.mktemp("export")
    site.settings["timezone"] = ZONE
    write_mirror(Operator(as_of=TODAY, mean_stay_years=6, vitals_every_days=120), folder)
    site.warehouse.migrate()
    load_mirror(site.warehouse, folder)
    open_stays = site.rows("SELECT resident_id FROM ehr.encounter WHERE discharged_on IS NULL")
    for name, value in zip(sorted(open_stays.resident_id), PLANTED_VALUES, strict=False):
        site.observe(name, "weight", value, "kg", on=str(TODAY - timedelta(days=2)))
    with site.connection:
        yield site


@pytest.fixture(scope="module")
def copy(site, new_database):
    site.connection.close()
    copy = Site(new_database(like=site.url))
    site.connection = Site(site.url).connection
    with copy.connection, site.connection:
        yield copy


@pytest.fixture(scope="module")
def cli_scores(copy):
    """What `tgage refit` and `tgage score` make of the same mirror. Call it to wait for them."""
    tgage = Path(sys.executable).with_name("tgage")
    environment = os.environ | {"TGAGE_DATABASE_URL": copy.url, "TGAGE_TIMEZONE": ZONE.key}
    command = ["sh", "-c", '"$0" refit && "$0" score', tgage]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as cli:

        def scores():
            assert cli.wait() == 0
            return copy.view("clock_scores")

        yield scores


@pytest.fixture(scope="module")
def mailbox():
    received = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            received.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(Handler(), hostname="127.0.0.1", port=free_port(), ready_timeout=60)
    server.start()
    yield SimpleNamespace(port=server.port, received=received)
    server.stop()


@pytest.fixture(scope="module")
def airflow(site, cli_scores, mailbox, tmp_path_factory):
    smtp_options = "disable_ssl=true&disable_tls=true&from_email=tgage@example.org"
    overrides = {
        "TGAGE_DATABASE_URL": site.url,
        "TGAGE_TIMEZONE": ZONE.key,
        "TGAGE_NOTIFY_EMAIL": "team@example.org",
        "AIRFLOW_CONN_SMTP_DEFAULT": f"smtp://127.0.0.1:{mailbox.port}?{smtp_options}",
        # No scheduled run may fall within the test.
        "TGAGE_NIGHTLY_SCHEDULE": "0 0 * * *",
        "TGAGE_REFIT_SCHEDULE": f"0 0 1 {(TODAY.month + 5) % 12 + 1} *",
        "TGAGE_MAINTENANCE_SCHEDULE": f"0 0 1 {(TODAY.month + 5) % 12 + 1} *",
        # Shorter waits than a site's.
        "TGAGE_RETRY_SECONDS": "1",
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": "25",
        "AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": "2",
    }
    stack = LocalStack(tmp_path_factory.mktemp("airflow"), free_port(), overrides)
    try:
        stack.start(["worker", "gpu-worker"])
        yield RunningAirflow(stack)
    finally:
        stack.stop()


@contextmanager
def publishing_stalled(airflow, site):
    """Stalls shards inside their transactions. Yields a call that waits for one to get there."""

    def waiting():
        assert airflow.query("SELECT run_id FROM dag_run WHERE state = 'failed'") == []
        return site.execute(
            "SELECT pid FROM pg_locks WHERE NOT granted"
            " AND relation = 'tgage_store.score_history'::regclass"
        ).fetchone()

    with psycopg.connect(site.url) as blocker:
        blocker.execute("LOCK tgage_store.score_history IN SHARE MODE")
        yield lambda: airflow.wait_for(waiting)["pid"]


@pytest.fixture(scope="module")
def first_scores(airflow, site):
    """Nobody does anything, but the CPU worker is killed while the shards are half published."""
    with publishing_stalled(airflow, site) as stalled_backend:
        stalled_backend()
        airflow.stack.stop_services("worker", seconds=0)
    after_the_kill = site.view("current_scores")
    airflow.stack.start_service("worker")
    return SimpleNamespace(
        first_night=airflow.finished("tgage_nightly", 0),
        refit=airflow.finished("tgage_refit", 0),
        night=airflow.finished("tgage_nightly", 1),
        after_the_kill=after_the_kill,
        scores=site.view("clock_scores"),
    )


def test_a_fresh_install_asks_for_its_own_first_model(first_scores, mailbox):
    assert states(first_scores.first_night, "request_first_refit") == {"success"}
    assert first_scores.first_night["state"] == first_scores.refit["state"] == "success"
    assert first_scores.night["run_type"] == "asset_triggered"
    assert mailbox.received == []


def test_the_gpu_worker_fits_the_candidates(first_scores, airflow):
    fits = tasks(first_scores.refit, "fit_candidate_on_gpu")
    assert {(fit["state"], fit["queue"]) for fit in fits} == {("success", "gpu")}
    assert states(first_scores.refit, "fit_candidate") == {"skipped"}
    taken = airflow.stack.log("gpu-worker").read_text()
    assert all(fit["id"] in taken for fit in fits)
    assert "start_refit" not in taken


def test_a_killed_shard_publishes_nothing_and_is_tried_again(first_scores):
    assert first_scores.after_the_kill.empty
    shards = tasks(first_scores.night, "score_shard")
    assert len(shards) > 1
    assert max(shard["try_number"] for shard in shards) > 1
    assert first_scores.night["state"] == "success"


def test_the_night_publishes_the_same_scores_as_the_cli(first_scores, cli_scores):
    assert len(first_scores.scores) > 2_500
    assert set(first_scores.scores.as_of) == {TODAY}
    # The clocks may be stored in either order.
    by_airflow, by_cli = (
        scores.reset_index(drop=True).drop(columns="model_id").set_index(["resident_id", "clock"])
        for scores in (first_scores.scores, cli_scores())
    )
    pd.testing.assert_frame_equal(by_airflow.sort_index(), by_cli.sort_index(), check_exact=True)


@pytest.fixture(scope="module")
def backfill(first_scores, airflow, site):
    """Its connection to Postgres is cut while it publishes."""
    midnight = datetime.combine(TODAY - timedelta(days=40), time(), ZONE)
    with publishing_stalled(airflow, site) as stalled_backend:
        airflow.start_backfill("tgage_nightly", midnight, midnight + timedelta(hours=1))
        site.execute("SELECT pg_terminate_backend(%s)", stalled_backend())
    return airflow.finished("tgage_nightly", 2)


def test_a_lost_connection_is_retried_and_leaves_no_trace(backfill, mailbox):
    assert max(shard["try_number"] for shard in tasks(backfill, "score_shard")) == 2
    assert backfill["state"] == "success"
    assert mailbox.received == []


def test_a_backfill_adds_history_for_its_own_local_date(backfill, site, first_scores):
    history = site.rows("SELECT DISTINCT as_of FROM tgage.score_history WHERE backfill")
    assert history.as_of.tolist() == [TODAY - timedelta(days=40)]
    pd.testing.assert_frame_equal(site.view("clock_scores"), first_scores.scores)


@pytest.fixture(scope="module")
def broken_feed(backfill, airflow, copy):
    """The mirror moves to another database, named in Airflow's store, and F03 loses rows there."""
    address = psycopg.conninfo.conninfo_to_dict(copy.url)
    stored = {"host": address["host"], "login": address["user"], "schema": address["dbname"]}
    connection = {"connection_id": "tgage_mirror", "conn_type": "postgres", **stored}
    airflow.api.post("/connections", json=connection).raise_for_status()
    copy.execute(
        "DELETE FROM ehr.observation WHERE hashtext(observation_id) & 3 > 0 AND resident_id IN"
        " (SELECT resident_id FROM ehr.encounter"
        "  WHERE facility_id = 'F03' AND discharged_on IS NULL)"
    )
    return airflow.trigger("tgage_nightly")


def test_a_broken_feed_fails_the_run_while_the_others_publish(broken_feed, site):
    assert broken_feed["state"] == "failed"
    [summary] = tasks(broken_feed, "summarise")
    assert (summary["state"], summary["try_number"]) == ("failed", 1)
    run = site.view("runs").iloc[-1]
    assert (run.status, run.as_of) == ("held", TODAY)
    scores = site.view("current_scores")
    assert set(scores.facility_id[scores.stale]) == {"F03"}
    published = site.rows(
        "SELECT facility_id FROM tgage_store.facility"
        " WHERE checked_run_id = %s AND held_since IS NULL",
        int(run.run_id),
    )
    assert set(published.facility_id) == set(scores.facility_id) - {"F03"}


def test_one_notice_names_the_cause(broken_feed, airflow, mailbox):
    [notice] = airflow.wait_for(lambda: mailbox.received)
    assert notice["subject"].startswith("tgage_nightly failed: Facility F03 is held")
    assert "tgage accept" in notice.get_body().get_content()


@pytest.fixture(scope="module")
def refit_without_gpu(broken_feed, airflow, site):
    """The GPU worker is gone, and the fit then fails on the CPU for want of TabPFN's weights."""
    airflow.stack.stop_services("gpu-worker")
    return airflow.trigger("tgage_refit", clock="tgage", backbone="tabpfn")


def test_with_no_gpu_worker_the_cpu_worker_takes_the_fit(refit_without_gpu):
    assert states(refit_without_gpu, "fit_candidate_on_gpu") == {"skipped"}
    [fit] = tasks(refit_without_gpu, "fit_candidate")
    assert (fit["queue"], fit["try_number"]) == ("default", 1)


def test_a_failed_step_is_the_runs_cause(refit_without_gpu, airflow, site, mailbox):
    assert refit_without_gpu["state"] == "failed"
    run = site.view("runs").iloc[-1]
    assert (run.kind, run.status) == ("refit", "failed")
    assert run.message.startswith("Cannot open TabPFN's weights")
    [notice] = airflow.wait_for(lambda: mailbox.received[1:])
    assert notice.get_body().get_content().count("Cannot open TabPFN") == 1
    assert states(refit_without_gpu, "announce_new_model") == {"upstream_failed"}


@pytest.fixture(scope="module")
def maintenance(refit_without_gpu, airflow):
    return airflow.trigger("tgage_maintenance")


def test_maintenance_does_not_wait_for_a_gpu_worker(maintenance):
    assert maintenance["state"] == "success"
    assert states(maintenance, "clear_old_caches_and_logs_on_gpu") == {"skipped"}


def test_no_resident_is_in_any_log_xcom_notice_or_validation_result(
    maintenance, airflow, site, mailbox
):
    folder = airflow.stack.folder
    said = {path: path.read_text() for path in folder.glob("[ls]*/**/*.log")}
    for table in airflow.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        said[table["tablename"]] = str(airflow.query(f'TABLE "{table["tablename"]}"'))
    said["notices"] = "".join(notice.get_body().get_content() for notice in mailbox.received)
    # Validation results are kept nowhere else.
    said["verdicts"] = site.view("runs").to_csv() + site.view("facilities").to_csv()
    for kind in ("xcom", "task_id=summarise"):
        assert any("F03 is held" in text for place, text in said.items() if kind in str(place))

    ids = site.rows(
        "SELECT resident_id AS id FROM ehr.resident UNION SELECT encounter_id FROM ehr.encounter"
        " UNION SELECT display_name FROM ehr.resident WHERE display_name IS NOT NULL"
    ).id
    words = {one for one in ids if one.isalnum()}
    phrases = [*PLANTED_VALUES, *(set(ids) - words)]
    assert PLANTED_VALUES[1] in set(site.view("quarantine").value)
    for place, text in said.items():
        assert not words & set(re.findall(r"[A-Za-z0-9]+", text)), place
        assert not [phrase for phrase in phrases if phrase in text], place


def test_it_listens_on_loopback_only_and_stops_cleanly(maintenance, airflow):
    mine = psutil.Process().children(recursive=True)
    services = [process for process in mine if process.status() != psutil.STATUS_ZOMBIE]
    listening = [
        connection.laddr.ip
        for connection in psutil.net_connections()
        if connection.status == "LISTEN" and connection.pid in {p.pid for p in services}
    ]
    assert set(listening) == {"127.0.0.1"}
    airflow.stack.stop()
    _, alive = psutil.wait_procs(services, timeout=10)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
