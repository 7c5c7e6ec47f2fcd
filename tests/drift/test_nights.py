from datetime import date

import numpy as np
import pytest

from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters
from tgage_jobs.jobs.status import status
from tgage_jobs.terminal.summaries import print_status


def night(site, as_of):
    return score(site.warehouse, date.fromisoformat(as_of))


def printed_status(site, capsys):
    print_status(status(site.warehouse))
    return capsys.readouterr().out


def test_the_operator_is_quiet_against_its_own_cohort(operator_site, operator, capsys):
    score(operator_site.warehouse, operator.as_of)
    drift = operator_site.view("drift")
    assert drift.facility_id.nunique() == operator.facilities
    assert set(drift.compared_with) == {"the training cohort"}
    assert drift[drift.drifted].to_dict("records") == []
    assert f"Drift on {operator.as_of}: none found" in printed_status(operator_site, capsys)


def test_under_the_starter_a_site_is_compared_with_its_first_night(mirror, capsys):
    mirror.warehouse.migrate()
    install_starters(mirror.warehouse)
    names = mirror.wing("elm", 50) + mirror.wing("oak", 50)
    score(mirror.warehouse, date(2024, 2, 28), ["elm"])
    assert "nothing to compare yet" in printed_status(mirror, capsys)
    night(mirror, "2024-03-01")
    assert not mirror.view("drift").drifted.any()

    for name in names:
        mirror.vitals(name, on="2024-03-05", pulse=74 + int(name[3:]))
    night(mirror, "2024-03-06")
    night(mirror, "2024-02-15")  # A backfill leaves drift alone.
    assert "from the night of 2024-03-01: a median of 98.5, against 86.5" in printed_status(
        mirror, capsys
    )
    assert "deaths" not in set(mirror.view("drift").aspect)


def test_deaths_count_once_they_have_had_time_to_be_reported(site, capsys):
    for facility in ("elm", "oak", "yew"):
        site.wing(facility, 40)
    site.execute("UPDATE ehr.resident SET birth_date = '1928-01-01'")
    night(site, "2024-03-01")
    risks = site.view("current_scores").risk_1y
    night(site, "2024-03-02")
    assert "deaths" not in set(site.view("drift").aspect)

    site.execute("UPDATE ehr.resident SET death_date = '2024-09-01' WHERE resident_id < 'yew'")
    site.execute("UPDATE ehr.resident SET death_date = '2024-12-25' WHERE resident_id = 'yew00'")
    night(site, "2024-12-31")  # Deaths are taken as known through 1 November.
    [row] = site.view("drift").query("aspect == 'deaths'").itertuples()
    years = np.where(risks.index < "yew", 184, 245) / 365.25
    assert (row.observed, row.residents, row.drifted) == (80, 120, True)
    assert row.expected == pytest.approx((-np.log1p(-risks) * years).sum(), abs=0.001)
    assert "80 deaths where the published risks expected" in printed_status(site, capsys)


def test_a_fault_in_drift_does_not_fail_the_night(site, caplog):
    site.wing("elm", 3)
    site.execute("DROP TABLE tgage_store.forecast")
    assert night(site, "2024-03-01").status == "succeeded"
    assert "Drift was not checked" in caplog.text
