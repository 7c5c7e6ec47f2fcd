import json
from dataclasses import replace

import numpy as np
import pytest

from tests.clocks.simulation import MRDT, NO_WEIGHTS, simulate
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.gate import objections
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.errors import TooFewDeathsError, WeightsUnavailableError


def refit(cohort, backbone=None, active=None):
    return fit_candidate(
        "tgage", cohort, MRDT, backbone=backbone, active=active, seed=0, runtime=NO_WEIGHTS
    )


@pytest.fixture(scope="module")
def cohort():
    return simulate(3_500, leaving=0.05)


@pytest.fixture(scope="module")
def first(cohort):
    return refit(cohort)


def test_a_sound_model_passes_with_a_record_that_names_nobody(first):
    assert objections(first.evidence) == []
    assert "r0-" not in json.dumps(first.evidence, allow_nan=False)
    assert first.evidence["training"]["rows"] + first.evidence["held_out"]["rows"] == 3_500


def test_without_weights_the_first_refit_says_so_and_takes_hazard_net(first):
    assert first.clock.backbone_name == "hazard_net"
    assert first.notes[0].startswith("The tabpfn backbone was not used.")


def test_without_weights_a_forced_tabpfn_fails(cohort):
    with pytest.raises(WeightsUnavailableError):
        refit(cohort, backbone="tabpfn")


def test_held_out_residents_teach_nothing_and_their_extra_deaths_fail_the_gate(cohort, first):
    held = held_out(cohort.resident_id)
    changed = cohort.assign(died=cohort.died | held)
    second = refit(changed, active=first.clock)

    assert second.clock.score(cohort).equals(first.clock.score(cohort))
    assert second.evidence["active"]["p95_move_years"] == 0
    assert any("risks are off" in objection for objection in objections(second.evidence))


def test_shuffled_outcomes_are_refused(cohort):
    outcome = ["index_date", "time", "died"]
    shuffled = cohort.copy()
    shuffled[outcome] = cohort[outcome].sample(frac=1, random_state=0).set_axis(cohort.index)
    assert "does not clearly lead" in objections(refit(shuffled).evidence)[0]


def test_a_model_that_has_lost_its_best_measures_does_not_replace_the_active_one(cohort, first):
    held = held_out(cohort.resident_id)
    poorer = cohort.assign(rdw=cohort.rdw.where(held), bun=cohort.bun.where(held))
    active = replace(first.clock, multiplier=None)
    evidence = refit(poorer, active=active).evidence
    assert evidence["active"]["median_move_years"] > 2
    assert any("below the active model's" in objection for objection in objections(evidence))


def test_too_few_held_out_deaths_are_refused_with_the_counts(cohort):
    small = cohort.head(400)
    held = small[held_out(small.resident_id)]
    counts = f"{held.died.sum()} deaths among the {len(held)} held-out residents"
    with pytest.raises(TooFewDeathsError, match=counts):
        refit(small)


def test_held_out_deaths_count_only_if_they_can_be_scored(cohort):
    held = held_out(cohort.resident_id)
    cohort = cohort.copy()
    cohort.loc[held, ["rdw", "bun", "sodium"]] = np.nan
    with pytest.raises(TooFewDeathsError, match="0 held-out residents who can be scored"):
        refit(cohort)
