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
SUMMARY_WORDS = "(grand |sub)?(totals?|sum|count|average|avg|mean|median)"
# A row's cells, joined by spaces: one of those words, and then nothing but figures.
_TOTAL = rf"(?i)\s*{SUMMARY_WORDS}:?(\s+[-+]?[\d.,]+(e[-+]\d+|%)?)*\s*"
# When it pads rows, DuckDB lets an unclosed quote swallow the rest of a file, and so this line.
_LAST_LINE = "\x02end"
_MEND = "Mend it, or export the file again if it was cut short."


@dataclass(frozen=True)
class Sheet:
    """`table` has `file_row`, as a spreadsheet numbers it, and `columns` as trimmed text.

    An empty cell is NULL. `ignored` are the headers that were not asked for, and `totals` counts
    the rows that were left for summing up the others.
    """

    file_name: str
    table: str
    columns: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    totals: int = 0


@dataclass(frozen=True)
class _Header:
    row: int
    separator: str
    names: list[str]


@dataclass(frozen=True)
class _Cells:
    """An SQL source with `file_row`, and the SQL for the text under each header."""

    source: str
    headers: list[str]
    texts: list[str]
    totals: int = 0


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
    columns = tuple(filter(None, names))
    return Sheet(path.name, table, columns, tuple(filter(None, ignored)), cells.totals)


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
    # Postgres cannot store NUL. Dropping one inside a cell could join two numbers into one.
    return f"nullif(trim(replace({text}, chr(0), ' '), '{SPACES}'), '')"


def _parquet_cells(workspace: Workspace, path: Path) -> _Cells:
    path.open("rb").close()  # So that a file we may not read is not called damaged.
    file = f"read_parquet({workspace.plain_name(path)}, hive_partitioning = false)"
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
        header = _find_header(path, top, known)
        # The copy has one kind of line end, and no empty line, which DuckDB would not count.
        for part in (top[header.row :], lines):
            copy.writelines(" \n" if line == "\n" else line for line in part)
        copy.write(f"\n{_LAST_LINE}\n")
    # One more than the header has, to catch a row that spills over.
    cells = [f"cell_{number}" for number in range(len(header.names) + 1)]
    _split_rows(workspace, path, body, header, cells)
    body.unlink()

    width = max(number for number, name in enumerate(header.names, start=1) if name.strip())
    named = dict(zip(cells[:width], header.names, strict=False))
    repeats_header = " AND ".join(
        f"trim({cell}) = {literal(name.strip())}" for cell, name in named.items()
    )
    workspace.database.execute(f"DELETE FROM cells WHERE {_blank(cells)} OR ({repeats_header})")
    (totals,) = workspace.row(
        f"DELETE FROM cells WHERE regexp_full_match(concat_ws(' ', {', '.join(cells)}), '{_TOTAL}')"
    )
    is_short = f"{cells[width - 1]} IS NULL"
    if ragged := workspace.row(f"""
        SELECT file_row, {is_short} FROM cells WHERE {is_short} OR NOT {_blank(cells[width:])}
        ORDER BY file_row LIMIT 1
    """):
        fault = (
            f"fewer cells than the header. {_MEND}"
            if ragged[1]
            else f"more cells than the header. Quote any cell that holds {header.separator!r}."
        )
        raise TGAgeError(f"In {path.name}, row {ragged[0]} has {fault}")
    return _Cells("cells", list(named.values()), [_trimmed(cell) for cell in named], totals)


def _split_rows(
    workspace: Workspace, path: Path, body: Path, header: _Header, cells: list[str]
) -> None:
    """Make the table `cells`. Only padding is NULL, which tells a short row from empty cells."""
    try:
        workspace.database.execute(f"""
            CREATE OR REPLACE TABLE cells AS
            SELECT row_number() OVER () + {header.row} AS file_row, *
            FROM read_csv(
                {literal(body)}, auto_detect = false, header = false, hive_partitioning = false,
                columns = {dict.fromkeys(cells, "VARCHAR")}, delim = {literal(header.separator)},
                quote = '"', escape = '"', nullstr = chr(1), null_padding = true,
                parallel = false, max_line_size = {MOST_BYTES_IN_A_ROW}
            )
        """)
    except duckdb.InvalidInputException as error:
        # DuckDB's own message quotes the row.
        line = re.search(r"Error on Line: (\d+)", str(error))
        where = f"row {int(line[1]) + header.row}" if line else "a row"
        raise TGAgeError(
            f"In {path.name}, {where} has a stray quote, more cells than the header or over "
            f"{MOST_BYTES_IN_A_ROW:,} bytes. {_MEND}"
        ) from None
    if workspace.row(f"DELETE FROM cells WHERE {cells[0]} = {literal(_LAST_LINE)}") == (0,):
        (last,) = workspace.row(f"SELECT coalesce(max(file_row), {header.row + 1}) FROM cells")
        raise TGAgeError(f"In {path.name}, row {last} or the next has an unclosed quote. {_MEND}")


def _blank(cells: list[str]) -> str:
    return f"(trim(concat({', '.join(cells)}), '{SPACES}') = '')"


def _find_header(path: Path, top: list[str], known: Collection[str]) -> _Header:
    """The first row, with its separator, that names the most known columns."""
    candidates = [
        _Header(
            row, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        )
        for row, line in enumerate(top, start=1)
        for separator in SEPARATORS
    ]
    named = [len({*map(_header_key, header.names)} & {*known}) for header in candidates]
    if not any(named):
        raise TGAgeError(
            f"{path.name} has no header in its first {HEADER_WITHIN_ROWS} rows. "
            "Add a row that names the columns, separated by commas, semicolons, tabs or bars."
        )
    header = candidates[named.index(max(named))]
    check_width(path, len(header.names))
    return header


def check_width(path: Path, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise TGAgeError(f"{path.name} has over {MOST_COLUMNS:,} columns. Remove the unused ones.")
