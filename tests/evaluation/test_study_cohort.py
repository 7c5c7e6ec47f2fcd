from datetime import date

from tgage_jobs.warehouse.study_cohort import extract_study_cohort


def test_the_indices_count_nothing_after_the_index_date(mirror):
    mirror.resident("ada", admitted="2024-01-10")  # Her index date is 9 February.
    mirror.resident("ben", admitted="2024-01-10")
    for code, on in [
        ("I50.9", "2019-05-01"),
        ("i5022", "2024-01-11"),
        ("E11", "2024-02-09"),
        ("C50", "2024-02-10"),
    ]:
        mirror.insert("diagnosis", resident_id="ada", icd10=code, recorded_on=on)
    for kind, on in [
        ("internal", "2022-01-01"),
        ("Internal", "2024-02-09"),
        ("hospital", "2024-02-01"),
        ("internal", "2024-02-10"),
    ]:
        mirror.insert("transfer", resident_id="ada", kind=kind, transferred_on=on)
    for on in ("2022-01-01", "2024-01-12", "2024-02-09", "2024-02-10"):
        mirror.observe("ada", "hemoglobin", "12", "g/dL", on=on)
        mirror.observe("ada", "sodium", "140", "mmol/L", on=on)
    mirror.observe("ada", "hemoglobin", "6", "g/dL", on="2024-01-20", status="entered-in-error")
    mirror.vitals("ada", on="2024-01-25")

    rows = extract_study_cohort(mirror.warehouse, date(2024, 6, 1)).rows
    assert rows[["conditions", "lab_days", "internal_transfers"]].values.tolist() == [
        [2, 2, 1],
        [0, 0, 0],
    ]


def test_a_stay_lasts_until_discharge_death_or_the_runs_date(mirror):
    mirror.insert("facility", facility_id="elm", name="Elm", state="oh")
    mirror.resident("ada", admitted="2024-01-01", discharged="2024-01-11")
    mirror.stay("ada", admitted="2024-01-15", discharged="2024-01-21")  # Back from hospital.
    mirror.resident("ben", admitted="2024-01-01", death_date="2024-01-06")
    mirror.resident("cy", admitted="2024-01-01", discharged="2024-09-01")

    stays = extract_study_cohort(mirror.warehouse, date(2024, 1, 31)).encounters
    assert stays.days.tolist() == [20, 5, 30]
    assert set(stays.state) == {"OH"}
