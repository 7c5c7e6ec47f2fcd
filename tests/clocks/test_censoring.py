import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from tests.clocks.simulation import END, NO_WEIGHTS, censored_share, simulate
from tgage_jobs.clocks import hazard_net
from tgage_jobs.clocks.censoring import lost_share, still_followed, unbiased_context
from tgage_jobs.clocks.holdout import held_out, sample_residents
from tgage_jobs.errors import TooFewDeathsError


@pytest.mark.parametrize("cap", [1_000, 100_000])
def test_context_labels_show_the_true_risk_with_two_fifths_censored(cap):
    cohort = simulate(20_000, years=20, leaving=0.16)
    rows, labels = unbiased_context(cohort, cap, seed=0)

    assert censored_share(cohort) > 0.4
    assert (labels < 3).mean() == pytest.approx(cohort.true_risk.mean(), rel=0.05)
    known = cohort[cohort.died | (cohort.time >= 3)]
    assert (known.time < 3).mean() > 1.2 * cohort.true_risk.mean()  # Why dropping will not do.
    assert rows.index.is_unique
    assert min(cap, 9_000) <= len(rows) <= cap


def test_context_holds_no_recent_row_even_of_the_dead():
    rows, labels = unbiased_context(simulate(3_000, leaving=0.1), 5_000, seed=0)
    assert rows.index_date.max() <= END - pd.Timedelta(days=1096)
    assert (labels == np.where(rows.time > 3, 3, np.ceil(rows.time) - 1)).all()


def test_context_is_fixed_by_its_seed():
    cohort = simulate(3_000)
    first, again, other = (unbiased_context(cohort, 500, seed)[0].index for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    "fit",
    [
        lambda cohort: unbiased_context(cohort, 1_000, 0),
        lambda cohort: hazard_net.fit(cohort, ["rdw"], 0, NO_WEIGHTS),
    ],
)
def test_a_site_younger_than_the_horizon_is_refused(fit):
    with pytest.raises(TooFewDeathsError, match="0 of 2,000 residents were followed that long"):
        fit(simulate(2_000, years=2.5))


def test_still_followed_is_kaplan_meier_with_censoring_as_the_event():
    rng = np.random.default_rng(0)
    time, died, until = rng.exponential(size=300), rng.random(300) < 0.5, np.array([0.1, 1, 2])
    expected = KaplanMeierFitter().fit(time, ~died).predict(until)
    assert still_followed(time, died, until) == pytest.approx(expected.to_numpy())


def test_someone_lost_after_the_horizon_has_a_known_outcome():
    cohort = pd.DataFrame({"time": [1, 4, 1, 4], "lost": [True, True, False, False]})
    assert lost_share(cohort) == 0.25


def test_the_held_out_fifth_never_changes():
    held = held_out(f"r{number}" for number in range(20_000))
    assert held.mean() == pytest.approx(0.2, abs=0.01)
    assert np.flatnonzero(held)[:5].tolist() == [6, 12, 14, 16, 17]


def test_a_sample_keeps_each_residents_rows_together():
    rows = pd.DataFrame({"resident_id": np.tile(np.arange(1_000), 3).astype(str)})
    sample = sample_residents(rows, 300, seed=0)
    assert len(sample) == 300
    assert set(sample.resident_id.value_counts()) == {3}
