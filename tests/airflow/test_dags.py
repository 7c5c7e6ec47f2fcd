"""The DAG files as a site's own Airflow meets them."""

import json
import os
import subprocess
import sys
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest
from airflow.sdk import BaseNotifier
from airflow.sdk.exceptions import AirflowFailException, AirflowTaskTimeout
from airflow.secrets.environment_variables import EnvironmentVariablesBackend
from psycopg.conninfo import conninfo_to_dict

from tgage_jobs.errors import TGAgeError, TooFewDeathsError, TransientError
from tgage_jobs.jobs.dag_files import copy_dag_files
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score, start_night
from tgage_jobs.orchestration.connections import open_results_of, open_run, open_warehouse
from tgage_jobs.orchestration.night import has_slow_model
from tgage_jobs.orchestration.notices import notify_of_failure
from tgage_jobs.orchestration.steps import run_date, safe_failure

PARSE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
reached = []
watched = ("socket.connect", "sqlite3.connect", "subprocess.Popen")
sys.addaudithook(lambda event, arguments: event in watched and reached.append(event))
before = set(sys.modules)
bag = DagBag(sys.argv[1])
print(json.dumps({
    "errors": bag.import_errors,
    "reached": reached,
    "imported": sorted(set(sys.modules) - before),
    "queues": {name: sorted({t.queue for t in dag.tasks}) for name, dag in bag.dags.items()},
    "unexplained": [t.task_id for dag in bag.dags.values() for t in dag.tasks if not t.doc_md],
}))
"""


@pytest.fixture(scope="module", params=["", "cuda"], ids=["no GPU queue", "a GPU queue"])
def parsed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dags")
    copy_dag_files(folder)
    settings = {"TGAGE_GPU_QUEUE": request.param, "TGAGE_SITE_CATALOGUE": "/only/on/workers.toml"}
    command = [sys.executable, "-c", PARSE, folder]
    printed = subprocess.check_output(command, env=os.environ | settings, text=True)
    return SimpleNamespace(**json.loads(printed.splitlines()[-1]), gpu_queue=request.param)


def test_the_copied_files_parse_and_use_the_gpu_queue_only_if_there_is_one(parsed):
    assert parsed.errors == {}
    for dag_id in ("tgage_nightly", "tgage_refit", "tgage_maintenance"):
        assert set(parsed.queues[dag_id]) == {"default", parsed.gpu_queue} - {""}


def test_parsing_reaches_no_database_and_imports_nothing_heavy(parsed):
    assert parsed.reached == []
    heavy = {"duckdb", "great_expectations", "pandas", "psycopg", "tabpfn", "torch"}
    assert not heavy & set(parsed.imported)
    # libpq connects without Python's sockets, but only this package of ours can call it.
    assert "tgage_jobs.warehouse" not in parsed.imported


def test_every_task_explains_itself(parsed):
    assert parsed.unexplained == []


def test_the_cli_runs_without_airflow(database_url):
    script = "import sys; sys.modules['airflow'] = None; from tgage_jobs.cli import main; main()"
    environment = os.environ | {"TGAGE_DATABASE_URL": database_url}
    for command in ("migrate", "maintain"):
        assert subprocess.call([sys.executable, "-c", script, command], env=environment) == 0


@pytest.mark.parametrize(
    ("zone", "logical_date", "run_after", "asked", "expected"),
    [
        # By hand or by an asset, at 23:30 in Chicago: in summer, then once the clocks go back.
        ("America/Chicago", None, "2025-11-02 04:30", None, "2025-11-01"),
        ("America/Chicago", None, "2025-11-03 05:30", None, "2025-11-02"),
        # The same hour of UTC is past midnight once they go forward.
        ("America/Chicago", None, "2025-03-10 05:30", None, "2025-03-10"),
        # 04:00 in Sydney is the day before in UTC.
        ("Australia/Sydney", "2025-06-29 18:00", "2025-06-29 18:00", None, "2025-06-30"),
        # A backfill runs long after the night that it stands for.
        ("Europe/London", "2025-03-30 03:00", "2025-09-01 12:00", None, "2025-03-30"),
        ("America/Chicago", "2025-09-01 12:00", "2025-09-01 12:00", "2025-01-31", "2025-01-31"),
    ],
)
def test_a_runs_date_is_the_operators(monkeypatch, zone, logical_date, run_after, asked, expected):
    def in_utc(text):
        return text and datetime.fromisoformat(text).replace(tzinfo=UTC)

    monkeypatch.setenv("TGAGE_TIMEZONE", zone)
    run = SimpleNamespace(logical_date=in_utc(logical_date), run_after=in_utc(run_after))
    assert run_date({"dag_run": run, "params": {"as_of": asked}}) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    ("error", "is_retried", "cause"),
    [
        (TransientError("Cannot reach the mirror"), True, "Cannot reach the mirror"),
        (TooFewDeathsError("12 deaths"), False, "12 deaths"),
        (AirflowTaskTimeout("PID 7"), True, "The step fit ran past its time limit."),
        (KeyError("SECRET"), True, "The step fit was stopped by KeyError."),
    ],
)
def test_only_what_may_pass_is_retried(error, is_retried, cause, caplog):
    failure = safe_failure(error, "fit")
    assert isinstance(failure, AirflowFailException) != is_retried
    assert str(failure) == cause
    assert "SECRET" not in caplog.text


def test_only_a_night_with_a_tabpfn_model_wants_a_gpu(site, monkeypatch):
    monkeypatch.setenv("TGAGE_DATABASE_URL", site.url)
    begun_before = start_night(site.warehouse, None).run_id
    site.execute(
        """
        WITH copy AS (
            INSERT INTO tgage_store.model (run_id, clock, backbone, record, spec, arrays, sha256)
            SELECT %s, clock, 'tabpfn', record, spec, arrays, sha256 FROM tgage_store.model
            RETURNING model_id
        )
        INSERT INTO tgage_store.promotion (model_id, promoted_by) SELECT model_id, '' FROM copy
        """,
        begun_before,
    )
    assert not has_slow_model(begun_before)
    assert has_slow_model(start_night(site.warehouse, None).run_id)


class TestConnections:
    def test_airflows_connection_keeps_an_awkward_password_and_libpqs_options(self, monkeypatch):
        stored = {
            "conn_type": "postgres",
            "host": "replica.example.org",
            "port": 6432,
            "login": "reader",
            "password": "p@ss/w%rd +&=",
            "schema": "ehr",
            "extra": {"sslmode": "require", "cursor": "dictcursor"},
        }
        monkeypatch.setenv("AIRFLOW_CONN_TGAGE_MIRROR", json.dumps(stored))
        monkeypatch.setenv("TGAGE_DATABASE_URL", "postgresql:///results")
        assert conninfo_to_dict(open_warehouse().settings.mirror_url.get_secret_value()) == {
            "host": "replica.example.org",
            "port": "6432",
            "user": "reader",
            "password": "p@ss/w%rd +&=",
            "dbname": "ehr",
            "sslmode": "require",
        }

    def test_the_environment_comes_first(self, monkeypatch):
        monkeypatch.setenv("AIRFLOW_CONN_TGAGE_RESULTS", "postgres://someone@elsewhere/stored")
        monkeypatch.setenv("TGAGE_DATABASE_URL", "postgresql:///results")
        assert open_warehouse().results_url == "postgresql:///results"

    def test_a_worker_never_makes_a_private_cluster(self):
        with pytest.raises(TGAgeError, match="Add the Airflow connection tgage_results"):
            open_warehouse()


class TestAMirrorThatGoesMissing:
    """The results database has residents in a schema `ehr` of its own, which nobody means."""

    @pytest.fixture(autouse=True)
    def store(self, site, copy_site, _model_url, monkeypatch):
        site.wing("old", 2)
        remote = copy_site(_model_url)
        remote.wing("elm", 2)
        address = conninfo_to_dict(remote.url)
        stored = {"host": address["host"], "login": address["user"], "schema": address["dbname"]}
        store = SimpleNamespace(is_up=True)

        def read_secret(backend, conn_id, team_name=None):
            if not store.is_up:
                raise ConnectionError
            return json.dumps({"conn_type": "postgres", **stored})

        monkeypatch.setattr(EnvironmentVariablesBackend, "get_conn_value", read_secret)
        monkeypatch.setenv("TGAGE_DATABASE_URL", site.url)
        return store

    def test_a_step_waits_for_it_and_the_failure_can_still_be_recorded(self, store):
        run_id = start_night(open_warehouse(), None).run_id
        store.is_up = False
        with pytest.raises(TransientError, match="this run began with one outside"):
            open_run(run_id)
        assert open_results_of(run_id)[1].status == "running"
        store.is_up = True
        assert open_run(run_id)[0].mirror_is_remote

    def test_no_run_starts_without_it_until_the_move_is_declared(self, site, store):
        day = date(2024, 3, 1)
        score(open_warehouse(), day)
        store.is_up = False
        for start in (score, refit):
            with pytest.raises(TransientError, match="the last run read one outside"):
                start(open_warehouse(), day)
        assert set(site.view("current_scores").facility_id) == {"elm"}

        site.settings["mirror_url"] = site.url
        score(site.warehouse, day)
        assert start_night(open_warehouse(), day).remote_mirror is False

    def test_a_first_run_that_missed_it_goes_no_further_once_it_is_found(self, store):
        store.is_up = False
        run_id = start_night(open_warehouse(), None).run_id
        store.is_up = True
        with pytest.raises(TGAgeError, match="Start a new run"):
            open_run(run_id)


class Pager(BaseNotifier):
    template_fields = ("text",)

    def __init__(self, text):
        super().__init__()
        self.text, self.sent = text, []

    def notify(self, context):
        self.sent.append(self.text)


def test_a_sites_own_notifier_hears_of_each_failure(monkeypatch):
    from tgage_jobs.orchestration.dags import tgage_dag

    pager = Pager("{{ dag.dag_id }}: {{ cause }}")
    monkeypatch.setitem(sys.modules, "site_alerts", SimpleNamespace(pager=pager))
    monkeypatch.setenv("TGAGE_NOTIFIER", "site_alerts:pager")
    for reason in ("timed_out", "task_failure"):
        notify_of_failure({"dag": tgage_dag("tgage_other", "do more"), "reason": reason})
    assert pager.sent[0].startswith("tgage_other: The run passed its time limit")
    assert pager.sent[1].startswith("tgage_other: A task gave no cause: its worker was lost")
