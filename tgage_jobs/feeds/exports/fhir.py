"""Reads NDJSON files and bundles into the table that sql/feeds/fhir.sql selects from."""

import gzip
import re
import shutil
import zlib
from pathlib import Path

import duckdb

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules, respell_dates
from tgage_jobs.feeds.exports.staging import Staged, files_under, run_in_zone, unread
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.workspace import Workspace, literal
from tgage_jobs.progress import step, track
from tgage_jobs.resources import read_sql

MOST_BYTES_IN_A_BUNDLE = 100_000_000
_SUFFIX = re.compile(r"\.(ndjson|jsonl|json)(\.gz)?$", re.IGNORECASE)
_MAPPED = (
    "Patient",
    "Organization",
    "Encounter",
    "Observation",
    "Condition",
    "Medication",
    "MedicationRequest",
    "MedicationStatement",
)
_DATES = {
    "staged_person": ("Patient", {"birth_date": "date", "death_date": "date"}),
    "staged_visit": ("Encounter", {"started_on": "date", "ended_on": "date"}),
    "staged_reading": ("Observation", {"observed_at": "timestamptz"}),
    "staged_condition": ("Condition", {"recorded_on": "date"}),
    "staged_drug": ("medication", {"started_on": "date", "stopped_on": "date"}),
}


def stage(workspace: Workspace, directory: Path, rules: DateRules) -> Staged:
    paths = files_under(directory)
    readable = [path for path in paths if _SUFFIX.search(path.name)]
    workspace.database.execute(
        "CREATE TABLE version (type text, id text, full_url text, updated text, body json)"
    )
    workspace.database.execute("SET VARIABLE mapped = ?", [_MAPPED])
    for number, path in enumerate(track(readable, "Reading"), start=1):
        # Bundles are often named after their patient.
        is_bundle = ".json" in map(str.lower, path.suffixes)
        name = f"JSON file {number} of {len(readable)}, in name order," if is_bundle else path.name
        _append(workspace, path, name, is_bundle)
    left = _keep_latest_versions(workspace, directory)
    with step("Mapping"):
        run_in_zone(workspace, "fhir", rules)
        workspace.database.execute("DROP TABLE version")
        for table, (kind, types) in _DATES.items():
            respell_dates(workspace, Sheet(_source(kind), table, tuple(types)), types, rules)
    kinds = {"resident": "Patient", "encounter": "Encounter", "observation": "Observation"}
    return Staged(
        {relation: _source(kind) for relation, kind in kinds.items()},
        frozenset({"death_cause", "followed_until"}),
        (*left, *unread(directory, sorted({*paths} - {*readable}))),
    )


def _source(kind: str) -> str:
    return f"the {kind} resources"


def _append(workspace: Workspace, path: Path, name: str, is_bundle: bool) -> None:
    copy = workspace.folder / "input.json"
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with (
            opener(path, "rt", encoding="utf-8-sig") as text,
            copy.open("w", encoding="utf-8") as to,
        ):
            shutil.copyfileobj(text, to)
        size = copy.stat().st_size
        if is_bundle and size > MOST_BYTES_IN_A_BUNDLE:
            raise TGAgeError(
                f"{name} has over {MOST_BYTES_IN_A_BUNDLE:,} bytes. Split it, or export NDJSON."
            )
        layout = "unstructured" if is_bundle else "newline_delimited"
        workspace.database.execute(f"""
            CREATE OR REPLACE VIEW file AS
            FROM read_json_objects({literal(copy)}, format = '{layout}', hive_partitioning = false,
                                   maximum_object_size = {size + 1 if is_bundle else 2**24})
        """)
        workspace.database.execute(read_sql("feeds/fhir_entries"))
    except UnicodeDecodeError:
        raise TGAgeError(f"{name} is not UTF-8 text, which FHIR requires.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise TGAgeError(f"{name} cannot be read: {cause}.") from None
    except duckdb.InvalidInputException as error:
        # DuckDB's own message may quote the resource.
        fault = (
            "has a line of over 16 MB" if "maximum_object" in str(error) else "is not valid JSON"
        )
        raise TGAgeError(f"{name} {fault}. Export it again if it was cut short.") from None


def _keep_latest_versions(workspace: Workspace, directory: Path) -> list[str]:
    """Make `resource`, and say what is not in it."""
    left = workspace.database.execute("""
        SELECT CASE WHEN regexp_full_match(type, '[A-Za-z]{1,40}') THEN type ELSE 'untyped' END,
               count(*)
        FROM version WHERE body IS NULL GROUP BY ALL ORDER BY ALL
    """).fetchall()
    workspace.database.execute(read_sql("feeds/fhir_versions"))
    if not workspace.row("SELECT 1 FROM resource LIMIT 1"):
        raise TGAgeError(f"{directory} has no .ndjson or .json file with FHIR resources to load.")
    if clash := workspace.row("SELECT type, file_row FROM resource WHERE is_disputed ORDER BY ALL"):
        raise TGAgeError(
            f"Among {_source(clash[0])}, number {clash[1]} has the id of another that differs, and "
            "meta.lastUpdated does not say which is right. Load each export alone, oldest first."
        )
    return [f"Left {count:,} {kind} resource(s), which the mirror lacks." for kind, count in left]
