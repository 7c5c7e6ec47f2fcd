"""Reads what the pages show, a few thousand residents at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from psycopg.rows import namedtuple_row

from tgage_jobs.reports.residents import Resident, Row
from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection

_RESIDENTS_AT_ONCE = 2_000


@dataclass(frozen=True)
class Residents:
    scored: list[Resident]
    unscored: list[Row]


def facility_ids(connection: Connection) -> list[str]:
    return [
        row.facility_id for row in _rows(connection, "SELECT facility_id FROM tgage.facilities")
    ]


def facilities(connection: Connection, ids: Sequence[str]) -> list[Row]:
    return _rows(connection, read_sql("report/facilities"), {"facility_ids": list(ids)})


def drift(connection: Connection) -> list[Row]:
    """What has drifted across the operator. Empty for a reader of some facilities."""
    return _rows(
        connection,
        "SELECT aspect, measure, observed, expected FROM tgage.drift"
        " WHERE facility_id IS NULL AND drifted ORDER BY aspect, measure",
    )


def with_residents(
    connection: Connection, wanted: Sequence[Row]
) -> Iterator[tuple[Row, Residents]]:
    for batch in _batches(wanted):
        residents = _residents(connection, [facility.facility_id for facility in batch])
        yield from ((facility, residents[facility.facility_id]) for facility in batch)


def _batches(wanted: Sequence[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for facility in wanted:
        batch.append(facility)
        size += facility.census + 1
        if size >= _RESIDENTS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _residents(connection: Connection, ids: list[str]) -> dict[str, Residents]:
    def read(name: str) -> list[Row]:
        return _rows(connection, read_sql(f"report/{name}"), {"facility_ids": ids})

    listed = {row.resident_id: row for row in read("listed")}
    drivers, trends = defaultdict(list), defaultdict(list)
    for row in read("drivers"):
        drivers[row.resident_id].append(row)
    # By facility too: someone's scores from an earlier home are not this one's to read.
    for row in read("trend"):
        trends[row.facility_id, row.resident_id].append(row)

    residents = {facility_id: Residents([], []) for facility_id in ids}
    for row in read("scored"):
        who = row.resident_id
        resident = Resident(row, listed.get(who), drivers[who], trends[row.facility_id, who])
        residents[row.facility_id].scored.append(resident)
    for row in read("unscored"):
        residents[row.facility_id].unscored.append(row)
    return residents


def _rows(connection: Connection, query: str, parameters: Any = None) -> list[Row]:
    cursor = connection.cursor(row_factory=namedtuple_row, binary=True)
    return cursor.execute(query, parameters).fetchall()
