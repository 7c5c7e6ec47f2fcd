import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load, save

from tests.clocks.simulation import MRDT, NO_WEIGHTS, censored_share, simulate
from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.interface import Stored
from tgage_jobs.clocks.registry import fit_clock, load_clock
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS
from tgage_jobs.errors import TGAgeError, TooFewDeathsError


def fit(cohort, backbone="hazard_net"):
    return fit_clock("tgage", cohort, MRDT, backbone=backbone, seed=0, runtime=NO_WEIGHTS)


@pytest.fixture(scope="module")
def cohort():
    cohort = simulate(6_000, leaving=0.11)
    cohort.loc[:9, "glucose"] = np.linspace(60, 400, 10)  # Too few readings to learn from.
    return cohort


@pytest.fixture(scope="module")
def clock(cohort):
    return fit(cohort).clock


@pytest.fixture
def newcomers():
    return simulate(2_000, seed=1)


def test_mean_risk_is_true_with_two_fifths_censored(cohort, clock, newcomers):
    truth = pytest.approx(newcomers.true_risk.mean(), rel=0.1)
    assert censored_share(cohort) > 0.4
    assert clock.backbone.risks(newcomers)[:, 2].mean() == truth
    assert clock.backbone.reference_risks(newcomers)[:, 2].mean() == truth
    assert clock.score(newcomers).risk_3y.mean() == truth


def test_true_acceleration_is_recovered(clock, newcomers):
    scores = clock.score(newcomers)
    assert scores.age_acceleration.corr(newcomers.true_acceleration) > 0.93
    assert (np.diff(scores[RISK_COLUMNS]) > 0).all()


def test_acceleration_is_doublings_of_risk_times_mrdt(clock, newcomers):
    scores = clock.score(newcomers)
    ratio = clock.backbone.risks(newcomers)[:, 2] / clock.backbone.reference_risks(newcomers)[:, 2]
    years = scores.biological_age - newcomers.age
    assert (2 ** (years / newcomers.sex.map(MRDT))).to_numpy() == pytest.approx(ratio)


def test_recalibration_changes_risks_and_never_acceleration(clock, newcomers):
    plain, doubled = (replace(clock, multiplier=m).score(newcomers) for m in (1.0, 2.0))
    assert doubled.age_acceleration.equals(plain.age_acceleration)
    assert (1 - doubled.risk_2y).to_numpy() == pytest.approx((1 - plain.risk_2y) ** 2)


def test_a_score_is_the_same_alone_and_in_a_batch(clock, newcomers):
    newcomers.loc[::2, "bun"] = np.nan
    alone = pd.concat([clock.score(newcomers.iloc[[row]]) for row in range(20)])
    pd.testing.assert_frame_equal(alone, clock.score(newcomers).head(20), rtol=0, atol=1e-10)


def test_a_stored_clock_scores_as_before(clock, newcomers):
    stored = clock.stored()
    kept = Stored(json.loads(json.dumps(stored.spec, allow_nan=False)), load(save(stored.arrays)))
    loaded = load_clock("tgage", kept, NO_WEIGHTS)
    assert loaded.backbone_name == "hazard_net"
    pd.testing.assert_frame_equal(loaded.score(newcomers), clock.score(newcomers), check_exact=True)


def test_a_measure_that_training_did_not_see_counts_for_nothing(clock, newcomers):
    with_more = newcomers.assign(hemoglobin=6.0, glucose=400.0)
    assert set(clock.inputs) == {"rdw", "bun", "pulse", "sodium", "bmi"}
    pd.testing.assert_frame_equal(clock.score(with_more), clock.score(newcomers), check_exact=True)


def test_a_missing_panel_reads_as_ordinary_though_training_had_none_missing(clock, newcomers):
    whole, without = (
        clock.score(newcomers),
        clock.score(newcomers.assign(bun=np.nan, sodium=np.nan)),
    )
    assert without.risk_3y.mean() == pytest.approx(whole.risk_3y.mean(), rel=0.1)


def test_each_row_gets_a_score_or_a_reason(clock, newcomers):
    rows = (
        newcomers.head(4)
        .set_axis([7, 7, 3, 1])
        .assign(
            sex=["F", "M", "U", "F"],
            age=[80, 80, 80, np.nan],
            bun=np.nan,
            sodium=np.nan,
            rdw=[13, np.nan, 13, 13],
        )
    )
    scores = clock.score(rows)
    assert scores.index.equals(rows.index)
    assert scores.n_measured.tolist() == [3, 2, 3, 3]
    assert scores.basis.tolist() == ["partial", None, None, None]
    assert scores.biological_age.notna().tolist() == [True, False, False, False]
    assert scores.reason.tolist() == [
        None,
        "fewer than 3 measures",
        "sex is not recorded as female or male",
        "no birth date",
    ]
    assert clock.score(rows.head(0)).columns.equals(scores.columns)


def test_where_the_sick_leave_and_are_lost_risks_stay_empty_and_ages_do_not(newcomers):
    everything = dict.fromkeys(set(PAPER_MEASURES) - {"rdw", "bun", "pulse"}, 1.0)
    candidate = fit(simulate(2_000, leaving=0.2, sick_leave=True).assign(**everything))
    rows = newcomers.head(3).assign(**everything)
    rows.loc[1, "rdw"] = np.nan
    rows.loc[2, list(set(PAPER_MEASURES) - {"pulse", "sbp", "dbp"})] = np.nan
    scores = candidate.clock.score(rows)

    assert scores[RISK_COLUMNS].isna().all(axis=None)
    assert scores.biological_age.notna().all()
    assert scores.basis.tolist() == ["full", "partial", "vitals_only"]
    assert candidate.evidence["lost_share"] > 0.2
    assert candidate.notes[0].startswith("Risks are left empty")


def test_a_cohort_with_no_measures_is_refused(cohort):
    with pytest.raises(TooFewDeathsError, match="0 training residents with 3 or more measures"):
        fit(cohort.assign(**dict.fromkeys(PAPER_MEASURES, np.nan)))


def test_an_unknown_backbone_is_refused_with_the_choices(cohort):
    with pytest.raises(TGAgeError, match="tabpfn, hazard_net"):
        fit(cohort, backbone="forest")


def test_scoring_with_hazard_net_imports_neither_tabpfn_nor_lifelines():
    script = """
import sys
import tgage_jobs.clocks.registry, tgage_jobs.clocks.gate, tgage_jobs.clocks.holdout
assert "torch" not in sys.modules
import tgage_jobs.clocks.tgage, tgage_jobs.clocks.hazard_net
assert not {"tabpfn", "lifelines"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_measures_that_are_noise_make_nobody_much_older_or_younger(newcomers):
    def noise(rows, seed):
        values = np.random.default_rng(seed).normal(50, 5, (len(rows), len(PAPER_MEASURES)))
        return rows.assign(**dict(zip(PAPER_MEASURES, values.T, strict=True)))

    clock = fit(noise(simulate(2_000), 0)).clock
    assert clock.score(noise(newcomers, 1)).age_acceleration.std() < 1.5
