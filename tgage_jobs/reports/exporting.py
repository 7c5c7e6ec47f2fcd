"""Streams a view into a CSV or a Parquet file."""

import codecs
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, Literal

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from psycopg import postgres
from psycopg.sql import SQL, Identifier

from tgage_jobs.atomic import replacing
from tgage_jobs.spreadsheets import defused
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import ARROW_TYPES

Format = Literal["csv", "parquet"]

_ROWS_AT_ONCE = 50_000
_TYPES = ARROW_TYPES | {postgres.types["timestamptz"].oid: pa.timestamp("us", "UTC")}


def views(connection: Connection) -> dict[str, bool]:
    """Each view, and whether its rows belong to facilities."""
    listed = connection.execute(
        "SELECT table_name::text, bool_or(column_name = 'facility_id')"
        " FROM information_schema.columns WHERE table_schema = 'tgage' GROUP BY 1 ORDER BY 1"
    )
    return dict(listed.fetchall())


def write_view(
    connection: Connection, view: str, only: Sequence[str], path: Path, kind: Format
) -> int:
    """Returns how many rows it wrote. JSON and arrays become text."""
    relation = Identifier("tgage", view)
    described = connection.execute(SQL("SELECT * FROM {} LIMIT 0").format(relation)).description
    types = {column.name: _TYPES.get(column.type_code) for column in described or []}
    schema = pa.schema({name: known or pa.string() for name, known in types.items()})
    columns = [
        SQL("{}" if known else "to_jsonb({}) #>> '{{}}'").format(Identifier(name))
        for name, known in types.items()
    ]
    query = SQL("SELECT {} FROM {}" + " WHERE facility_id = any(%s)" * bool(only)).format(
        SQL(", ").join(columns), relation
    )
    written = 0
    with (
        replacing(path) as partial,
        partial.open("wb") as file,
        _writer(file, schema, kind) as writer,
        connection.cursor("export", binary=True) as cursor,
    ):
        cursor.execute(query, [list(only)] if only else None)
        while rows := cursor.fetchmany(_ROWS_AT_ONCE):
            arrays = list(map(pa.array, zip(*rows, strict=True), schema.types))
            if kind == "csv":
                arrays = list(map(_for_a_spreadsheet, arrays))
            writer.write_table(pa.table(arrays, schema=schema))
            written += len(rows)
    return written


def _writer(
    file: BinaryIO, schema: pa.Schema, kind: Format
) -> pyarrow.csv.CSVWriter | pyarrow.parquet.ParquetWriter:
    if kind == "parquet":
        return pyarrow.parquet.ParquetWriter(file, schema)
    # Without the mark, Excel garbles accents in names.
    file.write(codecs.BOM_UTF8)
    return pyarrow.csv.CSVWriter(file, schema)


def _for_a_spreadsheet(values: pa.Array) -> pa.Array:
    if values.type != pa.string():
        return values
    distinct = values.dictionary_encode()
    safe = pa.array(map(defused, distinct.dictionary.to_pylist()), pa.string())
    return safe.take(distinct.indices)
