"""The clock in a site's refits, nights and studies."""

import subprocess
import sys

import pandas as pd
import pytest
from scipy.stats import pearsonr

from tests.stories import Site
from tgage_jobs.clocks.age_gap import clock
from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.age_gap import splits
from tgage_jobs.jobs.evaluate import evaluate
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit, start_refit
from tgage_jobs.jobs.refitting.choices import clocks_to_fit
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.studies import Request
from tgage_jobs.jobs.studies import age_gap as study

pytestmark = pytest.mark.usefixtures("quick_preset")


@pytest.fixture(scope="module")
def fitted_url(new_database, operator_url, operator, quick_preset):
    site = Site(new_database(like=operator_url))
    with site.connection:
        choices = {"population": "without_outliers"}
        run = refit(site.warehouse, operator.as_of, "age_gap", choices=choices)
    assert run.status == "succeeded", run.message
    return site.url


@pytest.fixture
def fitted(copy_site, fitted_url):
    return copy_site(fitted_url)


@pytest.fixture
def monthly_refit(fitted, operator, monkeypatch):
    """A refit that names no clock. To save time, it fits only the usual ones that it is given."""

    def run(*usual):
        monkeypatch.setattr("tgage_jobs.jobs.refitting.choices.CLOCKS", [*usual, "age_gap"])
        done = refit(fitted.warehouse, operator.as_of, backbone="hazard_net")
        return done, {model.clock: model for model in list_models(fitted.warehouse, done.run_id)}

    return run


def test_a_site_that_never_asked_for_it_neither_fits_nor_imports_it(operator_site, operator):
    run = start_refit(operator_site.warehouse, operator.as_of)
    assert "age_gap" not in clocks_to_fit(run, None, {})
    with pytest.raises(TGAgeError, match="Only age_gap has a preset"):
        clocks_to_fit(run, None, {"preset": "paper"})
    code = (
        "import sys, tgage_jobs.cli, tgage_jobs.jobs.refit, tgage_jobs.jobs.score;"
        "print([name for name in sys.modules if 'age_gap.' in name or '_optimizer' in name])"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert loaded.strip() == "['tgage_jobs.clocks.age_gap.presets']"


def test_a_night_publishes_the_gap_in_years(fitted, operator):
    assert score(fitted.warehouse, operator.as_of).status == "succeeded"
    scores = fitted.view("clock_scores").reset_index(drop=True)
    gaps = scores[scores.clock == "age_gap"]
    years = scores.pivot(index="resident_id", columns="clock", values="age_acceleration")
    assert len(gaps) > 0.9 * years.tgage.count()
    assert gaps.risk_3y.isna().all()
    both = years[["age_gap", "tgage_plus"]].astype(float).dropna()
    assert pearsonr(both.age_gap, both.tgage_plus, alternative="greater").pvalue < 0.001


def test_as_the_primary_clock_it_has_drivers_and_a_watchlist(fitted, operator):
    fitted.settings["primary_clock"] = "age_gap"
    assert score(fitted.warehouse, operator.as_of).status == "succeeded"
    gaps = fitted.view("current_scores").age_acceleration.astype(float)
    drivers = fitted.rows("SELECT * FROM tgage.score_drivers WHERE is_primary")
    years = drivers.years.astype(float)
    assert set(drivers.clock) == {"age_gap"}
    assert years.groupby(drivers.resident_id).sum().to_dict() == pytest.approx(gaps.to_dict())
    assert years[drivers.measure == "remainder"].abs().median() < 0.3 * gaps.std()
    listed = fitted.view("watchlist").top_band
    assert 0.03 < listed.sum() / len(gaps) < 0.2


def test_a_night_withdraws_the_thin_gaps_that_an_earlier_revision_published(
    fitted, operator, monkeypatch
):
    fitted.settings["primary_clock"] = "age_gap"
    with monkeypatch.context() as earlier:
        earlier.setitem(CLOCKS, "age_gap", CLOCKS["age_gap"]._replace(revision=0))
        earlier.setattr(clock, "MOST_OWED_TO_MISSING", float("inf"))
        score(fitted.warehouse, operator.as_of)
    before = fitted.view("current_scores")
    monkeypatch.setattr(clock, "MOST_OWED_TO_MISSING", 0.01)
    assert score(fitted.warehouse, operator.as_of).status == "succeeded"
    withheld = (fitted.view("unscored").reason == clock.TOO_THIN).sum()
    assert 0 < withheld == len(before) - len(fitted.view("current_scores"))


def test_a_monthly_refit_renews_it_with_the_same_choices(monthly_refit):
    run, models = monthly_refit()
    assert run.status == "succeeded", run.message
    assert models["age_gap"].status == "active"
    assert models["age_gap"].record["choices"]["population"] == "without_outliers"


def test_the_paper_preset_with_no_gpu_does_not_hold_up_the_other_clocks(
    fitted, monthly_refit, monkeypatch
):
    [model] = [model for model in list_models(fitted.warehouse) if model.clock == "age_gap"]
    model.record["choices"]["preset"] = "paper"
    monkeypatch.setattr("tgage_jobs.jobs.refitting.choices.find_model", lambda *_: model)
    fitted.settings["device"] = "cpu"
    run, models = monthly_refit("tgage")
    assert run.status == "refused"
    assert run.message.startswith("age_gap was not refitted. Its paper preset")
    assert {clock: model.status for clock, model in models.items()} == {"tgage": "active"}


def test_the_study_writes_every_table_and_names_nobody(
    operator_site, operator, tmp_path, monkeypatch
):
    monkeypatch.setattr(study, "SPLITS", 1)
    monkeypatch.setattr(splits, "POPULATIONS", ("normal", "entire"))
    monkeypatch.setattr(splits, "FEATURE_SETS", ("entire",))
    monkeypatch.setattr(splits, "_BASELINE_ROWS", 1_500)
    report = evaluate(
        operator_site.warehouse, Request(operator.as_of, grid=True), tmp_path, "age-gap"
    )
    assert report.cautions == []

    by_seed = pd.read_csv(tmp_path / "by_seed.csv")
    assert set(by_seed.model) == {"age_gap", "kdm", "ca_cluster", "dnn"}
    assert (by_seed.groupby(["seed", "sex"]).n.nunique() == 1).all()
    assert (by_seed.query("model == 'age_gap'").hazard_ratio > 1).all()
    assert pd.read_csv(tmp_path / "conditions.csv").condition.nunique() == 5
    assert set(pd.read_csv(tmp_path / "grid.csv").population) == {"normal", "entire"}
    assert (tmp_path / "survival_age_gap.png").exists()
    written = "".join(path.read_text() for path in tmp_path.glob("*.csv"))
    ids = operator_site.rows("SELECT resident_id FROM ehr.resident").resident_id
    assert not any(resident_id in written for resident_id in ids[:500])
