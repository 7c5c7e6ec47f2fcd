from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.identities import Ids
from tgage_jobs.feeds.table.people import born_before
from tgage_jobs.jobs.features import features
from tgage_jobs.warehouse.cohort import extract_cohort

HEADER = "MRN,DOB,Gender,Date,Hgb (g/dL),Wt (lb),Ht (in)\n"
ROW = "007,03/15/1940,Female,03/15/2024,11.2,150,65\n"


def measures(site, as_of=date(2024, 7, 1)):
    return features(site.warehouse, as_of).set_index("resident_id")


def changes(report):
    return {
        name: (t.new, t.corrected) for name, t in report.relations.items() if t.new + t.corrected
    }


def test_visits_become_one_resident_with_one_stay(home):
    report = home.load(HEADER + "007,,,06/01/2024,10.1 L,,\n" + ROW + ",,,,,,\nTotal,,,,21.3,,\n")
    found = measures(home).loc["007"]
    assert (found.hemoglobin, round(found.bmi, 2)) == (10.1, 24.96)
    assert home.rows("SELECT admitted_on FROM ehr.encounter").admitted_on.tolist() == [
        date(2024, 3, 15)
    ]
    assert "Left 1 row about no resident (first at row 5)." in report.lines()


def test_loading_again_corrects_and_never_doubles_or_removes(home):
    home.load(HEADER + ROW)
    assert changes(home.load(HEADER + ROW)) == {}
    home.load(HEADER + ROW.replace("007", "008"), facility="oak")
    assert changes(home.load(HEADER + ROW.replace("11.2,150", "12.1,"))) == {"observation": (0, 2)}
    found = measures(home)
    assert found.hemoglobin.to_dict() == {"007": 12.1, "008": 11.2}
    assert found.weight.isna().to_dict() == {"007": True, "008": False}


def test_a_later_month_adds_readings_to_the_same_stay(home):
    home.load(HEADER + ROW, facility="oak")
    assert changes(home.load(HEADER + ROW.replace("03/15/2024", "06/15/2024"))) == {
        "observation": (3, 0)
    }


def test_another_buildings_resident_of_the_same_number_is_no_correction(home):
    home.load(HEADER + ROW)
    other = HEADER + ROW.replace("03/15/1940,Female", "07/20/1931,Male")
    with pytest.raises(TGAgeError, match="--id-prefix"):
        home.load(other)
    home.load(other, ids=Ids("oak-"))
    stays = home.rows("SELECT resident_id, facility_id FROM ehr.encounter ORDER BY 1")
    assert stays.to_numpy().tolist() == [["007", "main"], ["oak-007", "oak-main"]]
    assert changes(home.load(other, ids=Ids(same_source=True))) == {"resident": (0, 1)}


def test_a_load_says_what_it_left_and_which_units_it_lacks(home):
    said = " ".join(home.load("ID,Age,Sex,BP,Weight,Diet\na,84,F,132/78,150,soft\n").lines())
    assert "Left the columns 'Diet'." in said
    assert "No unit is given for 'Weight'," in said


def test_an_old_result_on_an_undated_sheet_keeps_its_date(home):
    sheet = "Name,Age,Sex,Hgb (g/dL),Pulse\nRoom 4,84,F,11.2,72\n"
    then = date.today() - timedelta(200)
    home.load(sheet, as_of=then)
    assert changes(home.load(sheet.replace("72", "80"))) == {"observation": (0, 1)}
    days = home.rows("SELECT code, observed_at::date AS day FROM ehr.observation ORDER BY code").day
    assert days[0] == then < days[1]


def test_an_old_result_that_is_only_spelled_anew_keeps_its_date(home):
    header = "Name;Age;Sex;Hgb (g/dL);Hct (%);Potassium (mmol/L);Glucose (mg/dL)\n"
    then = date.today() - timedelta(200)
    home.load(header + "Room 4;84;F;12.0;35.2;4.10;100\n", as_of=then)
    home.load(header + "Room 4;84;F;12;35,2;4.1;10\n")
    days = home.rows("SELECT code, observed_at::date AS day FROM ehr.observation")
    assert days.code[days.day != then].tolist() == ["Glucose"]


def test_a_corrected_admission_leaves_no_second_stay(home):
    header = "ID,Age,Sex,Pulse,Date,Admitted,Discharged\n"
    home.load(header + "a,84,F,72,2024-03-15,2024-01-01,\n")
    home.load(header + "a,84,F,72,2024-03-15,2024-01-10,2024-04-01\n")
    home.load(header + "a,84,F,72,2024-09-15,2024-09-01,\n")
    stays = home.rows("SELECT admitted_on::text, discharged_on::text FROM ehr.encounter ORDER BY 1")
    assert stays.to_numpy().tolist() == [["2024-01-10", "2024-04-01"], ["2024-09-01", None]]


@pytest.mark.parametrize(
    "table",
    [
        "time (years),event\na,80,F,72,2,1\nb,70,M,66,3.5,0",
        "Months of follow-up,Status\na,80,F,72,24,Deceased\nb,70,M,66,42,Alive",
        'futime_days,"status (1=censored, 2=dead)"\na,80,F,72,730,2\nb,70,M,66,1278,1',
        "Date,Died,Last seen\na,80,F,72,2010-01-01,2012-01-01,\nb,70,M,66,2010-01-01,,2013-07-02",
        "Date,Died,Last seen\na,80,F,72,2010-01-01,Y,2012-01-01\nb,70,M,66,2010-01-01,N,2013-07-02",
    ],
)
def test_outcomes_give_the_same_cohort_however_they_are_written(home, table):
    home.settings["landmark_days"] = 0
    home.load("ID,Age,Sex,Pulse," + table)
    rows = extract_cohort(home.warehouse, date(2024, 1, 1)).rows.drop_duplicates("resident_id")
    assert rows[["age", "time", "died", "pulse", "lost"]].round(2).to_numpy().tolist() == [
        [80, 2, True, 72, False],
        [70, 3.5, False, 66, False],
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (HEADER + ROW + ROW.replace("11.2", "9.9"), r"row 3, Hgb \(g/dL\) differs from row 2"),
        (HEADER + ROW + ROW.replace("Female", "M"), "row 3, Gender differs"),
        (HEADER + ROW + "8,15/03/1940,F,2024-03-15,,,", "row 3 has the day before the month"),
        (HEADER + ROW.replace("007", "1.23E+11"), "rounded"),
        (HEADER + ROW.replace("1940", "40"), "--birth-century"),
        (HEADER + "a,1850-01-01,F,2199-01-01,,,", "row 2, Date is in the future"),
        ("Age,Sex,Pulse\n80,F,72", "no column of ids"),
        ("ID,Age,Sex,Pulse,time,event\na,80,F,72,2,1", r'--column "time=time \(years\)"'),
        ("ID,Age,Sex,Pulse,time_days,event\na,80,F,72,2,2", "Say what its codes mean"),
        ("ID,Age,Sex,Pulse,Status\na,80,F,72,Deceased", "no date or time says when"),
        ("ID,Age,Sex,Pulse,Status\na,80,F,72,Discharged", "no date says when"),
        ("ID,Age,Sex,Pulse,DOD\na,80,F,72,2024-01-01", "does not say when its measures"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_doubtful_table_loads_nothing_and_says_why(home, table, cause):
    with pytest.raises(TGAgeError, match=cause):
        home.load(table)
    assert home.rows("SELECT 1 FROM pg_tables WHERE schemaname = 'ehr'").empty


def test_a_sites_own_mirror_is_not_written_to(mirror, home):
    with pytest.raises(TGAgeError, match="did not create"):
        home.load(HEADER + ROW)
    assert mirror.rows("SELECT * FROM ehr.resident").empty


@given(st.dates(date(1990, 1, 1), date(2030, 1, 1)), st.integers(0, 116 * 12))
def test_a_birth_date_made_from_an_age_gives_that_age_back(day, months):
    [born] = born_before(pd.to_datetime(pd.Series([day])), pd.Series([round(months / 12, 2)]))
    assert (day.year - born.year) * 12 + day.month - born.month - (day.day < born.day) == months
