"""Whole refits and nights through the real tabpfn library, and without its weights."""

import pytest

from tests.checkpoints import tiny_checkpoint
from tests.stories import Site
from tgage_jobs.errors import WeightsUnavailableError
from tgage_jobs.feeds.synthetic import Truth
from tgage_jobs.jobs.operate import list_models, promote
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score


@pytest.fixture
def new_site(new_database, operator_url):
    """The operator's mirror, before its first refit."""
    site = Site(new_database(like=operator_url))
    with site.connection:
        site.execute("DROP SCHEMA tgage, tgage_all, tgage_store CASCADE")
        site.settings["primary_clock"] = "tgage"
        site.warehouse.migrate()
        yield site


def test_a_whole_night_runs_through_tabpfn(new_site, operator, tmp_path):
    checkpoint = tiny_checkpoint(tmp_path)
    new_site.settings |= {"tabpfn_weights": str(checkpoint), "home": tmp_path, "device": "cpu"}
    run = refit(new_site.warehouse, operator.as_of, "tgage", "tabpfn")
    [model] = list_models(new_site.warehouse, run.run_id)
    assert model.record["c_index"]["low"] > 0.7
    # So small a network leads age too narrowly for the gate to be sure of it.
    promote(new_site.warehouse, model.model_id, force=True)
    assert score(new_site.warehouse, operator.as_of).status == "succeeded"

    scores = new_site.view("current_scores")
    assert set(scores.backbone) == {"tabpfn"}
    true = Truth(operator).at(scores.resident_id, operator.as_of).age_acceleration
    assert scores.age_acceleration.astype(float).corr(true) > 0.5

    [cache] = (tmp_path / "cache/tabpfn").iterdir()
    cache.write_bytes(cache.read_bytes()[:-1000])
    new_site.execute("DELETE FROM tgage_store.score")
    score(new_site.warehouse, operator.as_of)
    assert new_site.view("current_scores").equals(scores)

    # Without its weights, the model neither scores by other means nor gives way to another.
    checkpoint.unlink()
    new_site.execute("UPDATE ehr.resident SET birth_date = birth_date - 40")
    with pytest.raises(WeightsUnavailableError):
        score(new_site.warehouse, operator.as_of)
    with pytest.raises(WeightsUnavailableError):
        refit(new_site.warehouse, operator.as_of, "tgage")
    assert new_site.view("current_scores").equals(scores)


def test_with_no_weights_a_first_refit_says_so_and_takes_hazard_net(
    new_site, operator, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("TABPFN_MODEL_CACHE_DIR", str(tmp_path))
    new_site.settings["tabpfn_weights"] = "v2"
    with pytest.raises(WeightsUnavailableError, match="Cannot download"):
        refit(new_site.warehouse, operator.as_of, "tgage", "tabpfn")

    assert refit(new_site.warehouse, operator.as_of, "tgage").status == "succeeded"
    [model] = list_models(new_site.warehouse)
    assert (model.backbone, model.status) == ("hazard_net", "active")
    assert "Cannot download TabPFN's v2 weights" in caplog.text
    assert "Cannot download TabPFN's v2 weights" in model.record["notes"][0]
