import io
import stat
from pathlib import Path

import pandas as pd
import pytest

from tests.terminal import Terminal
from tgage_jobs.relations import RELATIONS

HEAVY = {"great_expectations", "tabpfn", "torch", "pandas", "lifelines", "duckdb", "airflow"}


@pytest.fixture
def private(tmp_path):
    """No database is named, so the commands run a cluster of their own."""
    tgage = Terminal(home=tmp_path / "home")
    yield tgage
    tgage("db", "stop")


@pytest.mark.parametrize("command", [["--help"], ["status"], ["sql", "SELECT 1"], ["models"]])
def test_quick_commands_import_nothing_heavy(site, command):
    tgage = Terminal(database_url=site.url)
    tgage.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    done = tgage.run(*command)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    assert not imported & HEAVY


def test_the_private_cluster_is_owner_only_and_keeps_its_data(private, tmp_path):
    private("sql", "CREATE TABLE kept AS SELECT 7 AS number")
    assert private.query("SHOW listen_addresses").dropna().empty
    assert stat.S_IMODE((tmp_path / "home").stat().st_mode) == 0o700
    assert private("db", "url").startswith("postgresql://")
    assert "Stopped" in private("db", "stop")
    assert private.query("SELECT * FROM kept").number.tolist() == [7]


def test_the_demo_scores_a_night_and_says_that_it_is_synthetic(private):
    printed = private("demo")
    assert "synthetic" in printed
    assert "Synthetic data" in Path(printed.splitlines()[-1].strip()).read_text()
    assert len(private.query("SELECT DISTINCT as_of FROM tgage.score_history")) >= 6
    assert "synthetic" in private("status")
    assert len(private.query("SELECT * FROM tgage.current_scores")) > 1_000


def test_features_prints_a_row_for_each_resident(mirror):
    mirror.wing("elm", 2)
    printed = Terminal(database_url=mirror.url)("features", "--as-of", "2024-03-01")
    table = pd.read_csv(io.StringIO(printed))
    assert table.columns[:2].tolist() == ["resident_id", "encounter_id"]
    assert table.set_index("resident_id").pulse.to_dict() == {"elm00": 62, "elm01": 63}


def test_a_held_facility_fails_the_command_until_it_is_accepted(site):
    tgage, night = Terminal(database_url=site.url), ("score", "--as-of", "2024-03-01")
    site.wing("elm", 20)
    tgage(*night)
    site.execute("DELETE FROM ehr.observation WHERE resident_id < 'elm12'")
    assert "Facility elm is held" in tgage.refusal(*night)
    assert "elm" in tgage("status")
    tgage("accept", "--facility", "elm", "--reason", "Charted on the wrong wing")
    tgage(*night)


def test_text_stays_text_in_tables_and_spreadsheets(site):
    tgage, query = Terminal(database_url=site.url), "SELECT '=1+1' AS a, '[red]x' AS b, -2.5 AS c"
    assert "[red]x" in tgage("sql", query)
    assert tgage("sql", query, "--csv").splitlines()[1] == "'=1+1,[red]x,-2.5"


def test_a_two_digit_birth_year_is_settled_by_the_option_that_its_refusal_names(private, tmp_path):
    for name in ("facility", "encounter", "observation"):
        (tmp_path / f"{name}.csv").write_text(",".join(RELATIONS[name].required) + "\n")
    (tmp_path / "resident.csv").write_text("resident_id,birth_date,sex\n007,25/03/24,F\n")
    assert "--birth-century 1900" in private.refusal("load", "mirror", tmp_path)
    private("load", "mirror", tmp_path, "--birth-century", "1900")
    assert private.query("SELECT * FROM ehr.resident").birth_date.tolist() == ["1924-03-25"]
