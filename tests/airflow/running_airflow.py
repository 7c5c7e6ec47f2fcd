"""A running Airflow as its user meets it: through the REST API, with the generated login."""

import time

import httpx
import psycopg
from psycopg.rows import dict_row

PATIENCE_SECONDS = 600


class RunningAirflow:
    def __init__(self, stack):
        self.stack = stack
        self.api = httpx.Client(base_url=f"{stack.url}/api/v2", timeout=60, trust_env=False)
        login = {"username": "admin", "password": stack.password}
        answer = self.api.post(f"{stack.url}/auth/token", json=login).raise_for_status()
        self.api.headers["Authorization"] = f"Bearer {answer.json()['access_token']}"

    def wait_for(self, find):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := find()):
            self.stack.check()
            assert time.monotonic() < deadline, f"Gave up waiting. See {self.stack.folder}."
            time.sleep(0.5)
        return found

    def query(self, text, *parameters):
        with psycopg.connect(self.stack.database_url, row_factory=dict_row) as connection:
            return connection.execute(text, parameters).fetchall()

    def runs(self, dag_id):
        return self.query("SELECT * FROM dag_run WHERE dag_id = %s ORDER BY id", dag_id)

    def finished(self, dag_id, number):
        """The DAG's run of that number, from 0, once it has ended, with its tasks."""
        [run] = self.wait_for(
            lambda: [run for run in self.runs(dag_id)[number : number + 1] if run["end_date"]]
        )
        address = f"/dags/{dag_id}/dagRuns/{run['run_id']}/taskInstances"
        run["tasks"] = self.api.get(address).raise_for_status().json()["task_instances"]
        return run

    def trigger(self, dag_id, **conf):
        number = len(self.runs(dag_id))
        body = {"logical_date": None, "conf": conf}
        self.api.post(f"/dags/{dag_id}/dagRuns", json=body).raise_for_status()
        return self.finished(dag_id, number)

    def start_backfill(self, dag_id, start, end):
        body = {"dag_id": dag_id, "from_date": start.isoformat(), "to_date": end.isoformat()}
        self.api.post("/backfills", json=body).raise_for_status()


def tasks(run, task_id):
    return [task for task in run["tasks"] if task["task_id"] == task_id]


def states(run, task_id):
    return {task["state"] for task in tasks(run, task_id)}
