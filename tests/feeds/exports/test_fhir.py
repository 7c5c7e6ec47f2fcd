import gzip
import json

import pytest

from tgage_jobs.errors import TGAgeError


def coded(system, code, **more):
    return {"coding": [{"system": system, "code": code}], **more}


def loinc(code):
    return coded("http://loinc.org", code)


def quantity(value, unit, **more):
    return {"valueQuantity": {"value": value, "unit": unit, **more}}


def about(kind, id, who="Patient/ada", **more):
    return {"resourceType": kind, "id": id, "subject": {"reference": who}, **more}


def observation(id, code, **more):
    at = "2024-02-01T10:00:00-05:00"
    return about("Observation", id, code=code, effectiveDateTime=at, status="final") | more


def ndjson(*resources):
    return {"export.ndjson": "".join(json.dumps(one) + "\n" for one in resources)}


ADA = {"resourceType": "Patient", "id": "ada", "gender": "female", "birthDate": "1940-03-25"}
ELM = {
    "resourceType": "Organization",
    "id": "elm",
    "name": "Elm House",
    "identifier": [{"system": "npi", "value": "1"}],
}
STAY = about("Encounter", "stay", status="onleave", period={"start": "2023-01-11T02:00:00Z"}) | {
    "class": {"code": "NONAC"},
    "serviceProvider": {"reference": "Organization?identifier=npi|1"},
}
PRESSURES = observation(
    "bp",
    loinc("85354-9"),
    component=[
        {"code": loinc("8480-6"), **quantity(132, "mmHg")},
        {"code": loinc("8462-4"), **quantity(78, "mmHg")},
    ],
)
RESOURCES = [
    ADA,
    ELM,
    STAY,
    PRESSURES,
    observation("bili", loinc("1975-2"), **quantity(0.2, "mg/dL", comparator="<")),
    observation("urine", loinc("5792-7") | {"text": "Glucose"}, **quantity(250, "mg/dL")),
    observation("pulse", coded("local", "V7", text="Pulse"), valueString="72"),
    observation("absent", loinc("718-7")),
    about("Condition", "a", code=coded("…/icd-10-cm", "I50.9"), recordedDate="2023-01"),
    about("Condition", "b", code=coded("http://snomed.info/sct", "1"), recordedDate="2023-01-10"),
    {"resourceType": "Medication", "id": "m", "code": {"text": "Metformin"}},
    about(
        "MedicationRequest",
        "r",
        status="active",
        authoredOn="2023-02-01",
        medicationReference={"reference": "https://ehr/fhir/Medication/m/_history/2"},
    ),
    about("Procedure", "p"),
]


def as_bundle():
    entries = [{"fullUrl": f"urn:uuid:0-{one['id']}", "resource": one} for one in RESOURCES]
    text = json.dumps({"resourceType": "Bundle", "entry": entries}, indent=2)
    return {"fhir/Ada.json": text.replace("Patient/ada", "urn:uuid:0-ada")}


def as_saved_on_windows_and_zipped():
    text = "\ufeff" + ndjson(*RESOURCES, *RESOURCES)["export.ndjson"].replace("\n", "\r\n\r\n")
    return {"EXPORT.NDJSON.gz": gzip.compress(text.encode())}


@pytest.mark.parametrize(
    "files", [ndjson(*RESOURCES), as_bundle(), as_saved_on_windows_and_zipped()]
)
def test_each_resource_reaches_its_relation(loader, files):
    report = loader.load("fhir", files)
    assert loader.stored("facility", "name") == ["Elm House"]
    assert loader.stored("encounter", "resident_id facility_id admitted_on discharged_on") == [
        "ada elm 2023-01-10 -"
    ]
    assert loader.stored("observation", "resident_id code value unit") == [
        "ada 1975-2 <0.2 mg/dL",
        "ada 5792-7 250 mg/dL",
        "ada 8462-4 78 mmHg",
        "ada 8480-6 132 mmHg",
        "ada Pulse 72 -",
    ]
    assert loader.stored("diagnosis", "icd10 recorded_on") == ["I50.9 2023-01-15"]
    assert loader.stored("medication", "drug_class stopped_on") == ["antidiabetic -"]
    for line in ("1 condition(s): coded in SNOMED", "Procedure resource", "1 observation(s): no v"):
        assert line in report


def test_a_later_export_withdraws_what_was_entered_in_error(loader):
    loader.load("fhir", ndjson(ADA, STAY, PRESSURES))
    error = {"status": "entered-in-error"}
    loader.load("fhir", ndjson(STAY | error, about("Observation", "bp", **error)))
    assert loader.stored("encounter", "admitted_on discharged_on") == ["2023-01-10 2023-01-10"]
    assert loader.stored("observation", "value status") == [
        "132 entered-in-error",
        "78 entered-in-error",
    ]


def test_a_correction_may_take_a_value_away(loader):
    potassium = observation("k", loinc("2823-3"))
    loader.load("fhir", ndjson(ADA, STAY, potassium | quantity(6.9, "mmol/L")))
    loader.load("fhir", ndjson(potassium | {"status": "corrected"}))
    assert loader.stored("observation", "value status") == ["- corrected"]


def test_the_latest_version_counts_and_a_tie_is_refused(loader):
    newer = ADA | {"gender": "male", "meta": {"lastUpdated": "2024-01-01T00:00:00Z"}}
    with pytest.raises(TGAgeError, match="Patient resources, number 1 has the id of another"):
        loader.load("fhir", ndjson(ADA, ADA | {"gender": "male"}, STAY))
    loader.load("fhir", ndjson(newer, ADA, STAY))
    assert loader.stored("resident", "sex") == ["male"]


def test_someone_dead_with_no_date_does_not_stay_in_residence(loader):
    report = loader.load("fhir", ndjson(ADA | {"deceasedBoolean": True}, PRESSURES), one_stay=True)
    assert loader.stored("resident", "death_date") == ["2024-02-01"]
    assert "Took 1 death(s) with no date" in report


@pytest.mark.parametrize(("name", "stored"), [("Elm\0House", "Elm House"), ("", "elm")])
def test_a_name_that_is_empty_or_holds_nul_still_names_its_facility(loader, name, stored):
    loader.load("fhir", ndjson(ADA, ELM | {"name": name}, STAY))
    assert loader.stored("facility", "name") == [stored]


REFUSED = {
    r"export\.ndjson is not valid JSON": {"export.ndjson": ndjson(ADA)["export.ndjson"][:-9]},
    "JSON file 1 of 1, in name order, is not valid": {"Ada.json": json.dumps(ADA)[:-9]},
    "is not UTF-8": {"a.ndjson": json.dumps(ADA).encode("utf-16")},
    "damaged or cut short": {"a.ndjson.gz": gzip.compress(json.dumps(ADA).encode())[:-9]},
    "over 16 MB": ndjson(ADA | {"photo": "x" * 40_000_000}),
    "has no .ndjson or .json file": {"Ada.xml": "<Patient/>"},
    "Patient resources, row 1, birth_date is not a date": ndjson(ADA | {"birthDate": "1940s"}),
}


def test_a_refusal_names_the_cause_and_no_resident(loader):
    for message, files in REFUSED.items():
        with pytest.raises(TGAgeError, match=message) as refusal:
            loader.load("fhir", files)
        assert "Ada" not in str(refusal.value)
        assert "1940" not in str(refusal.value)
