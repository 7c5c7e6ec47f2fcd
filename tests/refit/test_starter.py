"""A site's first nights, before it has deaths enough for a model of its own."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from tgage_jobs import starter
from tgage_jobs.clocks.interface import Stored
from tgage_jobs.clocks.registry import USUAL_CLOCKS, needs_fit
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.build_starter import build_starters
from tgage_jobs.jobs.operate import list_models, promote
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters
from tgage_jobs.jobs.status import status
from tgage_jobs.terminal.summaries import print_models, print_status

NIGHT = date(2024, 3, 1)


@pytest.fixture
def new_site(mirror):
    mirror.warehouse.migrate()
    for name, born in (("ada", "1939-03-02"), ("bea", "1939-03-01"), ("cy", "1990-01-01")):
        mirror.resident(name, born=born)
        mirror.vitals(name)
    return mirror


def models_of(site):
    return [(m.starter, m.status) for m in list_models(site.warehouse) if m.clock == "tgage"]


@pytest.mark.parametrize("clock", list(filter(needs_fit, USUAL_CLOCKS)))
def test_each_clock_has_a_small_starter_with_no_training_rows(clock):
    packaged = starter.read(clock)
    assert sum(path.stat().st_size for path in starter.DIRECTORY.glob(f"{clock}.*")) < 1_000_000
    longest = max(max(array.shape, default=0) for array in packaged.stored.arrays.values())
    assert longest < packaged.record["training"]["rows"] / 10


@pytest.mark.parametrize("as_of", [NIGHT, date(2024, 1, 11)], ids=["no deaths", "no rows yet"])
def test_too_few_deaths_fail_the_refit_and_name_the_starter(new_site, as_of):
    with pytest.raises(TGAgeError, match="tgage refit --starter"):
        refit(new_site.warehouse, as_of)
    assert models_of(new_site) == []


def test_the_starter_is_marked_flags_ages_and_gives_no_risks(new_site, capsys):
    install_starters(new_site.warehouse)
    install_starters(new_site.warehouse)
    assert models_of(new_site) == [(True, "active")]
    assert score(new_site.warehouse, NIGHT).status == "succeeded"
    for view in ("current_scores", "clock_scores", "score_history"):
        scores = new_site.view(view)
        assert scores.starter.all()
        assert scores.beyond_training.to_dict() == {"ada": False, "bea": True, "cy": True}
        assert scores[["risk_1y", "risk_2y", "risk_3y"]].isna().all(axis=None)
    print_status(status(new_site.warehouse))
    assert "the starter" in capsys.readouterr().out
    print_models(list_models(new_site.warehouse))
    assert "active (starter)" in capsys.readouterr().out


def test_a_newer_starter_replaces_an_older_one(new_site, monkeypatch):
    install_starters(new_site.warehouse, "tgage")
    newer = replace(old := starter.read("tgage"), record=old.record | {"notes": ["Rebuilt."]})
    monkeypatch.setattr(starter, "read", lambda clock: newer)
    install_starters(new_site.warehouse, "tgage")
    assert models_of(new_site) == [(True, "retired"), (True, "active")]


def test_a_sites_own_model_replaces_the_starter_and_never_the_reverse(operator_site, operator):
    operator_site.execute("DROP SCHEMA tgage, tgage_all, tgage_store CASCADE")
    warehouse = operator_site.warehouse
    warehouse.migrate()
    install_starters(warehouse, "tgage")
    assert refit(warehouse, operator.as_of, "tgage", "hazard_net").status == "succeeded"
    install_starters(warehouse, "tgage")
    with pytest.raises(TGAgeError, match="is a starter"):
        promote(warehouse, 1)
    assert models_of(operator_site) == [(True, "retired"), (False, "active")]
    assert list_models(warehouse)[1].record["active"] is None


def test_a_starter_is_built_from_nhanes_alone_and_stays_small(new_site, tmp_path):
    with pytest.raises(TGAgeError, match="does not hold NHANES"):
        build_starters(new_site.warehouse, tmp_path, None)
    large = starter.Starter("tgage", Stored({}, {"rows": np.zeros(250_000)}), {})
    with pytest.raises(TGAgeError, match="the limit is 1,000,000"):
        starter.write(large, tmp_path)
    assert list(tmp_path.iterdir()) == []
