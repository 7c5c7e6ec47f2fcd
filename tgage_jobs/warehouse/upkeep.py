"""The statements that keep the results database in order."""

from datetime import date, timedelta

from psycopg.sql import SQL, Identifier

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse import runs
from tgage_jobs.warehouse.connections import Connection, connect, reported_as


def close_dead_runs(connection: Connection, older_than: timedelta) -> int:
    dead = connection.execute(
        "SELECT run_id FROM tgage_store.run"
        " WHERE status = 'running' AND started_at < now() - %s FOR NO KEY UPDATE",
        [older_than],
    ).fetchall()
    for (run_id,) in dead:
        runs.finish(connection, run_id, "failed", "It never finished: its process was stopped.")
    return len(dead)


def expire_quarantine(connection: Connection, keep_from: date) -> int:
    return connection.execute(read_sql("store/expire_quarantine"), {"as_of": keep_from}).rowcount


def vacuum_and_analyse(url: str) -> int:
    with reported_as("refresh the statistics"), connect(url, "the results database") as connection:
        connection.autocommit = True  # VACUUM refuses a transaction.
        tables = connection.execute(
            "SELECT schemaname, tablename FROM pg_tables WHERE schemaname = 'tgage_store'"
        ).fetchall()
        # Truncating takes a lock that would make readers wait.
        vacuum = SQL("VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {}")
        connection.execute(vacuum.format(SQL(", ").join(Identifier(*name) for name in tables)))
    return len(tables)
