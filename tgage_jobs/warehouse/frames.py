"""Data frames out of Postgres, and into it."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from psycopg import postgres, sql

from tgage_jobs.warehouse.connections import Connection

# Fixed by the column's type, so that a frame has the same dtypes when it is empty.
ARROW_TYPES = {
    postgres.types[name].oid: arrow_type
    for name, arrow_type in {
        "text": pa.string(),
        "bool": pa.bool_(),
        "int2": pa.int16(),
        "int4": pa.int32(),
        "int8": pa.int64(),
        "float8": pa.float64(),
        "date": pa.date32(),
    }.items()
}


def read_frame(connection: Connection, query: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    cursor = connection.execute(query, parameters, binary=True)
    described = cursor.description or []
    columns = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(described)
    table = pa.table(
        {
            column.name: pa.array(values, ARROW_TYPES[column.type_code])
            for column, values in zip(described, columns, strict=True)
        }
    )
    return table.to_pandas(date_as_object=False)


def copy_frame(
    connection: Connection, table: str, frame: pd.DataFrame, schema: str = "pg_temp"
) -> None:
    """Append the frame to a table, by column name. NaN becomes NULL."""
    text = io.BytesIO()
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), text)
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv, HEADER)").format(
        sql.Identifier(schema, table), sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    )
    with connection.cursor().copy(statement) as copy:
        copy.write(text.getbuffer())


def packed(frame: pd.DataFrame) -> bytes:
    return frame.to_parquet(compression="zstd", index=False)


def unpacked(parts: Sequence[bytes], keep: np.ndarray | None = None) -> pd.DataFrame:
    """Packed frames end to end. A column at a time, so a cohort is never in memory twice."""
    files = [pyarrow.parquet.ParquetFile(pa.BufferReader(part)) for part in parts]

    def column(name: str) -> pd.Series:
        pieces = [file.read([name], use_threads=False) for file in files]
        whole = pa.concat_tables(pieces, promote_options="default")
        return (whole if keep is None else whole.filter(keep)).to_pandas()[name]

    return pd.DataFrame({name: column(name) for name in files[0].schema_arrow.names}, copy=False)
