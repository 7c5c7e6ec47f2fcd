"""Reads a CSV file as people save it, or a Parquet file, as rows of text."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import duckdb

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.workspace import Workspace, identifier, literal

SUFFIXES = (".csv", ".tsv", ".parquet")
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50
MOST_BYTES_IN_A_ROW = 100_000
MOST_COLUMNS = 1_000
SPACES = " \t\n\r\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class Sheet:
    """`table` has `file_row`, as a spreadsheet numbers it, and `columns` as trimmed text.

    An empty cell is NULL. `ignored` are the headers that were not asked for.
    """

    file_name: str
    table: str
    columns: tuple[str, ...]
    ignored: tuple[str, ...]


@dataclass(frozen=True)
class _Cells:
    """An SQL source with `file_row`, and the SQL for the text under each header."""

    source: str
    headers: list[str]
    texts: list[str]


def read_sheet(
    workspace: Workspace, path: Path, table: str, wanted: Collection[str], required: Collection[str]
) -> Sheet:
    """Make `table` from the file's `wanted` columns, whatever their case and spacing."""
    by_key = {_header_key(name): name for name in wanted}
    try:
        if path.suffix.lower() == ".parquet":
            cells = _parquet_cells(workspace, path)
        else:
            cells = _csv_cells(workspace, path, by_key)
        names = [by_key.get(_header_key(header)) for header in cells.headers]
        _check_columns(path, names, required)
        texts = [f"{text} AS {name}" for name, text in zip(names, cells.texts, strict=True) if name]
        workspace.database.execute(
            f"CREATE TABLE {table} AS SELECT file_row, {', '.join(texts)} FROM {cells.source}"
        )
    except OSError as error:
        raise TGAgeError(f"Cannot read {path.name}: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise TGAgeError(f"{path.name} is not UTF-8 text. Save it as CSV UTF-8.") from None
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error:
        raise TGAgeError(f"{path.name} is damaged or cut short. Export it again.") from None
    ignored = (
        header.strip() for header, name in zip(cells.headers, names, strict=True) if not name
    )
    return Sheet(path.name, table, tuple(filter(None, names)), tuple(filter(None, ignored)))


def _header_key(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def _check_columns(path: Path, names: list[str | None], required: Collection[str]) -> None:
    if missing := [name for name in required if name not in names]:
        raise TGAgeError(
            f"{path.name} has no column {' or '.join(missing)}. "
            f"Its header must name {', '.join(required)}."
        )
    if doubled := [name for name in names if name and names.count(name) > 1]:
        raise TGAgeError(f"{path.name} has more than one column {doubled[0]}. Keep one.")


def _trimmed(text: str) -> str:
    # Postgres cannot store NUL, and dropping it could join two numbers into one.
    trimmed = f"trim(replace({text}, chr(0), '\ufffd'), '{SPACES}')"
    return f"nullif({trimmed}, '')"


def _parquet_cells(workspace: Workspace, path: Path) -> _Cells:
    path.open("rb").close()  # So that a file we may not read is not called damaged.
    # DuckDB takes a path for a pattern, and a folder may well be named "export [1]".
    link = workspace.folder / "input.parquet"
    link.unlink(missing_ok=True)
    link.symlink_to(path.resolve())
    file = f"read_parquet({literal(link)}, hive_partitioning = false)"
    headers, texts = [], []
    for header, kind, *_ in workspace.database.execute(f"DESCRIBE FROM {file}").fetchall():
        column = identifier(header)
        text = f"{column}::VARCHAR"
        if kind in ("DOUBLE", "FLOAT"):
            # pandas turns whole numbers into floats where one is missing: id 12 is not "12.0".
            text = rf"regexp_replace(nullif({text}, 'nan'), '\.0$', '')"
        headers.append(header)
        texts.append(_trimmed(text) if kind == "VARCHAR" else text)
    return _Cells(f"(SELECT file_row_number + 1 AS file_row, * FROM {file})", headers, texts)


def _csv_cells(workspace: Workspace, path: Path, known: Collection[str]) -> _Cells:
    body = workspace.folder / "input.csv"
    with path.open(encoding="utf-8-sig") as file, body.open("w", encoding="utf-8") as copy:
        lines = iter(lambda: file.readline(MOST_BYTES_IN_A_ROW), "")
        top = list(islice(lines, HEADER_WITHIN_ROWS))
        header_row, separator, headers = _find_header(path, top, known)
        # The copy has one kind of line end, and no empty line, which DuckDB would not count.
        for part in (top[header_row:], lines):
            copy.writelines(" \n" if line == "\n" else line for line in part)

    cells = [f"cell_{number}" for number in range(len(headers))]
    try:
        # Only padding is NULL, so that a short row can be told from one with empty cells.
        workspace.database.execute(f"""
            CREATE OR REPLACE TABLE cells AS
            SELECT row_number() OVER () + {header_row} AS file_row, *
            FROM read_csv(
                {literal(body)}, auto_detect = false, header = false, hive_partitioning = false,
                columns = {dict.fromkeys([*cells, "beyond"], "VARCHAR")},
                delim = {literal(separator)}, quote = '"', escape = '"', nullstr = chr(1),
                null_padding = true, parallel = false, max_line_size = {MOST_BYTES_IN_A_ROW}
            )
        """)
    except duckdb.InvalidInputException as error:
        # DuckDB's own message quotes the row.
        line = re.search(r"Error on Line: (\d+)", str(error))
        where = f"row {int(line[1]) + header_row}" if line else "a row"
        raise TGAgeError(
            f"In {path.name}, {where} has an unclosed quote, more cells than the header or over "
            f"{MOST_BYTES_IN_A_ROW:,} bytes. Mend it, or export the file again if it was cut short."
        ) from None
    finally:
        body.unlink()

    is_blank = f"{_trimmed('concat(' + ', '.join(cells) + ', beyond)')} IS NULL"
    repeats_header = " AND ".join(
        f"trim({cell}) = {literal(header.strip())}"
        for cell, header in zip(cells, headers, strict=True)
    )
    workspace.database.execute(f"DELETE FROM cells WHERE {is_blank} OR ({repeats_header})")
    first, is_short = workspace.row(f"""
        SELECT min(file_row), arg_min({cells[-1]} IS NULL, file_row) FROM cells
        WHERE {cells[-1]} IS NULL OR trim(beyond) <> ''
    """)
    if first:
        fault = (
            "fewer cells than the header. Mend it, or export the file again if it was cut short"
            if is_short
            else f"more cells than the header. Put quotes around a cell that holds {separator!r}"
        )
        raise TGAgeError(f"In {path.name}, row {first} has {fault}.")
    return _Cells("cells", headers, [_trimmed(cell) for cell in cells])


def _find_header(path: Path, top: list[str], known: Collection[str]) -> tuple[int, str, list[str]]:
    """The first row, with its separator, that names the most known columns."""
    candidates = [
        (row, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for row, line in enumerate(top, start=1)
        for separator in SEPARATORS
    ]
    named = [len({*map(_header_key, headers)} & {*known}) for *_, headers in candidates]
    if not any(named):
        raise TGAgeError(
            f"{path.name} has no header in its first {HEADER_WITHIN_ROWS} rows. "
            "Add a row that names the columns, separated by commas, semicolons, tabs or bars."
        )
    row, separator, headers = candidates[named.index(max(named))]
    while not headers[-1].strip():
        headers.pop()
    if len(headers) > MOST_COLUMNS:
        raise TGAgeError(f"{path.name} has over {MOST_COLUMNS:,} columns. Remove the unused ones.")
    return row, separator, headers
