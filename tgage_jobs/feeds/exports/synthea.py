"""The files and columns that sql/feeds/synthea.sql selects from."""

from pathlib import Path

from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.exports.staging import Staged, run_in_zone
from tgage_jobs.feeds.exports.tables import read_tables, table
from tgage_jobs.feeds.workspace import Workspace

_TABLES = (
    table("patients", "id birth_date:date death_date:date gender", "race first last", needed=True),
    table("organizations", "id name", "state"),
    table("encounters", "id start:date stop:date patient encounter_class", "organization"),
    table("observations", "date:timestamptz patient code value units"),
    table("conditions", "start:date patient code", "system"),
    table("medications", "start:date stop:date patient description"),
)


def stage(workspace: Workspace, directory: Path, rules: DateRules) -> Staged:
    # Synthea writes output/csv beside output/fhir.
    folder = directory / "csv" if (directory / "csv").is_dir() else directory
    tables = read_tables(workspace, folder, _TABLES, rules)
    run_in_zone(workspace, "synthea", rules)
    sources = {"resident": "patients", "encounter": "encounters", "observation": "observations"}
    return Staged(tables.sources(sources), frozenset({"death_cause", "status"}), tables.notes)
