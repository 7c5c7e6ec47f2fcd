"""The refit and the night at the size of the paper's source, and how they grow.

Run it as `python -m benchmarks.scale [PART ...]`. A site's nights need its refit to have run.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Annotated
from unittest.mock import patch

import psycopg
import typer

from benchmarks.measuring import print_table
from benchmarks.sites import NATIONAL, TENTH, TODAY, YESTERDAY, Site, Timing
from tgage_jobs.feeds.mirror_store import LOAD_LOG
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse.demo_results import forget_demo_results

_NIGHTS = {"first night": YESTERDAY, "next night": TODAY}
_SCORES = """
    SELECT md5(string_agg(line, '' ORDER BY line))
    FROM tgage.clock_scores, concat_ws(' ', resident_id, clock, biological_age) AS line
"""
_SIZE = """
    SELECT count(*), count(DISTINCT facility_id), (SELECT count(*) FROM ehr.observation),
        (SELECT count(*) FROM tgage_store.residence)
    FROM ehr.encounter
"""
Timings = Iterator[tuple[str, Timing]]


def refit(site: Site) -> Timings:
    with site.warehouse.results("start afresh") as connection:
        forget_demo_results(connection)
    yield "refit", site.tgage("refit", "--as-of", YESTERDAY, "--backbone", "hazard_net")


def nights(site: Site, schema: str = "ehr") -> Timings:
    """The first computes and writes every score. The next is an ordinary one."""
    forget_nights(site)
    for name, day in _NIGHTS.items():
        yield name, site.tgage("score", "--as-of", day, mirror_schema=schema)


def forget_nights(site: Site) -> None:
    with site.warehouse.results("forget the nights") as connection:
        connection.execute(
            "TRUNCATE tgage_store.facility, tgage_store.score_history, tgage_store.quarantine,"
            " tgage_store.drift CASCADE; DELETE FROM tgage_store.run WHERE kind = 'score'"
        )


def no_drivers(site: Site) -> Timings:
    forget_nights(site)
    for name, day in _NIGHTS.items():
        yield name, site.measure(_night_without_drivers, site, day)


def _night_without_drivers(site: Site, day: date) -> None:
    """With no watchlist a night writes no drivers either, as in a backfill."""
    from tgage_jobs.jobs.score import score

    with (
        patch("tgage_jobs.warehouse.earlier.extract", lambda *_: []),
        patch("tgage_jobs.explaining.night.ExplainedNight.watchlist", lambda *_: None),
    ):
        score(site.warehouse, day)


def longer_history(site: Site) -> Timings:
    yield from _nights_on_a_copy(site, "ehr_long", _sql("longer_history"))


def no_indexes(site: Site) -> Timings:
    yield from _nights_on_a_copy(site, "ehr_bare", "")


def _nights_on_a_copy(site: Site, schema: str, change: str) -> Timings:
    with site.warehouse.results("copy the mirror") as connection:
        if not connection.execute("SELECT to_regnamespace(%s)", [schema]).fetchall()[0][0]:
            connection.execute(f"CREATE SCHEMA {schema}; SET LOCAL search_path = {schema}")
            for table in (*RELATIONS, LOAD_LOG):
                connection.execute(f"CREATE TABLE {table} AS TABLE ehr.{table}")
            connection.execute(f"{change}; ANALYZE {', '.join(RELATIONS)}")
    # Or autovacuum's first pass over the copy would be counted as the night's work.
    with psycopg.connect(site.warehouse.results_url, autocommit=True) as connection:
        connection.execute(f"VACUUM {', '.join(f'{schema}.{table}' for table in RELATIONS)}")
    with _same_scores(site):
        yield from nights(site, schema)


@contextmanager
def _same_scores(site: Site) -> Iterator[None]:
    def digest() -> str:
        with site.warehouse.results("read the scores") as connection:
            return connection.execute(_SCORES).fetchall()[0][0]

    before = digest()
    yield
    if digest() != before:
        raise SystemExit("The copy of the mirror gave other scores than the mirror itself.")


def _sql(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text("utf-8")


PARTS = {
    "tenth-refit": (TENTH, refit),
    "tenth-nights": (TENTH, nights),
    "tenth-longer-history": (TENTH, longer_history),
    "tenth-no-indexes": (TENTH, no_indexes),
    "tenth-no-drivers": (TENTH, no_drivers),
    "national-refit": (NATIONAL, refit),
    "national-nights": (NATIONAL, nights),
    "national-no-indexes": (NATIONAL, no_indexes),
}


def rows(parts: list[str]) -> Iterator[list[str]]:
    """Ratios are to the same work on the tenth, where that ran too."""
    on_the_tenth: dict[str, Timing] = {}
    for part in parts:
        site, run = PARTS[part]
        with site.running():
            for work, timing in run(site):
                if part in ("tenth-refit", "tenth-nights"):
                    on_the_tenth[work] = timing
                ratios = ["", ""]
                if base := on_the_tenth.get(work):
                    wall = timing.cost.seconds / base.cost.seconds
                    ratios = [f"{wall:.2f}", f"{timing.cpu_seconds / base.cpu_seconds:.2f}"]
                yield [part, work, *timing.cells(), *ratios]


def size(site: Site) -> list[str]:
    with site.running() as warehouse, warehouse.results("count the rows") as connection:
        [counts] = connection.execute(_SIZE)
    return [site.name, *map("{:,}".format, counts)]


def main(parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None) -> None:
    if unknown := set(parts or ()) - set(PARTS):
        raise typer.BadParameter(f"there is no part {', '.join(unknown)}.")
    header = ["Part", "Work", *Timing.HEADER, "Wall ratio", "CPU ratio"]
    print_table(header, rows(parts or list(PARTS)))
    print()
    sites = dict.fromkeys(PARTS[part][0] for part in parts or PARTS)
    print_table(
        ["Site", "Encounters", "Facilities", "Observations", "In residence"], map(size, sites)
    )


if __name__ == "__main__":
    typer.run(main)
