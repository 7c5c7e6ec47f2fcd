import re
from datetime import date

from tgage_jobs.jobs.check import check
from tgage_jobs.terminal.checkup import print_checkup

AS_OF = date(2024, 3, 1)


def printed(mirror, capsys):
    print_checkup(check(mirror.warehouse, AS_OF))
    return re.sub(" +", " ", capsys.readouterr().out)


def test_it_says_what_is_missing_and_how_well_each_measure_is_covered(mirror, capsys):
    mirror.wing("elm", 3)
    mirror.resident("ada", sex="2")
    mirror.observe("ada", "K", "41", "mmol/L")
    mirror.insert("diagnosis", resident_id="ada", icd10="428.0", recorded_on="2024-01-10")
    mirror.execute("DROP TABLE ehr.transfer; ALTER TABLE ehr.resident DROP death_date")
    text = printed(mirror, capsys)
    for line in (
        "It omits the relation transfer",
        "resident omits death_date",
        "In residence on 2024-03-01: 4",
        "1 cannot be scored: sex is not recorded",
        "1 with no row or no name in facility",
        "pulse 3 (75%) 0",
        "potassium 0 (0%) 1 not possible in a living person",
        "No reading of: hematocrit",
        "3 (75%) have the 3 that a score needs",
        "Diagnoses that are not ICD-10 codes: 1",
        "The catalogue knows every code and unit",
    ):
        assert line in text
    assert "ada" not in text


def test_it_names_a_feed_that_stopped_before_any_night_could_notice(mirror, capsys):
    mirror.wing("elm", 1)
    mirror.execute(
        "INSERT INTO ehr.transfer SELECT 'elm00', 'hospital', '2024-01-31'::date - ago"
        " FROM generate_series(0, 365) AS ago"
    )
    text = printed(mirror, capsys)
    assert "The transfers seem to have stopped: the last in any facility was on 2024-01-31" in text
    assert check(mirror.warehouse, date(2024, 2, 10)).stalled == {}


def test_its_draft_of_a_site_file_works_once_filled_in(mirror, capsys, tmp_path):
    for name in mirror.wing("elm", 2):
        mirror.observe(name, 'Lab "42"', "139", "mmol/L")
    mirror.observe("elm00", "Temp", "98.6", "F")
    mirror.observe("elm00", "Hgb", "1210", "cg/dL")
    text = printed(mirror, capsys)
    assert 'Lab "42" 2 mmol/L\nTemp 1 F' in text
    assert "hemoglobin cg/dL 1" in text

    draft = text.partition("leaves it alone.")[2].partition("\n\n")[0]
    path = mirror.settings["site_catalogue"] = tmp_path / "site.toml"
    path.write_text(draft.replace("MEASURE", "sodium").replace("FACTOR", "0.01"))
    coverage = check(mirror.warehouse, AS_OF).coverage.residents
    assert (coverage.sodium, coverage.hemoglobin) == (2, 1)


def test_it_fails_where_a_night_would_score_nobody(mirror, capsys):
    mirror.resident("ada", discharged="2024-02-01")
    assert "In residence on 2024-03-01: 0" in printed(mirror, capsys)
    assert "Nobody is in residence" in check(mirror.warehouse, AS_OF).fault
    mirror.resident("bea")
    assert "0 (0%) have all" in printed(mirror, capsys)
    assert "Nobody has a usable reading" in check(mirror.warehouse, AS_OF).fault
    mirror.vitals("bea")
    assert check(mirror.warehouse, AS_OF).fault is None


def test_its_indexes_go_on_the_tables_behind_views_and_partitions(mirror):
    mirror.resident("ada")
    mirror.execute("""
        CREATE TABLE "Lab Results" ("Who" varchar(9), at timestamptz) PARTITION BY RANGE (at);
        CREATE TABLE recent PARTITION OF "Lab Results" DEFAULT;
        CREATE INDEX ON "Lab Results" (at, "Who");
        DROP TABLE ehr.observation, ehr.diagnosis, ehr.medication, ehr.transfer;
        CREATE VIEW ehr.observation AS
        SELECT '1' AS observation_id, "Who" AS resident_id, 'K' AS code, 4 AS value,
            at AS observed_at FROM "Lab Results";
        ALTER TABLE ehr.resident ADD PRIMARY KEY (resident_id);
    """)
    statements = check(mirror.warehouse, AS_OF).indexes
    assert statements == [
        "CREATE INDEX ON ehr.encounter (resident_id);",
        'CREATE INDEX ON public."Lab Results" ((("Who")::text), at);',
    ]
    mirror.execute("".join(statements))
    assert check(mirror.warehouse, AS_OF).indexes == []
