"""From a file to rows that are ready for the mirror."""

import csv
import io
from datetime import date
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import prepare_batch
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.sheets import read_sheet
from tgage_jobs.feeds.workspace import open_workspace
from tgage_jobs.relations import RELATIONS

HEADER = "resident_id,birth_date,sex,death_date\n"
CLEAN = HEADER + "007,1940-03-25,F,\n008,1938-11-02,M,2023-07-04\n"
ROWS = [("007", "1940-03-25", "F", None), ("008", "1938-11-02", "M", "2023-07-04")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="resident.csv", order=None):
        path = tmp_path / name
        if isinstance(content, pa.Table):
            pq.write_table(content, path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        relation, rules = RELATIONS[path.stem], DateRules(ZoneInfo("America/New_York"), order)
        with open_workspace() as workspace:
            sheet = read_sheet(workspace, path, "sheet", relation.columns, relation.required)
            batch = prepare_batch(workspace, sheet, relation, rules)
            rows = [tuple(row.values()) for chunk in batch.chunks for row in chunk.to_pylist()]
        return rows, batch.notes

    return read


SAVED_AS = {
    "clean": CLEAN,
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "title and empty rows": 'Residents, by "sex"\n\n' + CLEAN.replace("\n", "\n,,,\n\n  \n"),
    "header spelling": CLEAN.replace(HEADER, '"Resident ID", BirthDate ,SEX,Death-Date\n'),
    "spaces": CLEAN.replace(",", " ,\u00a0"),
    "trailing separators": CLEAN.replace("\n", ",,,\n"),
    "header on each page": CLEAN.replace("008", HEADER + "008"),
    "nul padding": CLEAN.replace("F", "F\0\0"),
    "null marker": CLEAN.replace("F,", "F,NULL"),
    "day first": HEADER + "007,25.03.1940,F,n/a\n008,2.11.1938,M,04/07/23\n",
    "month first": HEADER + "007,3/25/1940,F,\n008,11/2/1938,M,7/4/2023 11:59 PM\n",
    # Midnight is a plain date. Any other time belongs to its day in the site's zone.
    "zones": HEADER + "007,1940-03-25T00:00:00Z,F,\n008,2 Nov 1938,M,2023-07-05T02:00:00Z\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(read, way):
    assert read(SAVED_AS[way]) == (ROWS, ())


REFUSED = {
    "row 5, death_date is not a date": "Title\n" + HEADER + "\n\n007,1940-03-25,F,deceased\n",
    "row 2, birth_date could be .* --date-order": HEADER + "007,03/04/1940,F,\n",
    "row 2, birth_date has a two-digit year": HEADER + "007,25/03/40,F,\n",
    "row 2, death_date is not a date in the order dmy": HEADER + "007,25/03/1940,F,3/25/2020\n",
    "row 2, death_date has a year outside": HEADER + "007,1940-03-25,F,9999-12-31\n",
    "rows 2 and 4 have the same resident_id but differ in sex": CLEAN + "007,1940-03-25,M,\n",
    "row 3 has fewer cells": CLEAN[:-16],
    "row 3, death_date is not a date": CLEAN[:-2],
    "row 4 has more cells": CLEAN + "007,1940-03-25,F,,2020-01-01\n",
    "row 4 or the next has an unclosed quote": CLEAN + '007,"1940-03',
    "row 2 or the next has an unclosed quote": CLEAN.replace("008", '"008'),
    "row 2, birth_date is a year or a day number": HEADER + "007,14695,F,\n",
    "row 4 .* over 100,000 bytes": CLEAN + "007,1940-03-25," + "F" * 200_000 + ",\n",
    "row 2, resident_id has over 200": CLEAN.replace("007", "007" * 70),
    "row 2, resident_id was rounded": CLEAN.replace("007", "1.007E+11"),
    "has no column birth_date": CLEAN.replace("birth_date", "born"),
    "more than one column sex": CLEAN.replace("death_date", "Sex"),
    "has no header": "",
    "is not UTF-8": CLEAN.encode("utf-16"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_place_and_no_resident(read, message):
    with pytest.raises(TGAgeError, match=f"resident.csv.*{message}") as refusal:
        read(REFUSED[message])
    assert "007" not in str(refusal.value)
    assert "1940" not in str(refusal.value)


@pytest.mark.parametrize(("order", "expected"), [("dmy", "1940-04-03"), ("mdy", "1940-03-04")])
def test_the_option_settles_the_order(read, order, expected):
    assert read(HEADER + "007,03/04/1940,F,\n", order=order)[0] == [("007", expected, "F", None)]


def test_what_is_left_or_doubtful_is_noted(read):
    rows, notes = read(
        "resident_id,birth_date,sex,Date of death\n"
        "007,1940-03-25,F,\n"
        "007,25 Mar 1940,F,\n"
        ",1950-01-01,F,\n"
        "008,,M,\n"
    )
    assert rows == [("007", "1940-03-25", "F"), ("008", None, "M")]
    assert notes == (
        "left the column 'Date of death', which the mirror lacks",
        "left 1 row with no resident_id (first at row 4)",
        "took 1 row with no birth_date (first at row 5)",
        "left 1 row that the file has more than once",
    )


@pytest.mark.parametrize("foot", ["Total,,,", "TOTAL:,2,,1", ',Grand total,"1,200.5",', "Count,2"])
def test_a_row_of_totals_is_left_and_counted(read, foot):
    assert read(CLEAN + foot) == (ROWS, ("left 1 row of totals",))


def test_a_record_that_only_begins_like_a_total_is_taken(read):
    rows = [("Total", "Total Care"), ("sum-1", "12"), ("Summit", "7")]
    text = "facility_id,name\n" + "\n".join(map(",".join, rows))
    assert read(text, "facility.csv") == (rows, ())


def test_na_is_sodium_as_a_code_and_empty_as_a_unit(read):
    header = "observation_id,resident_id,code,value,unit,observed_at\n"
    rows, _ = read(header + "1,007,NA,140,NA,3/25/2024 2:05 pm\n", "observation.csv")
    assert rows == [("1", "007", "NA", "140", None, "2024-03-25 14:05:00")]
    with pytest.raises(TGAgeError, match="row 2, observed_at is a day or time that does not exist"):
        read(header + "1,007,NA,140,NA,2023-02-30 10:00:00\n", "observation.csv")


def test_the_calendars_last_day_means_not_stopped(read):
    content = "resident_id,drug_class,started_on,stopped_on\n7,x,2020-01-01,9999-12-31\n"
    assert read(content, "medication.csv")[0] == [("7", "x", "2020-01-01", None)]


def test_parquet_types_read_as_their_text(read, tmp_path):
    table = pa.table(
        {
            "Resident_ID": [7.0],
            "birth_date": [date(1940, 3, 25)],
            "sex": [" F"],
            "death_date": [None],
        }
    )
    assert read(table, "resident.parquet") == ([("7", "1940-03-25", "F", None)], ())
    with pytest.raises(TGAgeError, match=r"resident\.parquet is damaged or cut short"):
        read((tmp_path / "resident.parquet").read_bytes()[:-20], "resident.parquet")


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(" ,;|\t\"'\\=é#a1"), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_users_text_comes_through_as_written(read, texts, separator):
    expected = [(str(number), f"<{text}\n{text}>") for number, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("facility_id", "name"), *expected])
    assert read(file.getvalue(), "facility.csv")[0] == expected
