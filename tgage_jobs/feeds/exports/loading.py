"""Loads an export: stages it, maps it to the mirror's relations, and says what it left."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import duckdb
import psycopg
import pyarrow as pa

from tgage_jobs.catalogue import Catalogue
from tgage_jobs.catalogue.drugs import drug_classes
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import Batch, prepare_batch
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.exports import fhir, omop, synthea
from tgage_jobs.feeds.exports.staging import Staged
from tgage_jobs.feeds.exports.stored import fetch_stored
from tgage_jobs.feeds.identities import Ids, add_prefix
from tgage_jobs.feeds.load_report import LoadReport
from tgage_jobs.feeds.mirror_store import store_batches
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.workspace import Workspace, open_workspace
from tgage_jobs.progress import step
from tgage_jobs.relations import RELATIONS
from tgage_jobs.resources import read_sql

Format = Literal["synthea", "omop", "fhir"]
_STAGES = {"synthea": synthea.stage, "omop": omop.stage, "fhir": fhir.stage}
_NOUNS = {"visit": "visit", "reading": "observation", "condition": "condition", "drug": "drug"}


@dataclass(frozen=True)
class Export:
    """`stay_classes` are further classes of visit that are long-term stays."""

    format: Format
    directory: Path
    one_stay: bool = False
    stay_classes: tuple[str, ...] = ()
    ids: Ids = Ids()  # noqa: RUF009 (frozen)


def load_export(
    connection: psycopg.Connection,
    schema: str,
    export: Export,
    rules: DateRules,
    catalogue: Catalogue,
) -> LoadReport:
    """Within the caller's transaction."""
    notes: list[str] = []

    def batches(workspace: Workspace) -> Iterator[Batch]:
        workspace.database.execute(read_sql("feeds/staging"))
        staged = _STAGES[export.format](workspace, export.directory, rules)
        with step("Mapping"):
            _apply_options(workspace, export)
            _look_up(workspace, catalogue)
            workspace.database.execute(read_sql("feeds/judge"))
            fetch_stored(connection, schema, workspace, export.ids.prefix)
            workspace.database.execute(read_sql("feeds/mirror"))
        _require_stays(workspace, export)
        notes.extend([*_what_was_left(workspace), *staged.notes])
        yield from _relations(workspace, export, staged, rules)

    with open_workspace() as workspace, _without_values(export):
        taken = store_batches(
            connection,
            schema,
            RELATIONS,
            batches(workspace),
            source=f"{export.format} {export.directory.resolve()}",
            timezone=rules.zone.key,
            synthetic=False,
            check_ids=not export.ids.same_source,
        )
    return LoadReport(taken, tuple(notes))


@contextmanager
def _without_values(export: Export) -> Iterator[None]:
    """DuckDB's own messages may quote a record."""
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        raise TGAgeError(
            f"Could not map {export.directory} ({type(error).__name__}). Nothing was loaded. "
            f"Check that it is a valid {export.format} export."
        ) from None


def _apply_options(workspace: Workspace, export: Export) -> None:
    execute = workspace.database.execute
    execute("SET VARIABLE one_stay = ?", [export.one_stay])
    execute("SET VARIABLE default_facility = ?", [export.format])
    for name in export.stay_classes:
        execute("DELETE FROM staged_class WHERE lower(class) = lower(?)", [name])
        execute("INSERT INTO staged_class VALUES (?, 'stay')", [name])


def _look_up(workspace: Workspace, catalogue: Catalogue) -> None:
    """Each distinct code and drug name goes through the catalogue once."""
    execute = workspace.database.execute
    codes = execute("SELECT DISTINCT unnest(codes) FROM staged_reading").fetchall()
    known = [code for (code,) in codes if code and catalogue.matches(code)]
    execute("SET VARIABLE known_codes = ?::text[]", [known])
    names = execute("SELECT DISTINCT name FROM staged_drug WHERE name IS NOT NULL").fetchall()
    pairs = [{"name": name, "drug_class": one} for (name,) in names for one in drug_classes(name)]
    columns = pa.schema({"name": pa.string(), "drug_class": pa.string()})
    workspace.database.register("drug_class", pa.Table.from_pylist(pairs, columns))


def _require_stays(workspace: Workspace, export: Export) -> None:
    if workspace.row(
        "SELECT 1 FROM mirror_encounter UNION ALL SELECT 1 FROM stored_encounter LIMIT 1"
    ):
        return
    if export.one_stay:
        raise TGAgeError(f"{export.directory} has no patient with a dated visit or observation.")
    classes = workspace.database.execute("""
        SELECT left(class, 30) FROM staged_visit WHERE class IS NOT NULL
        GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT 8
    """).fetchall()
    found = ", ".join(name for (name,) in classes)
    raise TGAgeError(
        f"{export.directory} has no long-term stay, so nobody would be in residence.\n"
        "Give --one-stay to treat each person's record as one stay"
        + (f", or name the visits that are stays with --stay-class: {found}." if found else ".")
    )


def _what_was_left(workspace: Workspace) -> Iterator[str]:
    execute = workspace.database.execute
    for table, noun in _NOUNS.items():
        for why, count in execute(f"""
            SELECT left_because, count(*) FROM staged_{table} WHERE left_because IS NOT NULL
            GROUP BY ALL ORDER BY ALL
        """).fetchall():
            yield f"Left {count:,} {noun}(s): {why}."
    for says, count in execute("FROM caveat WHERE count > 0 ORDER BY says").fetchall():
        yield says.format(f"{count:,}")


def _relations(
    workspace: Workspace, export: Export, staged: Staged, rules: DateRules
) -> Iterator[Batch]:
    for name, relation in RELATIONS.items():
        table = f"mirror_{name}"
        # An empty table would say that nobody has a diagnosis, where it is only unknown.
        if relation.may_be_absent and not workspace.row(f"SELECT 1 FROM {table} LIMIT 1"):
            continue
        mapped = {*workspace.database.table(table).columns} - staged.silent_on
        columns = tuple(column for column in relation.columns if column in mapped)
        sheet = Sheet(staged.sources.get(name, f"the export's {name} rows"), table, columns)
        with step(f"Checking {name}"):
            add_prefix(workspace, sheet, export.ids.prefix)
            batch = prepare_batch(workspace, sheet, relation, rules)
        yield batch
