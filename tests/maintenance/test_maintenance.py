import os
import time
from datetime import date

import pandas as pd
import pytest
from typer.testing import CliRunner

from tgage_jobs.cli import app
from tgage_jobs.jobs.maintenance import clear_stale_caches, expire_logs, tidy_results
from tgage_jobs.jobs.refit import start_refit
from tgage_jobs.jobs.score import score
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse import refit_frames


def write(path, days_old):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    os.utime(path, (time.time() - days_old * 86_400,) * 2)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def one_has_left(site):
    for name in site.wing("elm", 3):
        site.observe(name, "weight", "heavy", "kg")
    score(site.warehouse, date(2024, 3, 1))
    site.discharge("elm00", "2024-03-02")
    score(site.warehouse, date(2024, 3, 2))
    assert len(site.view("quarantine")) == 3


@pytest.mark.usefixtures("one_has_left")
class TestAfterAResidentHasLeft:
    def test_only_her_quarantined_rows_expire(self, site):
        assert tidy_results(site.warehouse)["Quarantined rows deleted"] == 1
        assert list(site.view("quarantine").index) == ["elm01", "elm02"]

    def test_they_stay_for_as_long_as_the_site_asks(self, site):
        site.settings["keep_quarantine_days"] = 36_500
        assert tidy_results(site.warehouse)["Quarantined rows deleted"] == 0

    def test_no_score_or_model_goes_however_old(self, site):
        site.execute("UPDATE tgage_store.run SET started_at = '2001-01-01'")
        views = ("clock_scores", "score_history", "models", "runs")
        before = {name: site.view(name) for name in views}
        assert "elm00" in before["score_history"].index
        tidy_results(site.warehouse)
        for name in views:
            pd.testing.assert_frame_equal(site.view(name), before[name])

    def test_the_planner_learns_the_tables_sizes(self, site):
        tidy_results(site.warehouse)
        known = site.rows("SELECT reltuples FROM pg_class WHERE relname = 'residence'")
        assert known.reltuples.tolist() == [2]


def test_a_run_that_died_is_closed_and_one_under_way_is_left(site):
    dead, under_way = (start_refit(site.warehouse, None).run_id for _ in range(2))
    for run_id, hours in ((dead, 25), (under_way, 23)):
        with site.warehouse.results("keep the cohort") as connection:
            refit_frames.save(connection, run_id, "rows", pd.DataFrame({"age": [80]}))
        site.execute(
            "UPDATE tgage_store.run SET started_at = now() - %s * interval '1h' WHERE run_id = %s",
            hours,
            run_id,
        )
    assert tidy_results(site.warehouse)["Dead runs closed"] == 1
    assert site.view("runs").status.tolist()[-2:] == ["failed", "running"]
    assert site.rows("SELECT run_id FROM tgage_store.refit_frame").run_id.tolist() == [under_way]


def test_caches_go_when_unused_and_half_written_ones_sooner(tmp_path):
    folder = tmp_path / "cache/tabpfn"
    for name, days_old in {"used": 13, "unused": 15, "partial-now": 0, "partial-left": 2}.items():
        write(folder / f"{name}.pt", days_old)
    assert clear_stale_caches(load_settings(home=tmp_path)) == {"Cache files deleted": 2}
    assert files_in(folder) == {"used.pt", "partial-now.pt"}


def test_only_our_own_old_logs_go(tmp_path):
    kept = {
        "dag_id=tgage_nightly/run_id=recent/task_id=a/attempt=1.log": 89,
        "dag_id=tgage_nightly/run_id=cleared/task_id=a/attempt=2.log": 1,
        "dag_id=payroll/run_id=old/task_id=a/attempt=1.log": 400,
        "dag_processor/2020-01-01/dags-folder/payroll.py.log": 400,
    }
    expired = {
        "dag_id=tgage_nightly/run_id=old/task_id=a/map_index=0/attempt=1.log": 91,
        "dag_id=tgage_nightly/run_id=cleared/task_id=a/attempt=1.log": 91,
        "dag_processor/2020-01-01/dags-folder/tgage_refit.py.log": 400,
    }
    for name, days_old in (kept | expired).items():
        write(tmp_path / name, days_old)
    assert expire_logs(load_settings(), tmp_path) == {"Log files deleted": 3}
    assert files_in(tmp_path) == set(kept)
    assert not (tmp_path / "dag_id=tgage_nightly/run_id=old").exists()


def test_the_command_says_what_it_did(site):
    result = CliRunner().invoke(app, ["maintain"], env={"TGAGE_DATABASE_URL": site.url})
    assert result.exit_code == 0
    assert "Dead runs closed: 0\n" in result.output
