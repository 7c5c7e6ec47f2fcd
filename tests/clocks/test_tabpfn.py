"""The backbone, through the real library, on checkpoints made for the tests."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load, save

from tests.checkpoints import TINY, tiny_checkpoint, untrained_checkpoint
from tests.clocks.simulation import simulate
from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks import tabpfn
from tgage_jobs.clocks.interface import Runtime, Stored
from tgage_jobs.clocks.tabpfn import backbone, classifier
from tgage_jobs.clocks.tabpfn.reference import ReferenceTable
from tgage_jobs.errors import TooFewDeathsError, WeightsUnavailableError

RESIDENTS = simulate(40, seed=1)


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tabpfn")
    return Runtime("cpu", folder / "cache", str(tiny_checkpoint(folder)))


@pytest.fixture(scope="module")
def model(runtime):
    return tabpfn.fit(simulate(3000), PAPER_MEASURES, 0, runtime)


@pytest.fixture(scope="module")
def v2_runtime(tmp_path_factory):
    folder = tmp_path_factory.mktemp("v2")
    path = untrained_checkpoint(folder, "v2", emsize=16, nhead=2, nlayers=2)
    return Runtime("cpu", folder / "cache", str(path))


@pytest.fixture(scope="module")
def v2_model(v2_runtime):
    return tabpfn.fit(simulate(600), PAPER_MEASURES, 0, v2_runtime)


def test_measures_rank_better_than_age_and_risks_are_about_right(model):
    rows = simulate(1000, seed=2)
    risks, reference = model.risks(rows), model.reference_risks(rows)
    assert (np.diff(risks) > 0).all()
    with_measures, age_alone = (
        rows.true_risk.corr(pd.Series(risk[:, -1]), "spearman") for risk in (risks, reference)
    )
    assert with_measures > age_alone + 0.1 > 0.7
    assert risks[:, -1].mean() == pytest.approx(rows.true_risk.mean(), rel=0.15)
    assert reference[:, -1].mean() == pytest.approx(rows.true_risk.mean(), rel=0.15)


@pytest.mark.parametrize("fitted", ["model", "v2_model"])
def test_risk_does_not_depend_on_the_batch(request, monkeypatch, fitted):
    model = request.getfixturevalue(fitted)
    rows = RESIDENTS.copy()
    rows.loc[0, list(PAPER_MEASURES)] = np.nan
    rows.loc[1, ["rdw", "albumin"]] = 1e4, 4.0  # An outlier, and a lab that the context never had.
    together = model.risks(rows)
    assert together[:, -1].std() > 1e-4
    monkeypatch.setattr(classifier, "CELLS_A_CHUNK", 600)
    for batch in ([0], [1], [2], [3, 3, 3, 0, 0], list(range(39, -1, -1))):
        np.testing.assert_allclose(model.risks(rows.iloc[batch]), together[batch], rtol=1e-4)


@pytest.mark.parametrize("prefix", ["", "v2_"])
def test_cache_and_table_agree_with_the_plain_library(request, prefix):
    from tabpfn import TabPFNClassifier

    model, runtime = (request.getfixturevalue(prefix + name) for name in ("model", "runtime"))
    context, labels = (model.stored().arrays[name] for name in ("context", "labels"))
    rows = RESIDENTS[RESIDENTS.age.between(67, 96)]
    inputs = rows[["age", "sex", *PAPER_MEASURES]].assign(sex=rows.sex == "M").to_numpy(float)
    for width, ours in [(2, model.reference_risks(rows)), (inputs.shape[1], model.risks(rows))]:
        plain = TabPFNClassifier(
            model_path=runtime.tabpfn_weights,
            device="cpu",
            n_estimators=8,
            softmax_temperature=1.0,
            inference_precision=torch.float32,
            inference_config={"FINGERPRINT_FEATURE": False},
        ).fit(context[:, :width], labels)
        expected = plain.predict_proba(inputs[:, :width]).cumsum(axis=1)[:, :3]
        np.testing.assert_allclose(ours, expected, rtol=1e-3)


def test_stored_model_scores_the_same_from_the_cache_and_after_it_is_damaged(model, runtime):
    expected = model.risks(RESIDENTS)
    spec, arrays = model.stored().spec, model.stored().arrays
    stored = Stored(json.loads(json.dumps(spec)), load(save(arrays)))
    files = {path: path.stat().st_ino for path in runtime.cache_dir.glob("tabpfn/*")}
    np.testing.assert_array_equal(tabpfn.load(stored, runtime).risks(RESIDENTS), expected)
    assert {path: path.stat().st_ino for path in runtime.cache_dir.glob("tabpfn/*")} == files != {}

    for path in files:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0x40
        path.write_bytes(content)
    np.testing.assert_array_equal(tabpfn.load(stored, runtime).risks(RESIDENTS), expected)


def test_other_weights_are_refused(v2_model, runtime):
    spec = v2_model.stored().spec
    overwritten = spec | {"weights": spec["weights"] | {"name": runtime.tabpfn_weights}}
    with pytest.raises(WeightsUnavailableError, match="fitted with other"):
        tabpfn.load(replace(v2_model.stored(), spec=overwritten), runtime).risks(RESIDENTS)


def test_checkpoint_of_something_else_is_refused(tmp_path):
    torch.save({"weight": torch.ones(3)}, tmp_path / "other.ckpt")
    runtime = Runtime("cpu", None, str(tmp_path / "other.ckpt"))
    with pytest.raises(WeightsUnavailableError, match="not a TabPFN classifier"):
        tabpfn.fit(simulate(600), PAPER_MEASURES, 0, runtime)


def test_year_without_a_death_gets_almost_no_risk(runtime):
    cohort = simulate(800)
    cohort = cohort[~(cohort.died & cohort.time.between(1, 2))]
    risks = tabpfn.fit(cohort, PAPER_MEASURES, 0, runtime).risks(RESIDENTS)
    np.testing.assert_allclose(risks[:, 1] - risks[:, 0], 1e-6, rtol=0.01)
    assert (risks[:, 2] - risks[:, 1]).mean() > 0.01


def test_context_with_hardly_a_death_is_refused(runtime):
    with pytest.raises(TooFewDeathsError, match="20 are needed"):
        tabpfn.fit(simulate(600, level=0.002), PAPER_MEASURES, 0, runtime)


def test_context_is_capped_and_loses_whole_panels(v2_runtime, monkeypatch):
    # Above the library's limit for a CPU, as a context chosen on a GPU would be.
    monkeypatch.setitem(backbone.CONTEXT_CAPS, "cpu", {"v2": 1100})
    model = tabpfn.fit(simulate(3000), ["bun", "sodium", "pulse"], 0, v2_runtime)
    bun, sodium, pulse = np.isnan(model.stored().arrays["context"][:, 2:]).T
    assert len(bun) == 1100
    assert 0.05 < bun.mean() < 0.3
    assert (bun == sodium).all()
    assert not pulse.any()
    assert np.isfinite(model.risks(RESIDENTS)).all()


def test_tabpfn_is_not_imported_without_a_row_to_score_or_weights_to_use():
    script = """
import sys, numpy as np, pytest
from tests.clocks.simulation import NO_WEIGHTS, simulate
from tgage_jobs.clocks import tabpfn
from tgage_jobs.clocks.interface import Stored
from tgage_jobs.errors import WeightsUnavailableError
rows = simulate(5)
table = {"table_ages": np.array([60.0, 99.0]), "table_risks": np.full((2, 2, 3), 0.1)}
model = tabpfn.load(Stored({}, table), NO_WEIGHTS)
assert model.risks(rows[:0]).shape == (0, 3) and model.reference_risks(rows).shape == (5, 3)
pytest.raises(WeightsUnavailableError, tabpfn.fit, rows, ["bun"], 0, NO_WEIGHTS)
assert not {"tabpfn", "torch"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=TINY.parents[1])


@given(age=st.floats(18, 115), sex=st.sampled_from([0.0, 1.0]), mrdt=st.floats(6, 12))
def test_table_recovers_a_gompertz_law_between_and_beyond_its_ages(age, sex, mrdt):
    def law(inputs):
        hazard = 0.02 * 2 ** ((inputs[:, 0] - 82) / mrdt) * (1 + inputs[:, 1])
        return -np.expm1(-np.outer(hazard, [1, 2, 3]))

    table = ReferenceTable.tabulate(np.array([70.0, 95.0]), law)
    inputs = np.array([[age, sex]])
    np.testing.assert_allclose(table.at_any_age(table.look_up, inputs), law(inputs), rtol=1e-4)
