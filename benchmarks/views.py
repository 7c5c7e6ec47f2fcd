"""Times one facility's query on every view, as a restricted reader, at a national chain's size.

Run it as `python -m benchmarks.views`. It uses a cluster of its own, and removes it.
"""

import json
import resource
import statistics
import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import typer

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.jobs.access import grant
from tgage_jobs.jobs.drift import check_drift
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse import runs
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.guards import VIEWS
from tgage_jobs.warehouse.servers import Warehouse

_REPEATS = 5
_TARGET_MS = 100
_LARGEST = "F1"


def main(facilities: int = 26_618, residents: int = 200_000, history: int = 3_000_000) -> None:
    with TemporaryDirectory() as folder:
        cluster = PrivateCluster(Path(folder))
        url = cluster.start()
        try:
            warehouse = Warehouse(load_settings(database_url=url))
            warehouse.migrate()
            fill(url, facilities, residents, history)
            time_drift(warehouse)
            grant(warehouse, "reader", [_LARGEST])
            slowest = time_views(url)
        finally:
            cluster.stop()
    if slowest > _TARGET_MS:
        raise SystemExit(f"A view took {slowest:.0f} ms, and the target is {_TARGET_MS}.")


def fill(url: str, facilities: int, residents: int, history: int) -> None:
    parameters = {
        "facilities": facilities,
        "residents": residents,
        "history": history,
        "measures": json.dumps(list(MEASURES)[:30]),
        "as_of": date.today(),
    }
    with psycopg.connect(url, autocommit=True, cursor_factory=psycopg.ClientCursor) as connection:
        # Skips the checks of foreign keys, which would take longer than the rest.
        connection.execute("SET session_replication_role = replica; SET synchronous_commit = off")
        connection.execute(Path(__file__).with_suffix(".sql").read_text("utf-8"), parameters)
        connection.execute("CREATE ROLE reader LOGIN")
        connection.execute("VACUUM ANALYZE")


def time_drift(warehouse: Warehouse) -> None:
    """Also what fills `tgage.drift`. The first night makes the reference, so time the second."""
    with warehouse.results("read the night") as connection:
        night = runs.latest(connection, "score")
    assert night
    check_drift(warehouse, night)
    started, processor = time.perf_counter(), time.process_time()
    check_drift(warehouse, night)
    seconds, processor = time.perf_counter() - started, time.process_time() - processor
    with warehouse.results("count the drift") as connection:
        [(rows, drifted)] = connection.execute(
            "SELECT count(*), count(*) FILTER (WHERE drifted) FROM tgage_all.drift"
        ).fetchall()
        connection.execute("ANALYZE tgage_store.drift")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"Drift: {rows:,} comparisons, {drifted:,} flagged, in {seconds:.1f} s "
        f"({processor:.1f} s of CPU and {megabytes:.0f} MB outside Postgres).\n"
    )


def time_views(owner_url: str) -> float:
    print("| View | Rows | `SELECT *`, ms | With `WHERE facility_id`, ms |\n|---|--:|--:|--:|")
    slowest = 0.0
    reader_url = owner_url.replace("//tgage@", "//reader@")
    with psycopg.connect(reader_url, autocommit=True, prepare_threshold=None) as reader:
        for view in VIEWS:
            queries = [f"SELECT * FROM tgage.{view}"]
            found = reader.execute(queries[0])
            if "facility_id" in [column.name for column in found.description or []]:
                queries.append(f"{queries[0]} WHERE facility_id = '{_LARGEST}'")
            times = [_milliseconds(reader, query) for query in queries]
            slowest = max(slowest, *times)
            cells = [f"{each:.1f}" for each in times] + [""] * (2 - len(times))
            print(f"| `{view}` | {found.rowcount:,} | {' | '.join(cells)} |")
    return slowest


def _milliseconds(connection: psycopg.Connection, query: str) -> float:
    """The median, with planning and fetching."""
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        connection.execute(query).fetchall()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


if __name__ == "__main__":
    typer.run(main)
