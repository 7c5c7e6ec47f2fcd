"""The fitted clock, on a cohort whose hazards are known."""

import json
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import torch

from tests.age_gap.cohorts import QUICK, cohort
from tests.clocks.simulation import MRDT
from tgage_jobs.clocks import gate
from tgage_jobs.clocks.age_gap.adjustment import fit_adjustment, years_per_deviation
from tgage_jobs.clocks.age_gap.clock import MOST_OWED_TO_MISSING, TOO_THIN
from tgage_jobs.clocks.age_gap.health import health_group
from tgage_jobs.clocks.age_gap.presets import PRESETS, Choices
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.interface import Runtime, Stored
from tgage_jobs.clocks.registry import fit_clock, load_clock
from tgage_jobs.errors import TGAgeError

CPU = Runtime(device="cpu")
pytestmark = pytest.mark.usefixtures("quick_preset")


def fit(rows, runtime=CPU):
    return fit_clock("age_gap", rows, MRDT, backbone=None, seed=0, runtime=runtime)


@pytest.fixture(scope="module")
def candidate(quick_preset):
    rows = cohort(8_000)
    return fit_candidate("age_gap", rows, MRDT, backbone=None, active=None, seed=0, runtime=CPU)


@pytest.fixture(scope="module")
def unseen():
    return cohort(2_000, seed=1)


def test_the_gap_follows_health_and_the_true_hazard_but_not_age(candidate, unseen):
    scored = unseen.join(candidate.clock.score(unseen))
    for _, own in scored.groupby("sex"):
        means = own.groupby(health_group(own)).age_acceleration.mean()
        assert means["normal"] < means["predisease"] < means["disease"]
        assert own.age_acceleration.corr(own.true_acceleration) > 0.5
        assert abs(own.age_acceleration.corr(own.age)) < 0.1
        # A year of gap stands for a year of true acceleration.
        assert 0.7 < np.polyfit(own.age_acceleration, own.true_acceleration, 1)[0] < 1.4


def test_no_age_is_favoured_where_the_raw_gap_curves_with_age():
    rng = np.random.default_rng(0)
    ages = rng.uniform(18, 100, 20_000)
    raw = (ages / 30) ** 3 / 6 + rng.normal(size=len(ages))
    gaps = pd.Series(fit_adjustment(raw, ages)(raw, ages))
    assert gaps.groupby(ages // 10).mean().abs().max() < 0.1
    assert gaps.std() == pytest.approx(1, abs=0.01)


def test_a_gap_is_the_same_alone_in_a_batch_and_once_stored(candidate, unseen):
    rows = unseen[:300].assign(bun=lambda rows: rows.bun.where(rows.index % 3 > 0))
    together, stored = candidate.clock.score(rows), candidate.clock.stored()
    arrays = safetensors.numpy.load(safetensors.numpy.save(stored.arrays))
    loaded = load_clock("age_gap", Stored(json.loads(json.dumps(stored.spec)), arrays), CPU)
    pd.testing.assert_frame_equal(loaded.score(rows), together, check_exact=True)
    alone = pd.concat(loaded.score(rows[at : at + 1]) for at in range(0, 300, 20))
    pd.testing.assert_frame_equal(alone, together[::20], rtol=0, atol=1e-9)


def test_whoever_cannot_be_scored_has_a_reason(candidate, unseen):
    rows = unseen[:4].copy()
    rows.loc[0, "sex"] = None
    rows.loc[1, ["rdw", "bun", "sodium", "hba1c", "bmi"]] = np.nan
    rows.loc[2, ["rdw", "bun", "sodium", "hba1c"]] = np.nan
    scores = candidate.clock.score(rows)
    assert scores.reason.notna().tolist() == scores.biological_age.isna().tolist() == [1, 1, 0, 0]
    assert scores.basis.tolist() == [None, None, "vitals_only", "partial"]
    assert candidate.clock.score(rows[:0]).empty


def test_a_gap_that_comes_from_what_is_missing_is_withheld(candidate, unseen):
    clock = deepcopy(candidate.clock)
    with torch.no_grad():
        for model in clock.models.values():
            # A network that makes much of a missing value, as one trained on NHANES does.
            model.network.mask_embedding[1] += 3 * model.network.feature_embedding[2:].sum(0)
    thin = unseen.assign(sodium=np.nan, bmi=np.nan)  # Neither says anything of health here.
    women = unseen.sex == "F"
    rise = clock.models["F"].gaps(thin[women]) - clock.models["F"].gaps(unseen[women])
    assert abs(rise.mean()) > MOST_OWED_TO_MISSING

    scores = clock.score(thin)
    withheld = scores[scores.reason == TOO_THIN]
    assert len(withheld) > 0.8 * len(scores)
    assert withheld[["biological_age", "age_acceleration", "basis"]].isna().all(axis=None)
    assert clock.score(unseen).equals(candidate.clock.score(unseen))
    assert candidate.clock.score(thin).reason.isna().all()


def test_the_gate_wants_a_ranking_at_equal_age(candidate):
    assert gate.objections(candidate.evidence) == []
    by_chance = {"c_index_at_equal_age": {"estimate": 0.52, "low": 0.49, "high": 0.55}}
    [objection] = gate.objections(candidate.evidence | by_chance)
    assert "of the same age" in objection


def test_deaths_from_external_causes_change_nothing(monkeypatch):
    monkeypatch.setitem(PRESETS, "small", replace(QUICK, epochs=2))
    rows = cohort(1_500)
    accidents = cohort(200, seed=2).assign(died=True, time=0.01, death_cause="V43.5")
    without, beside = fit(rows), fit(pd.concat([rows, accidents], ignore_index=True))
    assert beside.evidence["external_deaths_left_out"] == 200
    assert beside.clock.score(rows).equals(without.clock.score(rows))


def test_years_come_from_the_ratio_of_cox_coefficients():
    women = cohort(16_000).query("sex == 'F'")
    in_deviations = women.true_acceleration / 5
    assert years_per_deviation(women, in_deviations, "women") == pytest.approx(5, rel=0.1)
    with pytest.raises(TGAgeError, match="for women: a higher gap does not go with"):
        years_per_deviation(women, -in_deviations, "women")


@pytest.mark.parametrize(
    ("change", "choices", "message"),
    [
        ({"sex": "F"}, {}, "for men: 0 deaths"),
        ({"sbp": 150.0}, {"population": "normal"}, "the normal population has 0 to train on"),
        ({"rdw": np.nan, "bmi": np.nan}, {"features": "base"}, "2 measures of the base"),
    ],
)
def test_a_cohort_that_cannot_teach_it_is_refused(change, choices, message):
    with pytest.raises(TGAgeError, match=message):
        fit(cohort(1_000).assign(**change), replace(CPU, age_gap=Choices(**choices)))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_trains_it_and_the_cpu_scores(unseen):
    fitted = fit(cohort(8_000), Runtime())
    assert fitted.evidence["device"] == "cuda"
    assert fitted.clock.score(unseen).age_acceleration.corr(unseen.true_acceleration) > 0.5
