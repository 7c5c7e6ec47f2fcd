from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.cohorts import fully_measured
from tgage_jobs.evaluation.held_out import held_out_entry
from tgage_jobs.evaluation.split import make_folds
from tgage_jobs.evaluation.tables.cohort import left_out, overview, races
from tgage_jobs.evaluation.tables.comparison import Comparison


def twice_each(residents):
    rows = fully_measured(residents)
    return pd.concat([rows, rows], ignore_index=True)


def test_cross_validation_tests_each_row_once_and_never_trains_on_its_resident():
    rows = twice_each(100)
    folds = make_folds(rows, rows, None, complete_only=False, seed=0)
    assert sorted(pd.concat(fold.test for fold in folds).index) == list(rows.index)
    for fold in folds:
        seen = {*fold.training.resident_id, *fold.reference.resident_id}
        assert not seen & set(fold.test.resident_id)


def test_a_model_that_only_remembers_residents_does_no_better_than_chance():
    rows = twice_each(1_200)

    def remember(fold):
        known = fold.training.groupby("resident_id").time.first()
        noise = pd.Series(np.random.default_rng(0).normal(size=len(rows)))
        return lambda asked: pd.DataFrame(
            {"output": noise[asked.index] - asked.resident_id.map(known).fillna(0)}
        )

    entry = held_out_entry("memory", remember, make_folds(rows, rows, None, False, 0), seed=0)
    assert Comparison(rows, [entry], 0).by_sex().c_index.tolist() == pytest.approx(
        [0.5] * 2, abs=0.05
    )


def test_pooled_folds_rank_as_one_model_would():
    rows = fully_measured(1_500)
    folds = make_folds(rows, rows, None, False, 0)
    pooled, whole = (
        held_out_entry(
            "age", lambda _: lambda asked: asked[["age"]].set_axis(["output"], axis=1), folds, 0
        ),
        rows.age,
    )
    for _, own in rows.groupby("sex"):
        assert pooled.results.score[own.index].corr(whole) > 0.98


def test_everyone_who_is_not_tested_is_accounted_for():
    stays = fully_measured(6).assign(
        resident_id=["ada", "ada", "ben", "ben", "cy", "di"],
        admitted_on=pd.to_datetime(["2018", "2021", "2018", "2021", "2021", "2021"]),
    )
    rows = stays.drop(2)  # Ben's first stay ended before its index date, but taught MRDT.
    rows.loc[4, "rdw"] = np.nan
    folds = make_folds(stays, rows, date(2020, 1, 1), complete_only=True, seed=0)
    assert (list(folds[0].training.resident_id), list(folds[0].test.resident_id)) == (
        ["ada"],
        ["di"],
    )
    assert dict(left_out(stays, rows, {"no birth date": 3}, folds)[["reason", "count"]].values) == {
        "no birth date": 3,
        "no first index date in residence and followed": 1,
        "the resident had a stay in the training years": 2,
        "lacks one of the 24 measures (--complete-only)": 1,
    }


def test_a_race_that_few_share_is_not_named():
    written = ["White"] * 20 + [" white"] * 5 + ["Faroese"] * 2 + ["", None]
    stays = fully_measured(29).assign(race=written, facility_id="elm", state=None, days=1)
    assert races(stays).value_counts().to_dict() == {
        "White": 25,
        "Smaller groups": 2,
        "Not recorded": 2,
    }
    assert overview(stays).set_index("characteristic").n["Race: Smaller groups"] == "<11"
