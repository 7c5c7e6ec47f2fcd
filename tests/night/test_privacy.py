"""No resident's id or value reaches a log, an error or a run's record."""

import logging

import pytest

from tgage_jobs.errors import TGAgeError


def test_a_held_night_says_nothing_of_any_resident(site, night, caplog, capfd):
    caplog.set_level(logging.INFO)
    names = [f"SECRET{number}" for number in range(4)]
    for name in names:
        site.resident(name)
        site.vitals(name, weight=71.234)
    night("2024-03-01")
    for name in names:
        site.observe(name, "weight", "157.891", "kg", on="2024-03-02")
        site.observe(name, "pulse", "SECRET text", on="2024-03-02")
    assert night("2024-03-02").status == "held"
    records = site.view("runs").to_csv() + site.view("facilities").to_csv()
    said = caplog.text + "".join(capfd.readouterr()) + records
    assert not [secret for secret in ("SECRET", "71.234", "157.891") if secret in said]


@pytest.mark.parametrize(
    ("sabotage", "expected"),
    [
        (
            "ALTER TABLE tgage_store.residence ADD CONSTRAINT ours CHECK (resident_id < 'A')",
            r"Could not publish the scores: CheckViolation \(SQLSTATE 23514, constraint ours\)",
        ),
        (
            "ALTER TABLE ehr.facility RENAME TO unused; CREATE VIEW ehr.facility AS"
            " SELECT resident_id::int::text AS facility_id, '' AS name FROM ehr.resident",
            r"Could not check the mirror: InvalidTextRepresentation \(SQLSTATE 22P02\)",
        ),
    ],
)
def test_postgres_errors_give_the_step_and_state_but_no_value(site, night, sabotage, expected):
    site.resident("SECRET")
    site.execute(sabotage)
    with pytest.raises(TGAgeError, match=expected) as caught:
        night()
    assert "SECRET" not in str(caught.getrepr(style="native"))
    assert "SECRET" not in site.view("runs").to_csv()
