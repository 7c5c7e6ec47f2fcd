"""Exports that other projects made, against a plain reading of their files."""

import json
from datetime import date

import pandas as pd
import pytest

from tests.stories import Site
from tests.terminal import Terminal
from tgage_jobs.jobs.features import features
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters

LAST_DAYS = {"synthea": "2024-01-31", "omop": "2022-09-30", "fhir": "2016-12-31"}
CODES = {
    "sbp": ["8480-6"],
    "dbp": ["8462-4"],
    "hemoglobin": ["718-7"],
    "platelets": ["777-3"],
    "hdl": ["2085-9"],
    "rdw": ["788-0"],  # And never 21000-5, which is in fL.
    # These exports file most chemistry under the codes for whole blood.
    "sodium": ["2947-0", "2951-2"],
    "creatinine": ["38483-4", "2160-0"],
    "calcium": ["49765-1", "17861-6"],
    "bun": ["6299-2", "3094-0"],
}


def source_readings(folder):
    if folder.name == "synthea":
        rows = pd.read_csv(folder / "observations.csv")[["PATIENT", "CODE", "DATE", "VALUE"]].values
    elif folder.name == "omop":
        columns = ["person_id", "measurement_source_value", "measurement_date", "value_as_number"]
        rows = pd.read_csv(folder / "MEASUREMENT.csv", dtype=str)[columns].values
    else:
        rows = [
            (
                one["subject"]["reference"].removeprefix("Patient/"),
                part["code"]["coding"][0]["code"],
                one["effectiveDateTime"],
                part.get("valueQuantity", {}).get("value"),
            )
            for one in map(json.loads, (folder / "Observation.ndjson").read_text().splitlines())
            for part in one.get("component", [one])
        ]
    table = pd.DataFrame(rows, columns=["who", "code", "at", "value"])
    return table.assign(value=pd.to_numeric(table.value, errors="coerce")).sort_values("at")


@pytest.fixture(scope="module", params=LAST_DAYS)
def loaded(request, new_database, shared):
    """The site after one night, the export's folder, what the load printed, and the date."""
    folder, site = shared / "data/feeds" / request.param, Site(new_database())
    as_of = date.fromisoformat(LAST_DAYS[request.param])
    with site.connection:
        site.warehouse.migrate()
        printed = Terminal(database_url=site.url)("load", folder.name, folder, "--one-stay")
        install_starters(site.warehouse)
        assert score(site.warehouse, as_of).status == "succeeded"
        yield site, folder, printed, as_of


def test_every_adult_with_readings_is_scored_and_no_child(loaded):
    site, *_ = loaded
    scored, unscored = site.view("current_scores"), site.view("unscored")
    assert len(scored) >= 4
    assert scored.chronological_age.min() >= 18
    assert set(unscored.reason) <= {"younger than 18", "fewer than 3 measures"}
    assert len(scored) > 3 * (unscored.reason == "fewer than 3 measures").sum()


def test_everyones_features_are_those_in_the_source_files(loaded):
    site, folder, _, as_of = loaded
    found = features(site.warehouse, as_of).set_index("resident_id")
    source = source_readings(folder)
    source["days_ago"] = (pd.Timestamp(as_of) - pd.to_datetime(source["at"].str[:10])).dt.days
    source = source[source.days_ago.between(0, 364)]
    compared = 0
    for who, row in found.iterrows():
        for measure, codes in CODES.items():
            own = source[(source.who == who) & source.code.isin(codes)]
            if own.empty:
                assert pd.isna(row[measure])
            elif measure in ("sbp", "dbp") and (own.days_ago < 90).sum() >= 3:
                assert row[measure] == pytest.approx(own.value.iloc[-3:].median())
            else:
                latest = own.value[own["at"] == own["at"].max()]
                assert (latest - row[measure]).abs().min() < 1e-5, measure
                compared += 1
    assert compared >= 20


def test_total_protein_in_the_wrong_unit_is_in_quarantine(loaded):
    site, folder, _, as_of = loaded
    found = features(site.warehouse, as_of)
    source = source_readings(folder)
    days_ago = (pd.Timestamp(as_of) - pd.to_datetime(source["at"].str[:10])).dt.days
    wrong = source[
        (source.code == "2885-2")
        & (source.value > 15)
        & source.who.isin(found.resident_id)
        & days_ago.between(0, 364)
    ]
    quarantined = site.view("quarantine").query("code == '2885-2'")
    assert len(wrong) or folder.name == "fhir"
    assert sorted(quarantined.value.astype(float)) == sorted(wrong.value)
    assert not (found.total_protein > 15).any()


def test_snomed_conditions_are_counted_and_a_repeat_changes_nothing(loaded):
    site, folder, printed, _ = loaded
    [conditions] = (path for path in folder.iterdir() if path.name.lower().startswith("condition"))
    count = len(conditions.read_text().splitlines()) - (conditions.suffix == ".csv")
    assert f"Left {count} condition(s): coded in SNOMED" in printed
    tgage = Terminal(database_url=site.url)
    counts = [
        line
        for line in tgage("load", folder.name, folder, "--one-stay").splitlines()
        if "unchanged" in line
    ]
    assert len(counts) >= 4
    assert all(": 0 new, 0 corrected" in line for line in counts)


def test_without_one_stay_the_load_says_that_there_are_only_visits(loaded, database_url):
    folder = loaded[1]
    assert "--one-stay" in Terminal(database_url=database_url).refusal("load", folder.name, folder)
