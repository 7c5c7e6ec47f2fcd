"""The record of each night and refit, which its later steps and retries work from."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection

Kind = Literal["score", "refit"]
Status = Literal["running", "succeeded", "held", "refused", "failed"]


@dataclass(frozen=True)
class Run:
    run_id: int
    as_of: date
    backfill: bool
    synthetic: bool
    remote_mirror: bool | None  # None for a run of the first release.
    primary_clock: str
    models: dict[str, int]
    status: Status
    counts: dict[str, Any]
    message: str | None


def start(
    connection: Connection,
    kind: Kind,
    as_of: date,
    *,
    primary_clock: str,
    synthetic: bool,
    remote_mirror: bool,
    whole_operator: bool,
) -> Run:
    parameters = {
        "kind": kind,
        "as_of": as_of,
        "primary_clock": primary_clock,
        "synthetic": synthetic,
        "remote_mirror": remote_mirror,
        "whole_operator": whole_operator,
    }
    [(run_id,)] = connection.execute(read_sql("store/start_run"), parameters).fetchall()
    return get(connection, run_id)


def get(connection: Connection, run_id: int) -> Run:
    query = f"SELECT {', '.join(Run.__annotations__)} FROM tgage_store.run WHERE run_id = %s"
    [run] = connection.cursor(row_factory=class_row(Run)).execute(query, [run_id]).fetchall()
    return run


def latest(connection: Connection, kind: Kind) -> Run | None:
    [(run_id,)] = connection.execute(
        "SELECT max(run_id) FROM tgage_store.run WHERE kind = %s AND NOT backfill", [kind]
    ).fetchall()
    return run_id and get(connection, run_id)


def last_read_remote_mirror(connection: Connection) -> bool:
    """A run that failed may have been given a wrong address, and so does not count."""
    last = connection.execute(
        "SELECT remote_mirror FROM tgage_store.run WHERE status <> 'failed'"
        " ORDER BY run_id DESC LIMIT 1"
    ).fetchone()
    return bool(last and last[0])


def add_counts(connection: Connection, run_id: int, counts: dict[str, Any]) -> None:
    connection.execute(
        "UPDATE tgage_store.run SET counts = counts || %s WHERE run_id = %s",
        [Jsonb(counts), run_id],
    )


def finish(connection: Connection, run_id: int, status: Status, message: str | None = None) -> Run:
    connection.execute(
        "UPDATE tgage_store.run SET status = %s, message = %s, finished_at = now()"
        " WHERE run_id = %s",
        [status, message, run_id],
    )
    connection.execute("DELETE FROM tgage_store.refit_frame WHERE run_id = %s", [run_id])
    return get(connection, run_id)
