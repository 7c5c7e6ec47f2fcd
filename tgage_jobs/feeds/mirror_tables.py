"""Writes one batch to one table of the mirror."""

import io
from collections.abc import Iterable, Iterator
from math import ceil

import psycopg
import pyarrow.csv
from psycopg.sql import SQL, Composable, Identifier

from tgage_jobs.feeds.batches import ROWS_PER_CHUNK, Batch
from tgage_jobs.feeds.identities import refuse_collisions
from tgage_jobs.feeds.load_report import Taken, rows
from tgage_jobs.progress import step, track

INDEXES: dict[str, list[tuple[str, ...]]] = {
    "observation": [("resident_id", "observed_at")],
    "encounter": [("resident_id",), ("facility_id",)],
}
REFERENCES = {"resident_id": "resident", "facility_id": "facility"}


def create_from(connection: psycopg.Connection, schema: str, batch: Batch) -> Taken:
    """Indexes are built once the rows are in, which is several times faster."""
    relation, table = batch.relation, Identifier(schema, batch.relation.name)
    columns = SQL(", ").join(
        SQL("{} {}").format(Identifier(name), SQL(kind)) for name, kind in relation.columns.items()
    )
    connection.execute(SQL("CREATE TABLE {} ({})").format(table, columns))
    _copy(connection, table, batch)
    with step(f"Indexing {relation.name}"):
        connection.execute(
            SQL("ALTER TABLE {} ADD PRIMARY KEY ({})").format(table, _each("{0}", relation.key))
        )
        for index in INDEXES.get(relation.name, ()):
            connection.execute(SQL("CREATE INDEX ON {} ({})").format(table, _each("{0}", index)))
        connection.execute(SQL("ANALYZE {}").format(table))
    return Taken(batch.count, 0, 0, (*batch.notes, *_orphans(connection, schema, table, batch)))


def merge_from(connection: psycopg.Connection, schema: str, batch: Batch, check_ids: bool) -> Taken:
    """Add new rows and correct changed ones, in the batch's columns alone."""
    relation, table = batch.relation, Identifier(schema, batch.relation.name)
    incoming = Identifier("pg_temp", "incoming")
    connection.execute(SQL("CREATE TEMPORARY TABLE {} (LIKE {})").format(incoming, table))
    _copy(connection, incoming, batch)
    connection.execute(SQL("ANALYZE {}").format(incoming))
    if check_ids:
        refuse_collisions(connection, relation, table, incoming)
    parts = {
        "table": table,
        "incoming": incoming,
        "columns": _each("{0}", batch.columns),
        "same_key": _each("stored.{0} = incoming.{0}", relation.key, " AND "),
        "differs": _each("stored.{0} IS DISTINCT FROM incoming.{0}", batch.columns, " OR "),
        "emptied": _each(
            "count(*) FILTER (WHERE stored.{0} IS NOT NULL AND incoming.{0} IS NULL)", batch.columns
        ),
        "assignments": _each("{0} = incoming.{0}", batch.columns),
    }
    compare = SQL("""
        SELECT count(*), count(*) FILTER (WHERE {differs}), {emptied}
        FROM {table} AS stored JOIN {incoming} ON {same_key}
    """)
    correct = SQL("""
        UPDATE {table} AS stored SET {assignments} FROM {incoming} WHERE {same_key} AND ({differs})
    """)
    add = SQL("""
        INSERT INTO {table} ({columns}) SELECT {columns} FROM {incoming}
        WHERE NOT EXISTS (SELECT FROM {table} AS stored WHERE {same_key})
    """)
    with step(f"Merging {relation.name}"):
        ((known, corrected, *emptied),) = connection.execute(compare.format(**parts)).fetchall()
        if corrected:
            connection.execute(correct.format(**parts))
        if known < batch.count:
            connection.execute(add.format(**parts))
        connection.execute(SQL("ANALYZE {}").format(table))
    notes = (
        *batch.notes,
        *(
            f"emptied the stored {column} of {rows(count)}, as the file has it empty"
            for column, count in zip(batch.columns, emptied, strict=True)
            if count
        ),
        *_orphans(connection, schema, incoming, batch),
    )
    connection.execute(SQL("DROP TABLE {}").format(incoming))
    return Taken(batch.count - known, corrected, known - corrected, notes)


def _each(template: str, columns: Iterable[str], separator: str = ", ") -> Composable:
    return SQL(separator).join(SQL(template).format(Identifier(name)) for name in columns)


def _copy(connection: psycopg.Connection, table: Identifier, batch: Batch) -> None:
    # FREEZE spares the first night a rewrite of every page of a new table.
    statement = SQL("COPY {} ({}) FROM STDIN (FORMAT csv, ENCODING 'UTF8', FREEZE)")
    options = pyarrow.csv.WriteOptions(include_header=False)
    total = ceil(batch.count / ROWS_PER_CHUNK)
    with connection.cursor().copy(statement.format(table, _each("{0}", batch.columns))) as copy:
        for chunk in track(batch.chunks, f"Loading {batch.relation.name}", total):
            text = io.BytesIO()
            pyarrow.csv.write_csv(chunk, text, options)
            copy.write(text.getbuffer())


def _orphans(
    connection: psycopg.Connection, schema: str, table: Identifier, batch: Batch
) -> Iterator[str]:
    """Such rows are kept, since a later load may bring what they refer to."""
    query = SQL("""
        SELECT count(*) FROM {0} AS child
        WHERE NOT EXISTS (SELECT FROM {1} AS parent WHERE parent.{2} = child.{2})
    """)
    for column, parent in REFERENCES.items():
        if column in batch.columns and parent != batch.relation.name:
            statement = query.format(table, Identifier(schema, parent), Identifier(column))
            ((count,),) = connection.execute(statement).fetchall()
            if count:
                yield f"took {rows(count)} whose {column} is not in {parent}"
