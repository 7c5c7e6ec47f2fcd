"""Each row of Tables III and V learns what is there to learn, or says why it cannot."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.checkpoints import tiny_checkpoint
from tests.clocks.simulation import NO_WEIGHTS, simulate
from tests.evaluation.cohorts import fully_measured, one_fold
from tgage_jobs.clocks import registry
from tgage_jobs.evaluation.baselines import baseline_entry, baselines
from tgage_jobs.evaluation.baselines.lmage import sentences
from tgage_jobs.evaluation.baselines.survival_models import RIVALS, fit_rival
from tgage_jobs.evaluation.clock_entries import ClockEntries
from tgage_jobs.evaluation.discrimination import summary_figure
from tgage_jobs.evaluation.held_out import NEEDS_ALL

BASELINES = {baseline.name: baseline for baseline in baselines("/no/such/encoder", "cpu")}


@pytest.fixture(scope="module")
def folds():
    return one_fold(fully_measured(2_000, level=0.1))


def figure(entry, folds):
    rows = entry.beside(folds[0].test)
    return summary_figure(rows, rows.score.to_numpy())


@pytest.mark.parametrize("name", ["linear", "random_forest", "svr", "xgboost", "neural_network"])
def test_a_first_generation_clock_recovers_age(name, folds):
    rows = baseline_entry(BASELINES[name], folds, 0, slow_too=True).beside(folds[0].test)
    assert rows.output.corr(rows.age) > 0.8


@pytest.mark.parametrize("name", ["pcage_20", "linage"])
def test_a_second_generation_clock_leads_age(name, folds):
    own, age = (baseline_entry(BASELINES[each], folds, 0, False) for each in (name, "age"))
    assert figure(own, folds) > figure(age, folds) + 0.02


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_backbone_gives_risks_of_the_right_size(name, folds):
    test = folds[0].test
    backbone = fit_rival(name, folds[0].training, seed=0)
    risks, reference = backbone.risks(test)[:, -1], backbone.reference_risks(test)[:, -1]
    assert risks.mean() == pytest.approx(test.true_risk.mean(), abs=0.04)
    assert np.corrcoef(np.log(risks / reference), test.true_acceleration)[0, 1] > 0.4


def test_a_slow_baseline_waits_for_all(folds):
    entry = baseline_entry(BASELINES["svr"], folds, 0, slow_too=False)
    assert (entry.results, entry.note) == (None, NEEDS_ALL)


def test_a_missing_library_is_named(folds, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    entry = baseline_entry(BASELINES["lmage"], folds, 0, slow_too=True)
    assert entry.results is None
    assert "sentence_transformers" in entry.note
    assert ".[baselines]" in entry.note


def test_where_nobody_has_all_the_measures_a_baseline_says_so():
    folds = one_fold(fully_measured(600).assign(rdw=np.nan))
    entry = baseline_entry(BASELINES["linage"], folds, 0, slow_too=False)
    assert entry.results is None
    assert "all 24 measures" in entry.note


def test_a_sentence_does_not_tell_age():
    row = fully_measured(1).assign(age=77.0, sex="F", pulse=71.26, platelets=1_234.0)
    [text] = sentences(row)
    assert text.startswith("A woman with Pulse 71.3, ")
    assert "Platelets 1230," in text
    assert sentences(row.assign(age=90.0)) == [text]


def test_without_its_weights_tabpfn_is_not_stood_in_for(folds):
    entries = ClockEntries(folds, 0, NO_WEIGHTS, slow_too=True)
    for entry in (entries.of("tgage", "tabpfn"), *entries.aggregations("tabpfn")):
        assert entry.results is None
        assert "TabPFN's weights" in entry.note


def test_tabpfns_row_is_computed_and_names_its_weights(tmp_path):
    folds = one_fold(simulate(900, level=0.15))
    weights = str(tiny_checkpoint(tmp_path))
    runtime = replace(NO_WEIGHTS, tabpfn_weights=weights, tabpfn_estimators=1)
    entry = ClockEntries(folds, 0, runtime, slow_too=False).of("tgage", "tabpfn")
    assert (entry.backbone, entry.note) == ("tabpfn", "Weights: tiny-v3.safetensors.")
    assert figure(entry, folds) > 0.65


def test_a_slow_clock_waits_for_all(folds, monkeypatch):
    monkeypatch.setitem(registry.CLOCKS, "later", registry.Listed("no.module", on_request=True))
    assert ClockEntries(folds, 0, NO_WEIGHTS, slow_too=False).of("later", None).note == NEEDS_ALL
