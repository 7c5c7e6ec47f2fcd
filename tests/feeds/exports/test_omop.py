import io

import pandas as pd
import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.identities import Ids

PERSON = "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth\n"
MEASUREMENT = (
    "measurement_id,person_id,measurement_concept_id,measurement_date,operator_concept_id,"
    "value_as_number,unit_concept_id,measurement_source_value,unit_source_value,value_source_value\n"
)
EXPORT = {
    "PERSON.csv": PERSON + "1,8532,1940,3,25\n2,8507,1938,,\n",
    "DEATH.csv": "person_id,death_date,cause_source_value\n2,2023-07-04,I21.9\n",
    "OBSERVATION_PERIOD.csv": "person_id,observation_period_end_date\n1,2024-03-01\n2,2023-07-01\n",
    "CARE_SITE.csv": "care_site_id,care_site_name\n7,Elm House\n",
    "CONCEPT.csv": (
        "concept_id,concept_name,vocabulary_id,concept_code\n"
        "0,No matching concept,None,No matching concept\n"
        "10,Bilirubin,LOINC,1975-2\n11,Glucose in urine,LOINC,5792-7\n20,mg/dL,UCUM,mg/dL\n"
        "30,Heart failure,ICD10CM,I50.9\n31,Long-term use,ICD9CM,V58.61\n"
        "40,metformin 500 MG,RxNorm,1\n"
    ),
    "VISIT_OCCURRENCE.csv": (
        "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date,"
        "visit_type_concept_id,care_site_id\n"
        "1,1,8615,2023-01-10,2024-03-01,32220,7\n"  # Still there on the day of the export.
        "2,2,42898160,2022-05-05,2023-07-01,32817,7\n"
        "3,1,9203,2023-06-06,2023-06-06,32817,\n"
    ),
    "MEASUREMENT.csv": MEASUREMENT
    + "1,1,10,2024-02-01,4171756,0.2,20,TBIL,umol/L,<3.4\n"  # The ETL converted it.
    + "2,1,11,2024-02-01,,250.5,20,Glucose,mg/dL,\n"  # Urine, whatever the source calls it.
    + "3,1,0,2024-02-01,,,0,BP,mmHg,132/78\n"
    + "4,1,0,2024-02-01,,,0,Eye exam,,\n",
    "CONDITION_OCCURRENCE.csv": (
        "person_id,condition_start_date,condition_source_value,condition_source_concept_id\n"
        "1,2023-01-10,I509,30\n1,2023-01-10,E119,0\n1,2014-01-10,V58.61,31\n1,2014-01-10,E849.0,0\n"
    ),
    "DRUG_EXPOSURE.csv": (
        "person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date\n"
        "1,40,2023-01-10,2023-02-10\n"
    ),
}


def as_parquet_folders(files):
    return {
        name.lower().replace(".csv", "/part-0.parquet"): pd.read_csv(io.StringIO(text)).to_parquet()
        for name, text in files.items()
    }


def through_pandas(files):
    return {name: pd.read_csv(io.StringIO(text)).to_csv() for name, text in files.items()}


def with_athenas_vocabulary(files):
    concepts = files["CONCEPT.csv"] + '50,"Dry" eye 5",SNOMED,1\n'
    return files | {"CONCEPT.csv": concepts.replace(",", "\t")}


@pytest.mark.parametrize(
    "saved", [dict, as_parquet_folders, through_pandas, with_athenas_vocabulary]
)
def test_each_table_reaches_its_relation(loader, saved):
    report = loader.load("omop", saved(EXPORT))
    assert loader.stored("resident", "birth_date sex death_date death_cause followed_until") == [
        "1938-07-01 M 2023-07-04 I21.9 2023-07-31",
        "1940-03-25 F - - 2024-03-01",
    ]
    assert loader.stored("encounter", "resident_id facility_id admitted_on discharged_on") == [
        "1 7 2023-01-10 -",
        "2 7 2022-05-05 2023-07-01",
    ]
    assert loader.stored("observation", "code value unit observed_at") == [
        "1975-2 <0.2 mg/dL 2024-02-01 05:00:00+00",
        "5792-7 250.5 mg/dL 2024-02-01 05:00:00+00",
        "BP 132/78 mmHg 2024-02-01 05:00:00+00",
    ]
    assert loader.stored("diagnosis", "icd10") == ["E119", "I50.9"]
    assert loader.stored("medication", "drug_class stopped_on") == ["antidiabetic 2023-02-10"]
    assert loader.stored("transfer", "kind") == ["emergency"]
    for line in ("coded in ICD9CM, not", "1 observation(s): no value", "1 birth(s) with no day"):
        assert line in report


def test_an_export_without_the_death_table_brings_nobody_back_to_life(loader):
    loader.load("omop", EXPORT)
    corrected = {"PERSON.csv": EXPORT["PERSON.csv"].replace("3,25", "3,26")}
    assert "resident: 0 new, 1 corrected, 1 unchanged" in loader.load("omop", corrected)
    assert loader.stored("resident", "death_date") == ["-", "2023-07-04"]


OTHER_SOURCES = {
    "resident_id": {"PERSON.csv": PERSON + "1,8507,1951,8,9\n"},
    "facility_id": {"CARE_SITE.csv": "care_site_id,care_site_name\n7,Oak Lodge\n"},
    "observation_id": {"MEASUREMENT.csv": MEASUREMENT + "1,2,10,2020-01-01,,1,20,,,\n"},
}


def test_another_sources_ids_are_refused_until_they_have_a_prefix(loader):
    loader.load("omop", EXPORT)
    for key, files in OTHER_SOURCES.items():
        with pytest.raises(TGAgeError, match=f"(?s)the {key} is in the mirror .* --id-prefix"):
            loader.load("omop", EXPORT | files)
    other = EXPORT | OTHER_SOURCES["resident_id"]
    loader.load("omop", other, ids=Ids("oak-"), one_stay=True)
    assert "encounter: 0 new, 0 corrected, 1 unchanged" in loader.load(
        "omop", other, ids=Ids("oak-"), one_stay=True
    )
    assert loader.stored("resident", "resident_id birth_date") == [
        "1 1940-03-25",
        "2 1938-07-01",
        "oak-1 1951-08-09",
    ]
    assert "resident: 0 new, 1 corrected" in loader.load("omop", other, ids=Ids(same_source=True))


def test_each_kind_of_long_term_visit_is_a_stay(loader):
    concepts = ["38004301", "42898160", "8615", "8676", "8827", "8863"]
    header = EXPORT["VISIT_OCCURRENCE.csv"].splitlines(keepends=True)[0]
    visits = "".join(f"{one},1,{one},2023-01-10,,,\n" for one in [*concepts, "9202"])
    loader.load("omop", EXPORT | {"VISIT_OCCURRENCE.csv": header + visits})
    assert loader.stored("encounter", "encounter_id") == concepts


def test_a_number_that_a_spreadsheet_reshaped_is_refused_and_not_misread(loader):
    for person, message in {
        "1,8532,1.94E+03,3,25": "row 2, year_of_birth is not a plain whole number",
        '1,8532,"2,000",3,25': "row 2, year_of_birth is not a plain whole number",
        "1,8.53E+03,1940,3,25": "row 2, gender_concept_id is not a plain whole number",
        "1,8532,1940,3,125": "row 2, birth_date is not a date",
    }.items():
        with pytest.raises(TGAgeError, match=rf"PERSON\.csv, {message}"):
            loader.load("omop", EXPORT | {"PERSON.csv": PERSON + person})


def test_person_one_thousand_is_not_person_one(loader):
    deaths = 'person_id,death_date\n"1,000",2023-07-04\n'
    people = PERSON + '1,8532,1940,03,5\n"1,000",8507,1938,11,02\n'
    loader.load("omop", EXPORT | {"PERSON.csv": people, "DEATH.csv": deaths})
    assert loader.stored("resident", "resident_id birth_date death_date") == [
        "1 1940-03-05 -",
        "1,000 1938-11-02 2023-07-04",
    ]
