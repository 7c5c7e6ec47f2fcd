from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES, Catalogue
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.synthetic import NO_EFFECT, Operator, Truth, files, write_mirror
from tgage_jobs.relations import RELATIONS

AS_OF = pd.Timestamp("2025-06-30")
DEFAULT = Operator(as_of=AS_OF.date())
# Many residents and few readings, for the claims about hazards.
LARGE = replace(DEFAULT, residents=60_000, vitals_every_days=3_000, with_labs=0)


def written(operator, directory, names=RELATIONS):
    write_mirror(operator, directory)
    return {
        name: pq.read_table(directory / f"{name}.parquet").to_pandas(date_as_object=False)
        for name in names
    }


def first_stays(mirror):
    stays = mirror["encounter"].drop_duplicates("resident_id").merge(mirror["resident"])
    return stays.assign(
        age=(stays.admitted_on - stays.birth_date).dt.days / 365.25,
        time=(stays.death_date.fillna(AS_OF) - stays.admitted_on).dt.days / 365.25,
        died=stays.death_date.notna(),
    )


def numbers(mirror, code):
    rows = mirror["observation"].query("code == @code and status == 'final'")
    return rows.assign(value=pd.to_numeric(rows.value, errors="coerce")).dropna(subset="value")


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    return written(DEFAULT, tmp_path_factory.mktemp("default"))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return first_stays(written(LARGE, tmp_path_factory.mktemp("large"), ["encounter", "resident"]))


def test_residents_look_like_the_papers(cohort):
    assert cohort.age.mean() == pytest.approx(76.3, abs=0.3)
    assert cohort.age.std() == pytest.approx(17.2, abs=0.3)
    assert cohort.age.skew() < -0.4
    assert (cohort.sex == "F").mean() == pytest.approx(0.646, abs=0.01)
    assert cohort.died.mean() == pytest.approx(0.228, abs=0.01)
    assert cohort.discharged_on.isna().mean() == pytest.approx(1 / 6, abs=0.015)


@pytest.mark.parametrize("sex", "FM")
def test_a_cox_fit_on_age_recovers_the_true_mrdt(cohort, sex):
    rows = cohort.loc[cohort.sex == sex, ["age", "time", "died"]].round({"age": 0, "time": 1})
    rows = rows.value_counts().reset_index()
    fit = CoxPHFitter().fit(rows, "time", "died", weights_col="count")
    assert np.log(2) / fit.params_["age"] == pytest.approx(Truth.mrdt[sex], abs=0.3)


@pytest.mark.parametrize("days_since_admission", [0, 900])
def test_true_risks_come_true(cohort, days_since_admission):
    day = cohort.admitted_on + pd.Timedelta(days=days_since_admission)
    horizon = day + pd.Timedelta(days=1096)
    judged = (horizon <= AS_OF) & ~(cohort.death_date <= day)
    truth = Truth(LARGE).at(cohort.resident_id[judged], day[judged])
    truth["died"] = cohort.death_date <= horizon
    fifth = pd.qcut(truth.age_acceleration, 5, labels=False)
    for _, group in [*truth.groupby(fifth), *truth.groupby("declining")]:
        expected = group.risk_3y.sum()
        assert group.died.sum() == pytest.approx(expected, abs=3 * np.sqrt(expected))
    assert truth.reference_risk_3y.mean() == pytest.approx(truth.died.mean(), rel=0.04)


def test_files_have_the_mirrors_shape_and_nothing_after_as_of(mirror):
    for name, table in mirror.items():
        relation = RELATIONS[name]
        assert set(table) == set(relation.columns)
        assert table[list(relation.required)].notna().all(axis=None)
        assert not table.duplicated(list(relation.key)).any()
        assert not (table.select_dtypes("datetime") >= AS_OF + pd.Timedelta(days=1)).any(axis=None)


def test_readings_are_taken_in_residence_and_every_day(mirror):
    pulses = mirror["observation"].query("code in ('Pulse', '8867-4')")
    stays = pulses.merge(mirror["encounter"]).query(
        "admitted_on <= observed_at and not observed_at >= discharged_on"
    )
    assert sorted(stays.observation_id) == sorted(pulses.observation_id)
    daily = pulses.observed_at.dt.date.value_counts().sort_index().tail(60)
    assert (daily.index[0], daily.index[-1]) == (date(2025, 5, 2), date(2025, 6, 30))
    assert daily.min() > daily.mean() / 2


def test_every_code_is_in_the_catalogue_and_the_papers_measures_all_appear(mirror):
    catalogue = Catalogue()
    matches = [catalogue.matches(code) for code in mirror["observation"].code.unique()]
    assert all(matches)
    assert {match.measure.name for found in matches for match in found} >= set(PAPER_MEASURES)


def test_a_quarter_of_the_dirty_rows_are_struck_out(mirror):
    struck_out = mirror["observation"].status == "entered-in-error"
    assert struck_out.mean() == pytest.approx(DEFAULT.dirty / 4, rel=0.1)


def test_health_shows_in_some_measures_and_not_in_others(mirror):
    def correlation(name):
        rows = numbers(mirror, MEASURES[name].codes[0]).drop_duplicates("resident_id")
        truth = Truth(DEFAULT).at(rows.resident_id, rows.observed_at)
        return rows.value.corr(truth.hazard_multiplier, method="spearman")

    assert correlation("pulse") > 0.4
    assert correlation("hemoglobin") < -0.4
    assert all(abs(correlation(name)) < 0.05 for name in NO_EFFECT)


def test_true_risk_ranks_deaths_better_than_age(cohort):
    rows = cohort.head(10_000)
    risk = Truth(LARGE).at(rows.resident_id, rows.admitted_on).risk_3y
    by_age = concordance_index(rows.time, -rows.age, rows.died)
    assert concordance_index(rows.time, -risk, rows.died) > by_age + 0.05


def test_a_planted_decline_takes_weight_and_others_keep_theirs(mirror):
    weights = numbers(mirror, "Weight").join(Truth(DEFAULT).residents(), on="resident_id")
    weights["change"] = weights.groupby("resident_id").value.pct_change(4)
    days_in = (weights.observed_at - weights.decline_onset).dt.days
    assert weights.change[days_in.between(90, 120)].median() < -0.08
    assert weights.change[days_in.isna()].abs().median() < 0.015


def test_scenarios_differ_in_which_deaths_are_known(tmp_path):
    small = replace(LARGE, residents=3_000)
    registry, reported, in_residence = (
        written(replace(small, deaths=deaths), tmp_path)
        for deaths in ("registry", "reported", "in_residence")
    )
    assert (registry["resident"].followed_until == AS_OF).all()
    assert reported["resident"].followed_until.isna().all()
    assert reported["resident"].death_date.equals(registry["resident"].death_date)
    last = registry["encounter"].drop_duplicates("resident_id", keep="last")
    last = last.merge(registry["resident"])
    heard_of = (last.death_date - last.discharged_on).dt.days <= 30
    assert in_residence["resident"].death_date.notna().equals(heard_of)
    assert 0 < heard_of.sum() < last.death_date.count() / 2


@pytest.mark.parametrize(("leaving", "low", "high"), [("independent", 0.85, 1.1), ("sick", 2, 9)])
def test_leavers_are_sicker_only_where_the_sick_leave(tmp_path, leaving, low, high):
    operator = replace(LARGE, residents=5_000, leaving=leaving)
    stays = first_stays(written(operator, tmp_path))
    stays = stays[stays.time > 0.5]
    multiplier = Truth(operator).at(stays.resident_id, stays.admitted_on).hazard_multiplier
    left = (stays.discharged_on - stays.admitted_on).dt.days < 180
    assert low < multiplier[left].mean() / multiplier[~left].mean() < high


def test_chunks_join_up_and_a_seed_fixes_everything(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "VISITS_PER_CHUNK", 1_500)
    operator = replace(DEFAULT, residents=300)
    once, again = written(operator, tmp_path), written(operator, tmp_path)
    assert all(once[name].equals(again[name]) for name in RELATIONS)
    assert len(once["resident"]) == 300
    assert once["observation"].observation_id.is_unique
    assert not once["resident"].equals(written(replace(operator, seed=1), tmp_path)["resident"])


def test_a_bad_parameter_is_named():
    with pytest.raises(TGAgeError, match="residents must be above 0"):
        replace(DEFAULT, residents=0)
