"""TGAGE_MIRROR_SQL, on the worked example in examples/."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.check import check
from tgage_jobs.jobs.features import features
from tgage_jobs.jobs.score import score

EXAMPLES = Path(__file__).parents[2] / "examples"
AS_OF = date(2024, 3, 1)


def connect_vendor(site, folder):
    site.execute((EXAMPLES / "vendor.sql").read_text())
    shutil.copytree(EXAMPLES / "mirror_sql", folder)
    site.settings |= {
        "mirror_schema": "vendor",
        "mirror_sql": folder,
        "site_catalogue": EXAMPLES / "site_catalogue.toml",
    }
    return site


@pytest.fixture
def vendor(mirror, tmp_path):
    return connect_vendor(mirror, tmp_path / "selects")


def test_the_example_gives_features_and_a_score_to_a_role_that_may_only_read(site, tmp_path):
    connect_vendor(site, tmp_path / "selects")
    site.settings["mirror_url"] = site.url + "&options=-crole%3Dpg_read_all_data"
    [row] = features(site.warehouse, AS_OF).itertuples()
    assert (row.resident_id, row.encounter_id) == ("501", "3")
    assert (row.sbp, row.dbp, row.pulse, row.hemoglobin, row.creatinine) == (132, 78, 72, 9.1, 1.1)
    assert row.bmi == pytest.approx(24.96, abs=0.005)
    assert score(site.warehouse, AS_OF).status == "succeeded"
    assert site.view("current_scores").room.to_dict() == {"501": "21B"}


def test_check_sees_through_the_selects_to_the_indexes_that_they_need(vendor):
    statements = check(vendor.warehouse, AS_OF).indexes
    assert sorted(statements) == [
        "CREATE INDEX ON vendor.census (((client_no)::text));",
        "CREATE INDEX ON vendor.client (((client_no)::text));",
        "CREATE INDEX ON vendor.diagnosis (((client_no)::text));",
        "CREATE INDEX ON vendor.lab_result (((client_no)::text), collected_dt);",
        "CREATE INDEX ON vendor.vitals (((client_no)::text), taken_dt);",
    ]
    vendor.execute("".join(statements))
    assert check(vendor.warehouse, AS_OF).indexes == []


def test_a_relation_with_no_file_keeps_its_table_and_our_names_hide_none_of_the_sites(
    mirror, tmp_path
):
    mirror.resident("ada")
    mirror.observe("ada", "sodium", "139")
    mirror.execute("ALTER TABLE ehr.observation RENAME TO subject")
    select = "\ufeffSELECT * FROM subject WHERE code LIKE '%'; -- All of it.\r\n"
    (tmp_path / "Observation.SQL").write_text(select)
    mirror.settings["mirror_sql"] = tmp_path
    assert features(mirror.warehouse, AS_OF).sodium.tolist() == [139]


FAULTS = [
    ("resident", "SELECT nothing FROM client", r"resident\.sql.*\"nothing\" does not exist"),
    ("resident", "SELECT 1 AS resident_id, 'F' AS sex", r"resident\.sql has no column birth_date"),
    ("resident", "SELECT 1 resident_id, '3/4/1940' birth_date, 'F' sex", "birth_date is text"),
    ("resident", "SELECT 1; SELECT 2", "must be one SELECT"),
    ("residents", "SELECT 1", "not named after a relation"),
    ("resident", None, r"has no resident\.sql"),
]


def test_a_fault_names_its_file(vendor):
    for name, select, message in FAULTS:
        path = vendor.settings["mirror_sql"] / f"{name}.sql"
        path.write_text(select or "")
        if select is None:
            path.unlink()
        with pytest.raises(TGAgeError, match=message):
            features(vendor.warehouse, AS_OF)
        path.unlink(missing_ok=True)
