"""Reads an export that has a CSV or Parquet file, or a folder of parts, for each table."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import EMPTY_TEXTS
from tgage_jobs.feeds.date_columns import DateRules, respell_dates
from tgage_jobs.feeds.exports.staging import files_under, unread
from tgage_jobs.feeds.sheets import SUFFIXES, read_sheet
from tgage_jobs.feeds.workspace import Workspace, literal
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
                if relation.name == "concept" and _is_from_athena(path):
                    _append_vocabulary(workspace, path, relation)
                else:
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


def _is_from_athena(path: Path) -> bool:
    start = b"concept_id\tconcept_name\t"
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(start)) == start
    return False


def _append_vocabulary(workspace: Workspace, path: Path, relation: Relation) -> None:
    """OHDSI publishes it with no quoting, and some names begin with a quote mark."""
    link = workspace.folder / "vocabulary.tsv"  # DuckDB would take the real path for a pattern.
    link.unlink(missing_ok=True)
    link.symlink_to(path.resolve())
    workspace.database.execute(f"""
        INSERT INTO {relation.name} BY NAME SELECT {", ".join(relation.columns)}
        FROM read_csv({literal(link)}, delim = '\t', quote = '', header = true, all_varchar = true)
    """)


def _append(workspace: Workspace, path: Path, relation: Relation, rules: DateRules) -> None:
    sheet = read_sheet(workspace, path, "part", relation.columns, relation.required)
    respell_dates(workspace, sheet, relation.columns, rules)
    texts = ", ".join(map(_cleaned, sheet.columns))
    rows_before = f"(SELECT coalesce(max(file_row), 0) FROM {relation.name})"
    workspace.database.execute(f"""
        INSERT INTO {relation.name} (file_row, {", ".join(sheet.columns)})
        SELECT file_row + {rows_before}, {texts} FROM part;
        DROP TABLE part;
        DROP TABLE IF EXISTS cells
    """)


def _cleaned(column: str) -> str:
    if column in _CODES:
        return column
    text = f"CASE WHEN {column} NOT IN {EMPTY_TEXTS} THEN {column} END"
    if column.endswith(("_id", "_of_birth")):
        # pandas saves whole numbers as 8615.0 where one in the column is missing.
        return rf"regexp_replace({text}, '^(\d+)[.,]0+$', '\1')"
    return text
