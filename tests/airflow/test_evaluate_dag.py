"""The evaluation's DAG, run by Airflow's own command."""

import json
import os
import subprocess
import sys

from tgage_jobs.jobs.dag_files import copy_dag_files


def test_a_triggered_run_writes_the_report_that_was_asked_for(operator_url, operator, tmp_path):
    copy_dag_files(tmp_path / "dags")
    environment = os.environ | {
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "TGAGE_DATABASE_URL": operator_url,
        "TGAGE_EVALUATION_DIR": str(tmp_path / "reports"),
    }
    asked = json.dumps({"test_from": "2019-01-01", "as_of": str(operator.as_of)})
    for command in (["db", "migrate"], ["dags", "test", "tgage_evaluate", "--conf", asked]):
        done = subprocess.run(
            [sys.executable, "-m", "airflow", *command], env=environment, capture_output=True
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3_000:]

    [contents] = tmp_path.glob("reports/*-tgage/contents.json")
    facts = json.loads(contents.read_text())["facts"]
    assert facts["Records up to"] == str(operator.as_of)
    assert "before 2019-01-01" in facts["Split"]
    assert contents.with_name("report.html").exists()
