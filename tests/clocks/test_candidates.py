import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from tests.checkpoints import tiny_checkpoint, untrained_checkpoint
from tests.clocks.simulation import MRDT, NO_WEIGHTS, simulate
from tgage_jobs.clocks.candidates import fit_candidate
from tgage_jobs.clocks.gate import objections
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.registry import load_clock
from tgage_jobs.errors import TooFewDeathsError, WeightsUnavailableError


def refit(cohort, backbone=None, active=None, weights=NO_WEIGHTS.tabpfn_weights):
    runtime = replace(NO_WEIGHTS, tabpfn_weights=str(weights))
    return fit_candidate(
        "tgage", cohort, MRDT, backbone=backbone, active=active, seed=0, runtime=runtime
    )


@pytest.fixture(scope="module")
def cohort():
    return simulate(2_000, leaving=0.05)


@pytest.fixture(scope="module")
def first(cohort):
    return refit(cohort)


def test_a_sound_model_passes_with_a_record_that_names_nobody(first):
    assert objections(first.evidence) == []
    assert "r0-" not in json.dumps(first.evidence, allow_nan=False)
    assert first.evidence["training"]["rows"] + first.evidence["held_out"]["rows"] == 2_000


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
    evidence = refit(poorer, active=first.clock).evidence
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


@pytest.fixture(scope="module")
def small():
    return simulate(1_000, level=0.12)


def test_a_backbone_that_is_not_clearly_led_stays(small, tmp_path):
    # Held-out residents differ only in age, so both backbones rank them alike.
    cohort, measures = small.copy(), ["rdw", "bun", "pulse", "sodium", "bmi"]
    cohort.loc[held_out(cohort.resident_id), measures] = small[measures].median().to_numpy()
    weights = tiny_checkpoint(tmp_path)
    active = refit(cohort).clock
    assert refit(cohort, weights=weights).clock.backbone_name == "tabpfn"
    assert refit(cohort, weights=weights, active=active).clock.backbone_name == "hazard_net"


def test_hazard_net_takes_over_from_weights_that_know_nothing(small, tmp_path):
    from tests.tiny_training import CONFIG

    weights = untrained_checkpoint(tmp_path, "v3", **vars(CONFIG))
    candidate = refit(small, weights=weights)
    assert candidate.clock.backbone_name == "hazard_net"
    assert candidate.notes[0].startswith("The backbone is hazard_net")


def test_a_site_that_lost_its_weights_changes_backbone_only_when_told_to(small, tmp_path):
    weights = tiny_checkpoint(tmp_path)
    stored = refit(small, weights=weights, backbone="tabpfn").clock.stored()
    weights.unlink()
    active = load_clock("tgage", stored, NO_WEIGHTS)

    with pytest.raises(WeightsUnavailableError):
        refit(small, active=active)
    moved = refit(small, backbone="hazard_net", active=active)
    assert moved.evidence["active"] is None
    assert moved.notes[-1].startswith("The active model was not compared.")


def test_a_cpu_gives_the_whole_record_to_tabpfn_only_when_asked(cohort, tmp_path):
    runtime = replace(NO_WEIGHTS, tabpfn_weights=str(tiny_checkpoint(tmp_path)))
    fit = partial(fit_candidate, "tgage_plus", cohort, MRDT, active=None, seed=0, runtime=runtime)
    unasked = fit(backbone=None)
    assert unasked.clock.backbone_name == "hazard_net"
    assert "With no GPU" in unasked.notes[0]
    assert fit(backbone="tabpfn").clock.backbone_name == "tabpfn"
