from datetime import date

import pytest

from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.mirror import read_mirror


def in_residence(mirror, as_of="2024-06-30"):
    found = read_mirror(mirror.warehouse, date.fromisoformat(as_of), "read", census.in_residence)
    return found.set_index("resident_id")


def test_who_is_in_residence(mirror):
    mirror.resident("arrives today", admitted="2024-06-30")
    mirror.resident("arrives tomorrow", admitted="2024-07-01")
    mirror.resident("leaves today", discharged="2024-06-30")
    mirror.resident("leaves tomorrow", discharged="2024-07-01")
    mirror.resident("dies today", death_date="2024-06-30")
    mirror.resident("dies tomorrow", death_date="2024-07-01")
    mirror.resident("died before admission", death_date="2023-01-01")
    mirror.resident("left before admission", discharged="2023-01-01")
    mirror.resident("never to leave", discharged="infinity")
    assert set(in_residence(mirror).index) == {
        "arrives today",
        "leaves tomorrow",
        "dies tomorrow",
        "never to leave",
    }


def test_of_two_open_stays_the_later_admission_counts_and_then_the_greatest_id(mirror):
    mirror.resident("ada", admitted="2024-01-10", facility="elm")
    mirror.stay("ada", "2024-03-01", facility="oak", encounter_id="b")
    mirror.stay("ada", "2024-03-01", facility="ash", encounter_id="a")
    assert in_residence(mirror).loc["ada", "facility_id"] == "oak"
    assert in_residence(mirror, "2024-02-01").loc["ada", "facility_id"] == "elm"


def test_a_return_within_30_days_goes_on_with_the_stay(mirror):
    for name, back in (("soon", "2024-03-31"), ("late", "2024-04-01")):
        mirror.resident(name, admitted="2024-01-10", discharged="2024-03-01")
        mirror.stay(name, back)
    admitted = in_residence(mirror).admitted_on.astype(str)
    assert admitted.to_dict() == {"late": "2024-04-01", "soon": "2024-01-10"}


def test_age_is_in_whole_months(mirror):
    mirror.resident("ada", born="1940-03-15")
    assert in_residence(mirror, "2024-06-14").age["ada"] == pytest.approx(84 + 2 / 12)
    assert in_residence(mirror, "2024-06-15").age["ada"] == pytest.approx(84 + 3 / 12)


def test_sex_is_spelled_many_ways_but_never_guessed(mirror):
    spellings = {"f": "F", " FEMALE ": "F", "Woman": "F", "F - Female": "F", "M.": "M", "male": "M"}
    spellings |= {"1": None, "unknown": None, "female-to-male": None, "": None}
    for spelling in spellings:
        mirror.resident(f"[{spelling}]", sex=spelling)
    found = in_residence(mirror).sex
    assert {spelling: found[f"[{spelling}]"] for spelling in spellings} == spellings
