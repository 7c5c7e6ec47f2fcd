"""Reads an export that has a CSV or Parquet file, or a folder of parts, for each table."""

from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import EMPTY_TEXTS
from tgage_jobs.feeds.date_columns import DateRules, respell_dates
from tgage_jobs.feeds.exports.staging import files_under, unread
from tgage_jobs.feeds.sheets import SUFFIXES, read_sheet
from tgage_jobs.feeds.workspace import Workspace
from tgage_jobs.progress import step
from tgage_jobs.relations import Relation

# Here NA is sodium, and not an empty cell.
_CODES = ("code", "measurement_source_value")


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
    file_names, absent = {}, []
    for relation in tables:
        columns = ", ".join(f"{column} text" for column in relation.columns)
        workspace.database.execute(f"CREATE TABLE {relation.name} (file_row bigint, {columns})")
        parts = _parts(directory, others, relation)
        with step(f"Reading {relation.name}"):
            for path in parts:
                _append(workspace, path, relation, rules)
        if parts:
            file_names[relation.name] = parts[0].relative_to(directory).parts[0]
        else:
            absent.append(relation.name)
        others = sorted({*others} - {*parts})
    notes = (f"Found no {', '.join(absent)}.",) * bool(absent)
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


def _append(workspace: Workspace, path: Path, relation: Relation, rules: DateRules) -> None:
    sheet = read_sheet(workspace, path, "part", relation.columns, relation.required)
    respell_dates(workspace, sheet, relation.columns, rules)
    texts = ", ".join(
        name if name in _CODES else f"CASE WHEN {name} NOT IN {EMPTY_TEXTS} THEN {name} END"
        for name in sheet.columns
    )
    rows_before = f"(SELECT coalesce(max(file_row), 0) FROM {relation.name})"
    workspace.database.execute(f"""
        INSERT INTO {relation.name} (file_row, {", ".join(sheet.columns)})
        SELECT file_row + {rows_before}, {texts} FROM part;
        DROP TABLE part;
        DROP TABLE IF EXISTS cells
    """)
