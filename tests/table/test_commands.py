import pandas as pd

from tests.terminal import Terminal


def test_the_example_goes_from_a_fresh_install_to_scores_in_one_command(example, tmp_path):
    tgage = Terminal(home=tmp_path / "home")
    try:
        said = tgage("score-table", example, "--out", tmp_path / "scored.xlsx")
    finally:
        tgage("db", "stop")
    assert "Scored 39 of 40 rows" in said
    assert "starter" in said
    assert "00425" not in said
    assert pd.read_excel(tmp_path / "scored.xlsx").biological_age.count() == 39


def test_the_options_reach_the_table(home, saved):
    table = saved("No;Born;Sex;Wgt\n007;03/04/40;F;150\n")
    options = ["--column", "No=id", "--column", "Wgt=weight (lb)", "--facility", "elm"]
    options += ["--date-order", "dmy", "--birth-century", "1900", "--as-of", "2024-03-15"]
    assert "resident: 1 new" in Terminal(database_url=home.url)("load", "table", table, *options)
    assert home.rows(
        "SELECT resident_id, facility_id, birth_date::text, admitted_on::text, value, unit"
        " FROM ehr.resident JOIN ehr.encounter USING (resident_id)"
        " JOIN ehr.observation USING (resident_id)"
    ).to_numpy().tolist() == [["007", "elm", "1940-04-03", "2024-03-15", "150", "lb"]]
