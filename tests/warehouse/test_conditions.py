from datetime import date

from tgage_jobs.warehouse.mirror import read_mirror

SPELLINGS = {
    "I50.9": "I509",
    "I509": "I509",
    " i50.9 ": "I509",
    "I10": "I10",
    "I10.": "I10",
    "S72.001A": "S72001A",
    "C4A.9": "C4A9",
    "G30.9†": "G309",
    "E11.9 - Type 2 diabetes": "E119",
    "428.0": None,  # ICD-9
    "44054006": None,  # SNOMED
    "Dementia": None,
    "": None,
}


def test_icd10_is_read_with_or_without_the_dot_and_never_from_the_future(mirror):
    for spelling in SPELLINGS:
        mirror.insert("diagnosis", resident_id=spelling, icd10=spelling, recorded_on="2024-03-01")
    mirror.insert("diagnosis", resident_id="428.0", icd10="F03.90", recorded_on="2024-03-02")
    found = read_mirror(
        mirror.warehouse,
        date(2024, 3, 1),
        "read",
        lambda snapshot: snapshot.query("condition", resident_ids=list(SPELLINGS)),
    )
    assert dict.fromkeys(SPELLINGS) | dict(found[["resident_id", "icd10"]].values) == SPELLINGS
