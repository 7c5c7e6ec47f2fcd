"""From the mirror to the model, against the synthetic operator's true hazards."""

from datetime import date

import numpy as np
import pytest

from tgage_jobs.clocks.censoring import HORIZON, unbiased_context, years_to_calendar_end
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.clocks.registry import fit_clock
from tgage_jobs.feeds.synthetic import Operator, Truth
from tgage_jobs.jobs.demo import load_synthetic
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse


@pytest.fixture
def synthetic(database_url):
    """Loads an operator of the kind asked for, and returns it with its warehouse."""

    def load(**kind):
        operator = Operator(as_of=date(2023, 12, 31), vitals_every_days=300, with_labs=0.1, **kind)
        warehouse = Warehouse(load_settings(database_url=database_url))
        load_synthetic(warehouse, operator)
        return operator, warehouse

    return load


def test_each_residents_true_acceleration_is_recovered(operator_site, operator):
    score(operator_site.warehouse, operator.as_of)
    scores = operator_site.rows("SELECT * FROM tgage.clock_scores WHERE clock = 'tgage'")
    true = Truth(operator).at(scores.resident_id, operator.as_of).age_acceleration
    found = scores.age_acceleration.astype(float)

    assert len(scores) > 1_000
    assert found.corr(true) > 0.75
    # Residents who are called ten years older truly are, on average.
    assert np.polyfit(found, true, 1)[0] == pytest.approx(1, abs=0.2)
    with_labs = scores.basis == "full"
    assert found[with_labs].corr(true) > found[~with_labs].corr(true)


@pytest.mark.parametrize("deaths", ["in_residence", "reported"])
def test_censoring_biases_neither_mrdt_nor_risk(synthetic, deaths):
    operator, warehouse = synthetic(residents=16_000, deaths=deaths, mean_stay_years=5, years=12)
    cohort = extract_cohort(warehouse, operator.as_of)
    rows = cohort.rows
    true_risk = Truth(operator).at(rows.resident_id, rows.index_date).risk_3y
    assert (~rows.died & (rows.time < HORIZON)).mean() >= 0.4

    mrdt = fit_mrdt(cohort.encounters)
    assert mrdt == pytest.approx(Truth.mrdt, rel=0.08)

    clock = fit_clock("tgage", rows, mrdt, backbone="hazard_net", seed=0, runtime=Runtime()).clock
    assert clock.backbone.risks(rows)[:, -1].mean() == pytest.approx(true_risk.mean(), rel=0.1)

    _, labels = unbiased_context(rows, cap=10_000, seed=0)
    is_mature = years_to_calendar_end(rows) >= HORIZON
    assert (labels < HORIZON).mean() == pytest.approx(true_risk[is_mature].mean(), rel=0.1)


def test_where_the_sick_leave_and_are_lost_risks_stay_empty(synthetic):
    operator, warehouse = synthetic(
        residents=16_000, leaving="sick", deaths="in_residence", mean_stay_years=3
    )
    run = refit(warehouse, operator.as_of, backbone="hazard_net")
    assert run.status == "succeeded", run.message
    score(warehouse, operator.as_of)

    for model in list_models(warehouse):
        assert model.backbone is None or "Risks are left empty" in " ".join(model.record["notes"])
    with warehouse.results("count") as connection:
        [(ages, risks)] = connection.execute(
            "SELECT count(biological_age), count(coalesce(risk_1y, risk_2y, risk_3y))"
            " FROM tgage.clock_scores"
        )
    assert ages > 1_000
    assert risks == 0
