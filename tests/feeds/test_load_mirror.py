from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from itertools import count
from zoneinfo import ZoneInfo

import psycopg
import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.mirror_files import load_mirror
from tgage_jobs.feeds.mirror_store import drop_synthetic_mirror, mirror_origin
from tgage_jobs.feeds.synthetic import Operator, write_mirror

OBSERVATIONS = "observation_id,resident_id,code,value,observed_at\n"
FIRST = {
    "facility": "facility_id,name\n01,'); DROP TABLE ehr.resident; --\n",
    "resident": (
        "resident_id,birth_date,sex,death_date\n007,1940-03-25,F,\n008,1938-11-02,M,2023-07-04\n"
    ),
    "encounter": "encounter_id,resident_id,facility_id,admitted_on\n1,007,01,2022-01-10\n",
    "observation": OBSERVATIONS + "1,007,BP,132/78,2022-01-10 22:00:00\n",
}


@pytest.fixture
def connection(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")  # This also begins the transaction.
        yield connection


@pytest.fixture
def load(connection, tmp_path):
    numbers = count()

    def load(files, through=connection, schema="ehr", synthetic=False):
        directory = tmp_path / f"export [{next(numbers)}]"
        directory.mkdir()
        for name, content in files.items():
            (directory / f"{name}.csv").write_text(content)
        options = {"rules": DateRules(ZoneInfo("America/New_York")), "synthetic": synthetic}
        return load_mirror(through, schema, directory, **options).lines()

    return load


def select(connection, query):
    return connection.execute(f"SELECT {query} ORDER BY 1").fetchall()


def test_a_synthetic_operator_loads_whole_and_can_be_dropped(connection, tmp_path):
    operator = Operator(as_of=date(2025, 6, 30), residents=100)
    written = write_mirror(operator, tmp_path / "[a]")
    report = load_mirror(
        connection, "ehr", tmp_path / "[a]", DateRules(ZoneInfo("UTC")), synthetic=True
    )
    assert len(report.lines()) == len(written)
    for name, rows in written.items():
        assert select(connection, f"count(*) FROM ehr.{name}") == [(rows,)]
        assert report.relations[name].new == rows
    indexes = select(connection, "indexname FROM pg_indexes WHERE tablename = 'observation'")
    assert indexes == [("observation_pkey",), ("observation_resident_id_observed_at_idx",)]
    assert mirror_origin(connection, "ehr") == "synthetic"
    drop_synthetic_mirror(connection, "ehr")
    assert mirror_origin(connection, "ehr") is None


def test_a_repeat_changes_nothing_and_text_stays_text(connection, load):
    load(FIRST, schema='My "EHR"')
    assert "resident: 0 new, 0 corrected, 2 unchanged" in load(FIRST, schema='My "EHR"')
    assert select(connection, 'facility_id, name FROM "My ""EHR""".facility') == [
        ("01", "'); DROP TABLE ehr.resident; --")
    ]


def test_a_later_load_corrects_and_adds_but_removes_nothing(connection, load):
    load(FIRST)
    lines = load({"Resident": "resident_id,birth_date,sex\n008,1938-11-20,M\n009,1950-01-01,F\n"})
    assert lines == ["resident: 1 new, 1 corrected, 0 unchanged"]
    assert select(connection, "resident_id, birth_date, death_date FROM ehr.resident") == [
        ("007", date(1940, 3, 25), None),
        ("008", date(1938, 11, 20), date(2023, 7, 4)),
        ("009", date(1950, 1, 1), None),
    ]


def test_another_person_under_a_known_id_is_refused(load):
    load(FIRST)
    with pytest.raises(TGAgeError, match="resident_id is in the mirror already"):
        load({"resident": "resident_id,birth_date,sex\n007,1951-08-09,M\n"})


def test_a_correction_that_empties_a_death_date_says_so(load):
    load(FIRST)
    assert load({"resident": FIRST["resident"].replace("2023-07-04", "")}) == [
        "resident: 0 new, 1 corrected, 1 unchanged",
        "  emptied the stored death_date of 1 row, as the file has it empty",
    ]


def test_times_without_a_zone_are_the_sites(connection, load):
    load(FIRST | {"observation": FIRST["observation"] + "2,007,BP,120/70,2022-01-10T22:00:00Z\n"})
    assert select(connection, "observation_id, observed_at FROM ehr.observation") == [
        ("1", datetime(2022, 1, 11, 3, tzinfo=UTC)),
        ("2", datetime(2022, 1, 10, 22, tzinfo=UTC)),
    ]
    assert connection.execute("SHOW TimeZone").fetchone() == ("Asia/Tokyo",)


def test_strays_are_reported(load):
    load(FIRST | {"observation": OBSERVATIONS})
    stray = "2,007,02,2023-01-10\n3,999,02,2023-01-10\n"
    assert load({"encounter": FIRST["encounter"] + stray, "diagnoses": ""}) == [
        "encounter: 2 new, 0 corrected, 1 unchanged",
        "  took 1 row whose resident_id is not in resident",
        "  took 2 rows whose facility_id is not in facility",
        "Left 'diagnoses.csv', which is no relation's CSV or Parquet file.",
    ]


def test_a_fault_in_the_last_file_leaves_nothing(connection, load):
    with pytest.raises(TGAgeError, match=r"observation\.csv, row 2, observed_at"):
        load(FIRST | {"observation": OBSERVATIONS + "1,007,BP,132/78,yesterday\n"})
    assert mirror_origin(connection, "ehr") is None


def test_a_first_load_needs_the_core_relations(load):
    with pytest.raises(TGAgeError, match="no encounter or observation"):
        load({name: FIRST[name] for name in ("facility", "resident")})
    with pytest.raises(TGAgeError, match="nothing to load"):
        load({})


def test_a_sites_own_mirror_is_never_touched(connection, load):
    connection.execute("CREATE SCHEMA ehr; CREATE VIEW ehr.anything AS SELECT 1")
    assert mirror_origin(connection, "ehr") == "foreign"
    with pytest.raises(TGAgeError, match="did not create"):
        load(FIRST)
    with pytest.raises(TGAgeError, match="not synthetic"):
        drop_synthetic_mirror(connection, "ehr")


def test_nor_is_a_table_that_a_site_added_to_ours(connection, load):
    load(FIRST)
    connection.execute("CREATE TABLE ehr.diagnosis (resident_id text)")
    with pytest.raises(TGAgeError, match="did not create"):
        load({"diagnosis": "resident_id,icd10,recorded_on\n007,I10,2022-01-10\n"})


@pytest.mark.parametrize("synthetic", [True, False])
def test_synthetic_and_real_never_mix(load, synthetic):
    load(FIRST, synthetic=synthetic)
    with pytest.raises(TGAgeError, match="must not join"):
        load(FIRST, synthetic=not synthetic)


def test_real_records_are_not_dropped(connection, load):
    load(FIRST)
    assert mirror_origin(connection, "ehr") == "loaded"
    with pytest.raises(TGAgeError, match="not synthetic"):
        drop_synthetic_mirror(connection, "ehr")


def test_a_second_load_waits_for_the_first(connection, database_url, load):
    load(FIRST)
    with psycopg.connect(database_url) as other, ThreadPoolExecutor() as pool:
        assert mirror_origin(other, "ehr") is None
        second = pool.submit(load, FIRST, through=other)
        while not (second.done() or select(connection, "1 FROM pg_locks WHERE NOT granted")):
            connection.execute("SELECT pg_sleep(0.01)")
        connection.commit()
        assert "resident: 0 new, 0 corrected, 2 unchanged" in second.result()
