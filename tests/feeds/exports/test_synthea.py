import pytest

from tgage_jobs.errors import TGAgeError

OBSERVATIONS = "DATE,PATIENT,CODE,VALUE,UNITS\n"
EXPORT = {
    "csv/patients.csv": (
        "Id,BIRTHDATE,DEATHDATE,GENDER\na,1940-03-25,,F\nb,1938-11-02,2023-07-04,M\n"
    ),
    "csv/organizations.csv": "Id,NAME,STATE\nelm,Elm House,MA\nclinic,Clinic,MA\n",
    "csv/encounters.csv": (
        "Id,START,STOP,PATIENT,ORGANIZATION,ENCOUNTERCLASS\n"
        "1,2023-01-11T02:00:00Z,,a,elm,snf\n"  # The evening before, in New York.
        "2,2023-05-01T15:00:00Z,2023-05-03T15:00:00Z,a,clinic,inpatient\n"
        "3,2020-02-02T15:00:00Z,2020-02-02T16:00:00Z,b,clinic,wellness\n"
    ),
    "csv/observations.csv": OBSERVATIONS + "2024-02-01T15:00:00Z,a,718-7,21.1,g/dL\n" * 2,
    "csv/conditions.csv": "START,PATIENT,CODE\n2020-01-01,a,44054006\n",
    "csv/medications.csv": (
        "START,STOP,PATIENT,DESCRIPTION\n"
        "2023-02-01,2023-03-01,a,amLODIPine 5 MG / atorvastatin 10 MG Oral Tablet\n"
        "2023-02-01,,a,lisinopril 10 MG Oral Tablet\n"
        "2023-04-01,,a,Timolol 5 MG/ML Ophthalmic Solution\n"
        "2023-04-01,,a,Nystatin 100000 UNT/ML Oral Suspension\n"
    ),
}
STAYS = ("encounter", "resident_id facility_id admitted_on discharged_on")


def test_each_file_reaches_its_relation_and_what_is_left_is_counted(loader):
    report = loader.load("synthea", EXPORT)
    assert loader.stored("facility", "facility_id name state") == ["elm Elm House MA"]
    assert loader.stored("resident", "resident_id death_date followed_until") == [
        "a - 2024-02-01",
        "b 2023-07-04 2024-02-01",
    ]
    assert loader.stored(*STAYS) == ["a elm 2023-01-10 -"]
    assert loader.stored("transfer", "kind transferred_on") == ["hospital 2023-05-01"]
    assert loader.stored("medication", "drug_class stopped_on") == [
        "antihypertensive -",
        "lipid_lowering 2023-03-01",
    ]
    for line in (
        "Left 1 condition(s): coded in SNOMED, not ICD-10.",
        "Left 2 drug(s): not named as",
        "Left 1 observation(s): the file has them more than once.",
        "Left 1 visit(s): neither",
        "Took 1 patient(s) with no stay",
    ):
        assert line in report


def test_a_later_export_corrects_a_value_and_moves_no_admission(loader):
    loader.load("synthea", EXPORT, one_stay=True)
    later = {
        "patients.csv": EXPORT["csv/patients.csv"],
        "observations.csv": OBSERVATIONS + "2024-02-01T15:00:00Z,a,718-7,12.1,g/dL\n",
    }
    report = loader.load("synthea", later, one_stay=True)
    assert "observation: 0 new, 1 corrected, 0 unchanged" in report
    assert loader.stored("observation", "value") == ["12.1"]
    assert loader.stored(*STAYS) == ["a synthea 2023-01-10 -", "b synthea 2020-02-02 -"]


def test_real_stays_take_the_place_of_one_stay_for_good(loader):
    expected = ["a elm 2023-01-10 -", "a synthea 2023-01-10 2023-01-10", "b synthea 2020-02-02 -"]
    loader.load("synthea", EXPORT, one_stay=True)
    for one_stay in (False, True):
        loader.load("synthea", EXPORT, one_stay=one_stay)
        assert loader.stored(*STAYS) == expected


def test_an_export_with_no_stay_is_refused_with_the_ways_on(loader):
    visits = EXPORT | {"csv/encounters.csv": EXPORT["csv/encounters.csv"].replace("snf", "home")}
    with pytest.raises(TGAgeError, match=r"--one-stay .* --stay-class: home, inpatient, wellness"):
        loader.load("synthea", visits)
    assert loader.rows("SELECT FROM pg_namespace WHERE nspname = 'ehr'").index.empty
    loader.load("synthea", visits, stay_classes=("HOME",))
    assert loader.stored(*STAYS) == ["a elm 2023-01-10 -"]


def test_a_fault_names_the_file_and_row(loader):
    faulty = EXPORT | {"csv/conditions.csv": "START,PATIENT,CODE\nlast May,a,I10\n"}
    with pytest.raises(TGAgeError, match=r"conditions\.csv, row 2, start is not a date"):
        loader.load("synthea", faulty)
    with pytest.raises(TGAgeError, match=r"has no patients\.csv"):
        loader.load("synthea", {"PERSON.csv": ""})


def test_a_row_of_totals_is_no_patient(loader):
    report = loader.load(
        "synthea", EXPORT | {"csv/patients.csv": EXPORT["csv/patients.csv"] + "Total,,,2\n"}
    )
    assert loader.stored("resident", "resident_id") == ["a", "b"]
    assert "Left 1 row of totals in patients." in report
