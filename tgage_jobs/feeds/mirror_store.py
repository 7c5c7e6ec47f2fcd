"""Whose mirror a schema is, and loads into one that is ours. The caller commits."""

from collections.abc import Collection, Iterable
from typing import Literal

import psycopg
from psycopg.sql import SQL, Identifier

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import Batch
from tgage_jobs.feeds.load_report import Taken
from tgage_jobs.feeds.mirror_tables import create_from, merge_from
from tgage_jobs.relations import RELATIONS

Origin = Literal["synthetic", "loaded", "foreign"]

# One row for each relation of each load. It also marks the schema, and those tables, as ours.
LOAD_LOG = "tgage_loads"
_CREATE_LOG = SQL("""
    CREATE TABLE {log} (
        loaded_at timestamptz NOT NULL DEFAULT now(),
        source text NOT NULL,
        synthetic boolean NOT NULL,
        relation text NOT NULL,
        new bigint NOT NULL,
        corrected bigint NOT NULL,
        unchanged bigint NOT NULL,
        notes text[] NOT NULL
    );
    COMMENT ON TABLE {log} IS 'What each tgage load brought. Without it, no load writes here.'
""")


def mirror_origin(connection: psycopg.Connection, schema: str) -> Origin | None:
    """None where there is no such schema, or an empty one."""
    present = _relations_in(connection, schema)
    if LOAD_LOG not in present:
        return "foreign" if present else None
    query = SQL("SELECT 1 FROM {} WHERE synthetic").format(Identifier(schema, LOAD_LOG))
    return "synthetic" if connection.execute(query).fetchone() else "loaded"


def drop_synthetic_mirror(connection: psycopg.Connection, schema: str) -> None:
    """Drop the tables that synthetic loads made. Refuses any other mirror."""
    _lock(connection, schema)
    origin = mirror_origin(connection, schema)
    if origin is None:
        return
    if origin != "synthetic":
        raise TGAgeError(
            f"The mirror in schema {schema} is not synthetic, so it stays. "
            "Set TGAGE_MIRROR_SCHEMA to another schema."
        )
    for name in (*_our_tables(connection, schema), LOAD_LOG):
        connection.execute(SQL("DROP TABLE {}").format(Identifier(schema, name)))


def store_batches(
    connection: psycopg.Connection,
    schema: str,
    relations: Collection[str],
    batches: Iterable[Batch],
    *,
    source: str,
    timezone: str,
    synthetic: bool,
    check_ids: bool = False,
) -> dict[str, Taken]:
    """Write a batch for each of `relations`, facilities and residents first, or else nothing.

    `batches` may be lazy: none is asked for until the mirror is known to be ours to write.
    `check_ids` refuses a load whose ids seem to be another source's.
    """
    with connection.transaction():
        _lock(connection, schema)
        ours = _claim(connection, schema, relations, synthetic)
        ((session_zone,),) = connection.execute("SHOW TimeZone").fetchall()
        # Postgres reads a time that has no zone in this one.
        connection.execute("SELECT set_config('TimeZone', %s, true)", [timezone])
        report = {}
        for batch in batches:
            name = batch.relation.name
            if name in ours:
                taken = merge_from(connection, schema, batch, check_ids)
            else:
                taken = create_from(connection, schema, batch)
            counts = (taken.new, taken.corrected, taken.unchanged)
            connection.execute(
                SQL("INSERT INTO {} VALUES (DEFAULT, %s, %s, %s, %s, %s, %s, %s)").format(
                    Identifier(schema, LOAD_LOG)
                ),
                [source, synthetic, name, *counts, list(taken.notes)],
            )
            report[name] = taken
        connection.execute("SELECT set_config('TimeZone', %s, true)", [session_zone])
    return report


def _lock(connection: psycopg.Connection, schema: str) -> None:
    connection.execute(
        "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"tgage load {schema}"]
    )


def _claim(
    connection: psycopg.Connection, schema: str, relations: Collection[str], synthetic: bool
) -> set[str]:
    """Refuse a load that does not belong here, or else return the tables that earlier ones made."""
    origin = mirror_origin(connection, schema)
    ours = _our_tables(connection, schema) if origin in ("synthetic", "loaded") else set()
    elsewhere = "Set TGAGE_MIRROR_SCHEMA to a new schema."
    if origin == "foreign" or (_relations_in(connection, schema) - ours) & {*relations}:
        raise TGAgeError(
            f"Schema {schema} has tables or views that tgage did not create, and a load never "
            f"writes to those. {elsewhere}"
        )
    if origin and synthetic != (origin == "synthetic"):
        held, brought = ("real", "synthetic") if synthetic else ("synthetic", "real")
        raise TGAgeError(
            f"The mirror in schema {schema} holds {held} residents, and {brought} ones must not "
            f"join them. {elsewhere}"
        )
    needed = [name for name, relation in RELATIONS.items() if not relation.may_be_absent]
    if missing := [name for name in needed if name not in {*ours, *relations}]:
        raise TGAgeError(
            f"This load has no {' or '.join(missing)}, and nor has the mirror. "
            f"A first load needs {', '.join(needed)}."
        )
    if origin is None:
        # IF NOT EXISTS would need the right to create schemas even where one was made for us.
        exists = connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = %s", [schema])
        if not exists.fetchone():
            connection.execute(SQL("CREATE SCHEMA {}").format(Identifier(schema)))
        connection.execute(_CREATE_LOG.format(log=Identifier(schema, LOAD_LOG)))
    return ours


def _relations_in(connection: psycopg.Connection, schema: str) -> set[str]:
    # Unlike information_schema, pg_class also lists what this role may not read.
    query = """
        SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE nspname = %s
    """
    return {name for (name,) in connection.execute(query, [schema])}


def _our_tables(connection: psycopg.Connection, schema: str) -> set[str]:
    query = SQL("SELECT DISTINCT relation FROM {}").format(Identifier(schema, LOAD_LOG))
    return {name for (name,) in connection.execute(query)} & _relations_in(connection, schema)
