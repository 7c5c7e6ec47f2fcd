"""What a refit does with the active model when its data are bad, and when they are good."""

import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.operate import list_models, promote, roll_back
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score

# Pairs each resident, a, with another taken at random, b.
PAIRED = """
    WITH numbered AS (
        SELECT resident_id, min(admitted_on) AS admitted, min(admitted_on) - birth_date AS age,
            row_number() OVER (ORDER BY resident_id) AS own,
            row_number() OVER (ORDER BY md5(resident_id)) AS other
        FROM ehr.resident JOIN ehr.encounter USING (resident_id)
        GROUP BY resident_id, birth_date
    )
    UPDATE {change} FROM numbered AS a JOIN numbered AS b ON a.own = b.other
    WHERE changed.resident_id = a.resident_id
"""


@pytest.fixture
def fit(operator_site, operator):
    return lambda: refit(operator_site.warehouse, operator.as_of, "tgage", "hazard_net")


def statuses(site):
    return [model.status for model in list_models(site.warehouse) if model.clock == "tgage"]


def test_outcomes_shuffled_against_age_are_refused(operator_site, fit):
    change = "ehr.resident AS changed SET birth_date = a.admitted - b.age"
    operator_site.execute(PAIRED.format(change=change))
    with pytest.raises(TGAgeError, match="does not clearly rise with age"):
        fit()
    assert statuses(operator_site) == ["active"]


def test_outcomes_shuffled_against_the_measures_are_refused(operator_site, fit):
    change = """
        ehr.observation AS changed SET resident_id = b.resident_id,
            observed_at = observed_at + interval '1 day' * (b.admitted - a.admitted)
    """
    operator_site.execute(PAIRED.format(change=change))
    run = fit()
    assert run.status == "refused"
    assert "does not clearly lead" in run.message
    assert statuses(operator_site) == ["active", "refused"]

    [refused] = list_models(operator_site.warehouse, run.run_id)
    with pytest.raises(TGAgeError, match="has not passed the gate"):
        promote(operator_site.warehouse, refused.model_id)
    promote(operator_site.warehouse, refused.model_id, force=True)
    assert statuses(operator_site)[1] == "active"


def test_a_death_feed_that_stopped_is_refused(operator_site, fit):
    operator_site.execute(
        "UPDATE ehr.resident SET death_date = NULL WHERE death_date > '2023-05-01'"
    )
    with pytest.raises(TGAgeError, match="death feed seems to have stopped"):
        fit()
    assert statuses(operator_site) == ["active"]
    assert operator_site.view("runs").status.tolist()[-1] == "failed"


def test_a_sound_refit_is_promoted_and_can_be_rolled_back(operator_site, operator, fit):
    def night():
        score(operator_site.warehouse, operator.as_of)
        return operator_site.rows(
            "SELECT resident_id, model_id, biological_age, risk_3y FROM tgage.clock_scores"
            " WHERE clock = 'tgage' ORDER BY resident_id"
        )

    before = night()
    operator_site.settings["seed"] = 1
    run = fit()
    assert run.status == "succeeded", run.message
    [model] = list_models(operator_site.warehouse, run.run_id)
    assert 0 < model.record["active"]["median_move_years"] < 2
    assert set(night().model_id) == {model.model_id}

    roll_back(operator_site.warehouse, "tgage")
    assert night().equals(before)
    with pytest.raises(TGAgeError, match="no earlier model"):
        roll_back(operator_site.warehouse, "tgage")
    assert statuses(operator_site)[0] == "active"
