"""Turns a sheet into rows that the mirror can take: dated, keyed and not doubled."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules, respell_dates
from tgage_jobs.feeds.load_report import rows
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.workspace import Workspace
from tgage_jobs.relations import Relation

LONGEST_KEY = 200
ROWS_PER_CHUNK = 100_000
ROUNDED_ID = r"\d[.,]\d+[eE]\+\d+"
# What exports write for an empty cell. Not in required columns, where NA is a code for sodium.
EMPTY_TEXTS = r"('NULL', 'null', '\N', 'NA', 'N/A', '#N/A', 'NaN')"


@dataclass(frozen=True)
class Batch:
    """Rows for one relation, as text, with dates in ISO spelling and no key twice."""

    relation: Relation
    columns: tuple[str, ...]
    count: int
    chunks: Iterator[pa.RecordBatch]
    notes: tuple[str, ...]


def prepare_batch(
    workspace: Workspace, sheet: Sheet, relation: Relation, rules: DateRules
) -> Batch:
    """Changes the sheet's table in place, and drops it once the chunks have been read."""
    respell_dates(workspace, sheet, relation.columns, rules)
    for column in sheet.columns:
        if relation.optional.get(column) == "text":
            workspace.database.execute(
                f"UPDATE {sheet.table} SET {column} = NULL WHERE {column} IN {EMPTY_TEXTS}"
            )
    notes = [
        *(f"left the column {header!r}, which the mirror lacks" for header in sheet.ignored),
        *_handle_empty_cells(workspace, sheet, relation),
    ]
    if sheet.totals:
        notes.append(f"left {rows(sheet.totals)} of totals")
    _check_ids(workspace, sheet, relation)
    if repeats := _remove_repeats(workspace, sheet, relation):
        notes.append(f"left {rows(repeats)} that the file has more than once")
    (count,) = workspace.row(f"SELECT count(*) FROM {sheet.table}")
    return Batch(relation, sheet.columns, count, _chunks(workspace, sheet), tuple(notes))


def _identifying(relation: Relation) -> list[str]:
    return [name for name in relation.required if name in relation.key or name.endswith("_id")]


def _handle_empty_cells(workspace: Workspace, sheet: Sheet, relation: Relation) -> Iterator[str]:
    """A row that belongs to no one is left. Any other is taken, for the night to account for."""
    identifying = _identifying(relation)
    for column in sorted(relation.required, key=lambda name: name not in identifying):
        empty = f"FROM {sheet.table} WHERE {column} IS NULL"
        count, first = workspace.row(f"SELECT count(*), min(file_row) {empty}")
        if not count:
            continue
        if column in identifying:
            workspace.database.execute(f"DELETE {empty}")
        verb = "left" if column in identifying else "took"
        yield f"{verb} {rows(count)} with no {column} (first at row {first})"


def _check_ids(workspace: Workspace, sheet: Sheet, relation: Relation) -> None:
    for column in _identifying(relation):
        too_long, rounded = workspace.row(f"""
            SELECT
                min(file_row) FILTER (length({column}) > {LONGEST_KEY}),
                min(file_row) FILTER (regexp_full_match({column}, '{ROUNDED_ID}'))
            FROM {sheet.table}
        """)
        if too_long:
            raise TGAgeError(
                f"In {sheet.file_name}, row {too_long}, {column} has over {LONGEST_KEY} "
                "characters. Shorten it."
            )
        if rounded:
            raise TGAgeError(
                f"In {sheet.file_name}, row {rounded}, {column} was rounded to a number like "
                "1.23E+11. Export the column as text."
            )


def _remove_repeats(workspace: Workspace, sheet: Sheet, relation: Relation) -> int:
    """Refuse two rows that share a key and differ. Of those that agree, keep the first."""
    key = ", ".join(relation.key)
    (repeats,) = workspace.row(f"""
        CREATE OR REPLACE TABLE repeated AS
        SELECT {key}, min(file_row) AS first_row FROM {sheet.table}
        GROUP BY {key} HAVING count(*) > 1
    """)
    if not repeats:
        return 0
    for column in sheet.columns:
        if clash := workspace.row(f"""
            SELECT first_row, later.file_row
            FROM {sheet.table} AS later
            JOIN repeated USING ({key})
            JOIN {sheet.table} AS earlier ON earlier.file_row = first_row
            WHERE later.{column} IS DISTINCT FROM earlier.{column}
            ORDER BY later.file_row LIMIT 1
        """):
            raise TGAgeError(
                f"In {sheet.file_name}, rows {clash[0]} and {clash[1]} have the same {key} "
                f"but differ in {column}. Keep the right one."
            )
    (removed,) = workspace.row(f"""
        DELETE FROM {sheet.table} WHERE file_row IN (
            SELECT file_row FROM {sheet.table} JOIN repeated USING ({key})
            WHERE file_row > first_row
        )
    """)
    return removed


def _chunks(workspace: Workspace, sheet: Sheet) -> Iterator[pa.RecordBatch]:
    result = workspace.database.sql(f"SELECT {', '.join(sheet.columns)} FROM {sheet.table}")
    yield from result.to_arrow_reader(ROWS_PER_CHUNK)
    workspace.database.execute(f"DROP TABLE {sheet.table}")
