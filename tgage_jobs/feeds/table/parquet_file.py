"""Tables in Parquet files."""

from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.grid import Added, Grid, as_text, check_size, trimmed


class ParquetFile(Grid):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.header_row = 0
        with path.open("rb") as opened:
            try:
                file = pq.ParquetFile(opened)
                self.width = len(file.schema_arrow)
                check_size(path, file.metadata.num_rows, self.width)
                self._table = file.read()
                self.texts = [[trimmed(as_text(cell)) for cell in row] for row in self.values()]
            except (pa.ArrowException, OSError, OverflowError):
                raise TGAgeError(f"{path.name} is damaged or cut short. Export it again.") from None

    def row_number(self, position: Any) -> Any:
        return position + 1

    def values(self) -> list[list[Any]]:
        # By way of text, a single-precision 12.1 does not become 12.100000381.
        columns = (
            column.cast("string").cast("double") if column.type == pa.float32() else column
            for column in self._table.columns
        )
        rows = zip(*(column.to_pylist() for column in columns), strict=True)
        return [self._table.column_names, *map(list, rows)]

    def save_with(self, added: Added, path: Path) -> None:
        table = self._table
        for at, name in enumerate(added.columns.column_names, start=added.at):
            put = table.set_column if at < self.width else table.add_column
            table = put(at, name, added.columns[name])
        pq.write_table(table.replace_schema_metadata(self._table.schema.metadata), path)


def write(rows: list[list[Any]], path: Path) -> None:
    """The header first. Parquet has no place for two columns of one name."""
    columns: dict[str, pa.Array] = {}
    for number, (header, *cells) in enumerate(zip_longest(*rows), start=1):
        name = as_text(header)
        columns[name if name and name not in columns else f"{name}_{number}"] = _column(cells)
    pq.write_table(pa.table(columns), path)


def _column(cells: list[Any]) -> pa.Array:
    kinds = {type(cell) for cell in cells if cell is not None}
    if len(kinds) == 1 or kinds <= {int, float}:
        return pa.array(cells)
    return pa.array([None if cell is None else as_text(cell) for cell in cells], "string")
