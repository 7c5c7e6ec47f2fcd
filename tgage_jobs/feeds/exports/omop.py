"""The tables and columns that sql/feeds/omop.sql selects from."""

from pathlib import Path

from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.exports.staging import Staged, run_in_zone
from tgage_jobs.feeds.exports.tables import read_tables, table
from tgage_jobs.feeds.workspace import Workspace

_TABLES = (
    table(
        "person",
        "person_id gender_concept_id year_of_birth",
        "month_of_birth day_of_birth birth_datetime:date race_concept_id care_site_id "
        "gender_source_value race_source_value",
        needed=True,
    ),
    table("death", "person_id death_date:date", "cause_source_value cause_source_concept_id"),
    table("observation_period", "person_id observation_period_end_date:date"),
    table("care_site", "care_site_id", "care_site_name location_id"),
    table("location", "location_id", "state"),
    table("concept", "concept_id concept_name vocabulary_id concept_code"),
    table(
        "visit_occurrence",
        "visit_occurrence_id person_id visit_concept_id visit_start_date:date visit_end_date:date",
        "care_site_id visit_type_concept_id discharged_to_concept_id",
    ),
    table(
        "measurement",
        "measurement_id person_id measurement_concept_id measurement_date:date value_as_number",
        "measurement_datetime:timestamptz operator_concept_id unit_concept_id unit_source_value "
        "measurement_source_value measurement_source_concept_id value_source_value",
    ),
    table(
        "condition_occurrence",
        "person_id condition_start_date:date",
        "condition_source_value condition_source_concept_id",
    ),
    table(
        "drug_exposure",
        "person_id drug_concept_id drug_exposure_start_date:date drug_exposure_end_date:date",
        "drug_source_value",
    ),
)


def stage(workspace: Workspace, directory: Path, rules: DateRules) -> Staged:
    tables = read_tables(workspace, directory, _TABLES, rules)
    run_in_zone(workspace, "omop", rules)
    silent_on = {"display_name", "status"}
    if "death" not in tables.file_names:
        silent_on |= {"death_date", "death_cause", "followed_until"}
    if "observation_period" not in tables.file_names:
        silent_on.add("followed_until")
    sources = {"resident": "person", "encounter": "visit_occurrence", "observation": "measurement"}
    return Staged(tables.sources(sources), frozenset(silent_on), tables.notes)
