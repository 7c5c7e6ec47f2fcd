"""Crashes, retries, readers and other runs."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pandas as pd
import psycopg
import pytest

from tgage_jobs.errors import TGAgeError, TransientError
from tgage_jobs.jobs.lifecycle import StoredClocks
from tgage_jobs.jobs.score import finish_night, plan_shards, score_shard, start_night


def planned(site, as_of):
    run = start_night(site.warehouse, date.fromisoformat(as_of))
    assert plan_shards(site.warehouse, run) == [0]
    return run


def complete(site, run):
    score_shard(site.warehouse, run, 0, StoredClocks(site.warehouse))
    return finish_night(site.warehouse, run)


def wait_for_blocked(site, count):
    query = "SELECT DISTINCT pid FROM pg_locks WHERE NOT granted"
    for _ in range(1200):
        if len(waiting := site.rows(query)) >= count:
            return waiting.pid.tolist()
        time.sleep(0.05)
    pytest.fail("The run never reached the lock.")


@pytest.fixture
def changed_since_last_night(site, night):
    names = site.wing("elm", 4)
    night("2024-03-01")
    for name in names[1:]:
        site.vitals(name, on="2024-03-02", pulse=100)
    site.discharge(names[0], "2024-03-02")


@pytest.fixture
def last_step_blocked(site):
    """Stops a publishing transaction when it has written everything but the history."""
    with psycopg.connect(site.url) as blocker:
        yield lambda: blocker.execute("LOCK tgage_store.score_history IN SHARE MODE").connection


def test_a_run_keeps_the_models_that_it_started_with(site, promote_a_copy):
    site.wing("elm", 2)
    run = planned(site, "2024-03-01")
    promote_a_copy()
    complete(site, run)
    assert set(site.view("clock_scores").model_id) == {
        run.models["tgage"],
        run.models["tgage_plus"],
    }


def test_a_shard_may_be_retried(site):
    site.wing("elm", 2)
    run = planned(site, "2024-03-01")
    complete(site, run)
    scores, history = site.view("clock_scores"), site.view("score_history")
    assert complete(site, run).status == "succeeded"
    pd.testing.assert_frame_equal(site.view("clock_scores"), scores)
    pd.testing.assert_frame_equal(site.view("score_history"), history)


def test_a_night_with_a_shard_missing_has_failed(site):
    site.wing("elm", 2)
    run = finish_night(site.warehouse, planned(site, "2024-03-01"))
    assert (run.status, run.message) == ("failed", "1 of 1 shards did not publish.")


@pytest.mark.usefixtures("changed_since_last_night")
class TestWhilePublishing:
    def test_a_reader_sees_the_old_night_whole_and_then_the_new(
        self, site, night, last_step_blocked
    ):
        old = site.view("current_scores")
        with ThreadPoolExecutor() as pool:
            blocker = last_step_blocked()
            running = pool.submit(night, "2024-03-02")
            wait_for_blocked(site, 1)
            meanwhile = site.view("current_scores")
            blocker.rollback()
        pd.testing.assert_frame_equal(meanwhile, old)
        assert running.result().status == "succeeded"
        assert (site.view("current_scores").biological_age > old.biological_age[1:]).all()

    def test_a_crash_writes_nothing_and_the_next_run_gives_the_same_scores(
        self, site, night, last_step_blocked
    ):
        old = site.view("current_scores")
        with ThreadPoolExecutor() as pool:
            blocker = last_step_blocked()
            running = pool.submit(night, "2024-03-02")
            site.execute("SELECT pg_terminate_backend(%s)", *wait_for_blocked(site, 1))
            with pytest.raises(TransientError, match="Could not publish the scores"):
                running.result()
            blocker.rollback()
        pd.testing.assert_frame_equal(site.view("current_scores"), old.assign(stale=True))

        night("2024-03-02")
        after_crash = site.view("clock_scores")
        site.execute("TRUNCATE tgage_store.facility CASCADE")
        night("2024-03-02")
        pd.testing.assert_frame_equal(after_crash, site.view("clock_scores"))

    def test_two_runs_at_once_do_no_harm(self, site, night, last_step_blocked):
        with ThreadPoolExecutor() as pool:
            blocker = last_step_blocked()
            first = pool.submit(night, "2024-03-02")
            wait_for_blocked(site, 1)
            second = pool.submit(night, "2024-03-02")
            wait_for_blocked(site, 2)
            blocker.rollback()
        assert first.result().counts["scores_written"] > 0
        assert second.result().status == "succeeded"
        assert second.result().counts["history_rows"] == 0
        assert len(site.view("current_scores")) == 3

    def test_a_slow_run_skips_what_a_later_one_published(self, site, night):
        slow = planned(site, "2024-03-01")
        night("2024-03-02")
        later = site.view("clock_scores")
        assert complete(site, slow).counts["facilities_skipped"] == 1
        pd.testing.assert_frame_equal(site.view("clock_scores"), later)


def test_a_slow_run_does_not_take_back_a_resident_who_has_moved(site, night):
    site.wing("elm", 2)
    slow = planned(site, "2024-03-01")
    site.stay("elm00", "2024-03-02", facility="oak")
    night("2024-03-02", only=["oak"])
    complete(site, slow)
    assert site.view("current_scores").facility_id.to_dict() == {"elm01": "elm", "elm00": "oak"}


def test_a_damaged_model_scores_nobody(site, night):
    site.wing("elm", 2)
    site.execute(
        "ALTER TABLE tgage_store.model DISABLE TRIGGER immutable;"
        "UPDATE tgage_store.model SET arrays = set_bit(arrays, 50000, 1 - get_bit(arrays, 50000))"
        " WHERE clock = 'tgage'"
    )
    with pytest.raises(TGAgeError, match="is damaged"):
        night()
    assert site.view("clock_scores").empty
