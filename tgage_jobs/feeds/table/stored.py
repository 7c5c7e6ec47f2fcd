"""What the mirror holds already about a table's residents."""

from dataclasses import dataclass

import pandas as pd
from psycopg.sql import SQL, Identifier

from tgage_jobs.feeds.mirror_store import mirror_origin
from tgage_jobs.warehouse.connections import Connection

# Marks the stays and readings that came from a table.
ID_PREFIX = "table:"

_THEIRS = "resident_id = any(%(ids)s::text[])"
_WANTED = {
    "facility": (["facility_id", "name"], "TRUE"),
    "resident": (["resident_id", "birth_date"], _THEIRS),
    "encounter": (
        ["encounter_id", "resident_id", "facility_id", "admitted_on", "discharged_on"],
        f"{_THEIRS} AND admitted_on IS NOT NULL",
    ),
    "observation": (
        ["observation_id", "resident_id", "code", "value", "unit", "observed_at"],
        f"{_THEIRS} AND starts_with(observation_id, %(prefix)s)",
    ),
}
_DATES = ("birth_date", "admitted_on", "discharged_on", "observed_at")


@dataclass(frozen=True)
class Stored:
    facilities: pd.DataFrame
    residents: pd.DataFrame
    encounters: pd.DataFrame
    observations: pd.DataFrame


def read_stored(connection: Connection, schema: str, ids: list[str], timezone: str) -> Stored:
    """Empty where no load has made the mirror."""
    is_ours = mirror_origin(connection, schema) == "loaded"
    connection.execute("SELECT set_config('TimeZone', %s, true)", [timezone])
    frames = []
    for relation, (columns, condition) in _WANTED.items():
        selected = ", ".join(f"{name}::date" if name in _DATES else name for name in columns)
        query = SQL(f"SELECT {selected} FROM {{}} WHERE {condition}")
        statement = query.format(Identifier(schema, relation))
        parameters = {"ids": ids, "prefix": ID_PREFIX}
        rows = connection.execute(statement, parameters).fetchall() if is_ours else []
        dates = {name: "datetime64[s]" for name in columns if name in _DATES}
        frames.append(pd.DataFrame(rows, columns=columns, dtype=object).astype(dates))
    return Stored(*frames)
