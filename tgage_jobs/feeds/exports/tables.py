"""Reads an export that has a CSV or Parquet file, or a folder of parts, for each table."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import EMPTY_TEXTS
from tgage_jobs.feeds.date_columns import DateRules, respell_dates
from tgage_jobs.feeds.exports.staging import files_under, unread
from tgage_jobs.feeds.load_report import rows
from tgage_jobs.feeds.sheets import SUFFIXES, Sheet, read_sheet
from tgage_jobs.feeds.workspace import Workspace
from tgage_jobs.progress import step
from tgage_jobs.relations import Relation

# Here NA is sodium, and not an empty cell.
_CODES = ("code", "measurement_source_value")
# R writes 2000000000, the first id for a site's own concepts, as 2e+09, which loses nothing.
_WHOLE_NUMBER = r"-?\d+(e\+\d+)?"


@dataclass(frozen=True)
class Tables:
    file_names: dict[str, str]  # Of those that the export has.
    notes: tuple[str, ...]

    def sources(self, tables: dict[str, str]) -> dict[str, str]:
        """From each relation's table to its file."""
        return {relation: self.file_names.get(name, name) for relation, name in tables.items()}


def table(name: str, required: str, optional: str = "", *, needed: bool = False) -> Relation:
    """Columns are written `name` for text, or `name:type`."""

    def typed(columns: str) -> dict[str, str]:
        pairs = (column.partition(":") for column in columns.split())
        return {column: kind or "text" for column, _, kind in pairs}

    return Relation(name, (), typed(required), typed(optional), may_be_absent=not needed)


def read_tables(
    workspace: Workspace, directory: Path, tables: tuple[Relation, ...], rules: DateRules
) -> Tables:
    """Make each table with all its columns, as text. One that the export lacks is empty."""
    others = files_under(directory)
    file_names, absent, notes = {}, [], []
    for relation in tables:
        columns = ", ".join(f"{column} text" for column in relation.columns)
        workspace.database.execute(f"CREATE TABLE {relation.name} (file_row bigint, {columns})")
        parts = _parts(directory, others, relation)
        totals = 0
        with step(f"Reading {relation.name}"):
            for path in parts:
                if relation.name == "concept" and _is_from_athena(path):
                    _append_vocabulary(workspace, path, relation)
                else:
                    totals += _append(workspace, path, relation, rules).totals
        if totals:
            notes.append(f"Left {rows(totals)} of totals in {relation.name}.")
        if parts:
            file_names[relation.name] = parts[0].relative_to(directory).parts[0]
        else:
            absent.append(relation.name)
        others = sorted({*others} - {*parts})
    if absent:
        notes.append(f"Found no {', '.join(absent)}.")
    return Tables(file_names, (*notes, *unread(directory, others)))


def _parts(directory: Path, paths: list[Path], relation: Relation) -> list[Path]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        top = path.relative_to(directory).parts[0]
        if Path(top).stem.lower() == relation.name and path.suffix.lower() in SUFFIXES:
            found.setdefault(top, []).append(path)
    if len(found) > 1:
        raise TGAgeError(f"{directory} has both {' and '.join(found)}. Keep one.")
    if not (found or relation.may_be_absent):
        raise TGAgeError(
            f"{directory} has no {relation.name}.csv or {relation.name}.parquet. "
            "Give the folder that holds the export's tables."
        )
    return next(iter(found.values()), [])


def _is_from_athena(path: Path) -> bool:
    start = b"concept_id\tconcept_name\t"
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(start)) == start
    return False


def _append_vocabulary(workspace: Workspace, path: Path, relation: Relation) -> None:
    """OHDSI publishes it with no quoting, and some names begin with a quote mark."""
    file = workspace.plain_name(path)
    workspace.database.execute(f"""
        INSERT INTO {relation.name} BY NAME SELECT {", ".join(relation.columns)}
        FROM read_csv({file}, delim = '\t', quote = '', header = true, all_varchar = true)
    """)


def _append(workspace: Workspace, path: Path, relation: Relation, rules: DateRules) -> Sheet:
    sheet = read_sheet(workspace, path, "part", relation.columns, relation.required)
    respell_dates(workspace, sheet, relation.columns, rules)
    _check_whole_numbers(workspace, sheet)
    texts = ", ".join(map(_cleaned, sheet.columns))
    rows_before = f"(SELECT coalesce(max(file_row), 0) FROM {relation.name})"
    workspace.database.execute(f"""
        INSERT INTO {relation.name} (file_row, {", ".join(sheet.columns)})
        SELECT file_row + {rows_before}, {texts} FROM part;
        DROP TABLE part;
        DROP TABLE IF EXISTS cells
    """)
    return sheet


def _check_whole_numbers(workspace: Workspace, sheet: Sheet) -> None:
    """1.94E+03 is any year from 1935 to 1944, and a concept that is not found is passed over."""
    for column in sheet.columns:
        if column.endswith(("concept_id", "_of_birth")) and (
            wrong := workspace.row(f"""
                SELECT file_row FROM {sheet.table}
                WHERE NOT regexp_full_match({_cleaned(column)}, '{_WHOLE_NUMBER}')
                ORDER BY file_row LIMIT 1
            """)
        ):
            raise TGAgeError(
                f"In {sheet.file_name}, row {wrong[0]}, {column} is not a plain whole number. "
                "Save the column as digits alone: one like 1.94E+03 may have been rounded."
            )


def _cleaned(column: str) -> str:
    if column in _CODES:
        return column
    text = f"CASE WHEN {column} NOT IN {EMPTY_TEXTS} THEN {column} END"
    if column.endswith(("_id", "_of_birth")):
        # pandas saves whole numbers as 8615.0 where one in the column is missing.
        # Three zeros are not dropped: person 1,000 is not person 1.
        return rf"regexp_replace({text}, '^(\d+)[.,](00?|0000+)$', '\1')"
    return text
