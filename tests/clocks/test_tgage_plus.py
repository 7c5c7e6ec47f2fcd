import numpy as np
import pytest

from tests.clocks.simulation import MRDT, NO_WEIGHTS, simulate
from tgage_jobs.catalogue.inputs import FEEDS, INPUTS
from tgage_jobs.clocks.registry import fit_clock


def with_diagnoses(rows):
    """What `rdw` showed of frailty now shows only in a diagnosis."""
    known = dict.fromkeys(FEEDS["diagnoses"], 0.0) | {"dx_heart_failure": 1.0 * (rows.rdw > 14.7)}
    return rows.assign(**known, rdw=np.nan)


@pytest.fixture(scope="module")
def clock():
    cohort = with_diagnoses(simulate(6_000))
    return fit_clock(
        "tgage_plus", cohort, MRDT, backbone="hazard_net", seed=0, runtime=NO_WEIGHTS
    ).clock


@pytest.fixture
def newcomers():
    return with_diagnoses(simulate(1_000, seed=1))


def test_acceleration_is_doublings_of_the_cumulative_hazard(clock, newcomers):
    risks, reference = clock.backbone.risks(newcomers), clock.backbone.reference_risks(newcomers)
    ratio = np.log(1 - risks[:, 2]) / np.log(1 - reference[:, 2])
    doublings = clock.score(newcomers).age_acceleration / newcomers.sex.map(MRDT)
    assert doublings.to_numpy() == pytest.approx(np.log2(ratio))


def test_unknown_diagnoses_read_as_ordinary_and_not_as_none(clock, newcomers):
    none, unknown, ill = (
        clock.score(newcomers.assign(dx_heart_failure=value)) for value in (0, np.nan, 1)
    )
    assert (ill.age_acceleration - none.age_acceleration).mean() > 6
    assert (unknown.age_acceleration - none.age_acceleration).mean() > 1.5
    assert unknown.risk_3y.mean() == pytest.approx(clock.score(newcomers).risk_3y.mean(), rel=0.1)


def test_a_diagnosis_is_no_measure_and_counts_only_if_training_saw_it(clock, newcomers):
    assert set(clock.inputs) == {"bun", "pulse", "sodium", "bmi", "dx_heart_failure"}
    assert set(clock.score(newcomers).n_measured) == {4}
    thin = newcomers.assign(bun=np.nan, sodium=np.nan)
    assert set(clock.score(thin).reason) == {"fewer than 3 measures"}


def test_every_input_has_its_own_words_and_a_unit():
    assert len({each.label for each in INPUTS.values()}) == len(INPUTS)
    assert all(each.unit for each in INPUTS.values())
