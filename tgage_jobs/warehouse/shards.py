"""How a night's facilities are divided, and what became of each part."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from psycopg.types.json import Jsonb

from tgage_jobs.warehouse.connections import Connection

# Below this a shard's fixed costs outweigh its work.
_RESIDENTS_A_SHARD = 2_500


@dataclass(frozen=True)
class Outcome:
    """`held` gives each held facility's reasons."""

    counts: dict[str, int]
    held: dict[str, str] = field(default_factory=dict)


def divide(sizes: Mapping[str, int], most: int) -> list[list[str]]:
    """Whole facilities, the largest first, each to the shard that has least."""
    count = min(most, len(sizes), max(1, math.ceil(sum(sizes.values()) / _RESIDENTS_A_SHARD)))
    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [(0, number) for number in range(count)]
    for facility_id in sorted(sizes, key=lambda name: (-sizes[name], name)):
        load, number = loads[0]
        shards[number].append(facility_id)
        heapq.heapreplace(loads, (load + max(sizes[facility_id], 1), number))
    return shards


def save(connection: Connection, run_id: int, shards: list[list[str]]) -> None:
    connection.execute("DELETE FROM tgage_store.shard WHERE run_id = %s", [run_id])
    connection.cursor().executemany(
        "INSERT INTO tgage_store.shard (run_id, shard_number, facility_ids) VALUES (%s, %s, %s)",
        [(run_id, number, facility_ids) for number, facility_ids in enumerate(shards)],
    )


def facility_ids(connection: Connection, run_id: int, shard_number: int) -> list[str]:
    [(found,)] = connection.execute(
        "SELECT facility_ids FROM tgage_store.shard WHERE run_id = %s AND shard_number = %s",
        [run_id, shard_number],
    ).fetchall()
    return found


def record(connection: Connection, run_id: int, shard_number: int, outcome: Outcome) -> None:
    connection.execute(
        "UPDATE tgage_store.shard SET outcome = %s WHERE run_id = %s AND shard_number = %s",
        [Jsonb(asdict(outcome)), run_id, shard_number],
    )


def outcomes(connection: Connection, run_id: int) -> list[Outcome | None]:
    """None for a shard that has not published."""
    rows = connection.execute("SELECT outcome FROM tgage_store.shard WHERE run_id = %s", [run_id])
    return [outcome and Outcome(**outcome) for (outcome,) in rows]
