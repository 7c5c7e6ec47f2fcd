"""What each row's score rests on, however the table was written."""

import csv
import io
import re
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.score_table import score_table
from tgage_jobs.jobs.starter import install_starters

HEADER = "ID,DOB,Sex,Date,BP,Pulse,Hgb (g/dL)\n"
ROW = "a,1940-03-15,F,2024-03-15,132/78,72,11.2\n"


@pytest.fixture(scope="module")
def clean(scores, example):
    return scores(example)


@pytest.fixture(scope="module")
def expected(scores):
    return scores(HEADER + ROW).biological_age[0]


def test_every_row_of_the_example_has_a_score_or_a_reason(clean):
    assert len(clean) == 40
    assert (clean.biological_age.isna() == clean.reason.notna()).all()
    assert clean.reason.dropna().tolist() == ["fewer than 3 measures"]
    assert clean["Resident ID"].str.fullmatch(r"00\d{3}").all()
    scored = clean[clean.reason.isna()]
    assert scored.model.str.endswith("starter").all()
    assert scored.risk_1y.isna().all()
    assert (scored.beyond_training == (scored.chronological_age >= 85)).all()
    assert scored.age_acceleration.corr(scored["Hgb (g/dL)"].str[:4].astype(float)) < 0


@settings(max_examples=15)
@given(
    separator=st.sampled_from(",;\t|"),
    point=st.sampled_from(".,"),
    dates=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%d-%b-%Y", "%B %d, %Y", "%Y%m%d"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    top=st.sampled_from(["", "Labs, June\n\n", "sep=;\n", 'Report "A"\nSex: all\n']),
    gap=st.integers(0, 40),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    mark=st.sampled_from(["", "\ufeff"]),
    order=st.permutations(range(22)),
)
def test_the_way_a_file_was_saved_changes_no_score(
    scores, clean, example_rows, separator, point, dates, case, top, gap, end, mark, order
):
    def respelled(cell):
        if cell.count("/") == 2:
            return datetime.strptime(cell, "%m/%d/%Y").strftime(dates)
        return re.sub(r"(?<=\d)\.(?=\d)", point, cell)

    rows = [[case(respelled(row[at])) for at in order] for row in example_rows]
    rows.insert(gap + 1, [])
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    found = scores(mark + (top + text.getvalue()).replace("\n", end)).drop(gap)
    assert found.biological_age.reset_index(drop=True).equals(clean.biological_age)


@settings(max_examples=10)
@given(
    st.lists(
        st.lists(
            st.text(max_size=12)
            | st.sampled_from(["F", "80", "1e999", "1940-03-15", "9999-12-31"]),
            min_size=9,
            max_size=9,
        ),
        min_size=1,
        max_size=8,
    )
)
def test_no_text_in_other_rows_fails_a_table_or_moves_a_score(scores, expected, rows):
    header = HEADER.strip() + ",Hgb unit,Age\n" + ROW.strip() + ",,\n"
    text = io.StringIO()
    csv.writer(text).writerows([f"x{row[0]}", *row[1:]] for row in rows)
    found = scores(header + text.getvalue(), date_order="dmy", birth_century=1900)
    assert len(found) == 1 + len(rows)
    assert (found.biological_age.isna() == found.reason.notna()).all()
    assert found.biological_age[0] == expected


def test_a_table_scores_as_the_night_scores_it(home, scores, example):
    # A later visit with vitals alone, and none of the particulars.
    text = example.read_text() + "00425,,,,06/30/2025,101/60,96,120" + "," * 14 + "\n"
    home.load(text)
    home.warehouse.migrate()
    install_starters(home.warehouse)
    score(home.warehouse, date(2025, 6, 30))
    night, row = home.view("current_scores").loc["00425"], scores(text).iloc[-1]
    assert (row.biological_age, row.basis) == (night.biological_age, "partial")


def test_a_visit_is_not_scored_on_a_later_one(scores, expected):
    later = "a,1940-03-15,F,2024-06-15,90/50,110,7.9\n"
    first, second = scores(HEADER + later + ROW).biological_age[::-1]
    assert first == expected < second


def test_two_people_with_one_id_do_not_share_readings(scores):
    other = "a,1951-07-20,M,2024-06-15,128/80,66,\n"
    assert scores(HEADER + ROW + other).basis.tolist() == ["partial", "vitals_only"]


def test_age_and_si_units_give_what_a_birth_date_and_us_units_do(scores, expected):
    for text in (
        "Age,Gender,SBP,DBP,HR,Hb (g/L)\n84,female,132,78,72,112\n",
        "Ａge,Sex,BP,Pulse,Hgb（g/L）\n84,Ｆ,132/78,７２,112\n",
        "age,female,sbp,dbp,pulse,hgb\n,,mmHg,mmHg,-,g/L\n84 y,1,132,78,72,112\n",
        'Age,"Sex (1=M, 2=F)",BP,Pulse,Hgb,Units\n84,2,132/78,72,112,g/L\n',
    ):
        assert scores(text).biological_age.iloc[-1] == expected


def test_a_unit_is_never_guessed(scores, expected):
    text = HEADER.replace(" (g/dL)", "") + ROW
    unsure = scores(text).iloc[0]
    assert (unsure.basis, unsure.not_used[:12]) == ("vitals_only", "Hgb: no unit")
    assert scores(text, us_units=True).biological_age[0] == expected
    assert scores(text, columns={"hgb": "hemoglobin (g/dL)"}).biological_age[0] == expected


@pytest.mark.parametrize(
    ("old", "new", "option", "settled"),
    [
        ("1940-03-15", "03/04/1940", "--date-order", {"date_order": "mdy"}),
        ("1940-03-15", "15-Mar-40", "--birth-century 1900", {"birth_century": 1900}),
        (",F,", ",2,", "--column", {"columns": {"Sex": "sex (1=M, 2=F)"}}),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(
    scores, expected, old, new, option, settled
):
    text = HEADER + ROW.replace(old, new)
    with pytest.raises(TGAgeError, match=option) as refusal:
        scores(text)
    assert "40" not in str(refusal.value).partition(".csv")[2]
    assert scores(text, **settled).biological_age[0] == expected


def test_a_faulty_row_gets_its_reason_and_the_rest_their_scores(scores):
    reasons = {
        ROW: None,
        "b,1940-02-30,F,2024-03-15,132/78,72,11.2\n": "DOB is a day or time that does not exist",
        "c,1940-03-15,F,2190-03-15,132/78,72,11.2\n": "Date is in the future",
        "d,1940-03-15,F,,132/78,72,11.2\n": "the row has no date",
        "e,1940-03-15,,2024-03-15,132/78,72,11.2\n": "sex is not recorded",
        "f,1900-01-01,F,2024-03-15,132/78,72,11.2\n": "the birth date is not believable",
        "g,1940-03-15,F,2024-03-15,132/78,72,11,2\n": "the row has more cells",
        "h,1940-03-15,F,2024-03-15,72,11.2\n": "the row has fewer cells",
        "Average,,,,130/70,72,11.2\n": "the row is not about a resident",
    }
    found = scores(HEADER + "".join(reasons)).reason
    assert [
        text and text[: len(start)] for text, start in zip(found, reasons.values(), strict=True)
    ] == [*reasons.values()]


def test_years_that_lie_centuries_apart_are_a_fault_of_their_row(scores):
    found = scores("Age,DOB,Sex,Date,BP,Pulse\n1,1850-01-01,F,2199-01-01,132/78,72\n")
    assert found.reason.tolist() == ["Date is in the future"]


def test_it_leaves_nothing_in_the_database(scores, bare, example):
    scores(example)
    with bare.mirror("count the tables") as connection:
        query = "SELECT relname FROM pg_class WHERE oid > 16383 AND relpersistence <> 't'"
        assert connection.execute(query).fetchall() == []


def test_a_named_model_gives_its_own_scores_and_risks(site, example, clean, tmp_path):
    site.resident("ada")
    own = score_table(site.warehouse, example, tmp_path / "a.csv", TableOptions(), "active")
    [model_id] = re.findall(r"\d+", own.model_label)
    named = score_table(site.warehouse, example, tmp_path / "b.csv", TableOptions(), model_id)
    assert named.scores.equals(own.scores)
    assert own.scores.risk_3y.count() == 39
    assert not own.scores.biological_age.equals(clean.biological_age)
    assert site.rows("SELECT resident_id FROM ehr.resident").resident_id.tolist() == ["ada"]
