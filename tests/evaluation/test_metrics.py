from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.evaluation.metrics import concordance, concordance_within_sex, ipcw_auc

# Few distinct values, so that ties of every kind occur.
people = st.lists(
    st.tuples(st.integers(1, 6), st.booleans(), st.integers(-9, 9)), min_size=1, max_size=30
)


def columns(people):
    return (np.array(column) for column in zip(*people, strict=True))


def credit(first, second):
    return (first > second) + (first == second) / 2


@given(people)
def test_concordance_is_the_mean_over_all_comparable_pairs(people):
    credits = [
        credit(score, other_score)
        for (time, died, score), (other_time, other_died, other_score) in permutations(people, 2)
        if died and (time < other_time or (time == other_time and not other_died))
    ]
    expected = np.mean(credits) if credits else np.nan
    assert concordance(*columns(people)) == pytest.approx(expected, nan_ok=True)


@given(people, st.integers(1, 5))
def test_auc_is_the_weighted_mean_over_cases_and_controls(people, horizon):
    def followed_before(day):
        chance = 1.0
        for earlier in range(1, day):
            censored = sum(time == earlier and not died for time, died, _ in people)
            later = sum(time > earlier for time, _, _ in people)
            chance *= later / (later + censored)
        return chance

    pairs = [
        (credit(score, other_score), 1 / followed_before(time))
        for time, died, score in people
        for other_time, _, other_score in people
        if died and time <= horizon < other_time
    ]
    expected = sum(c * w for c, w in pairs) / sum(w for _, w in pairs) if pairs else np.nan
    assert ipcw_auc(*columns(people), horizon) == pytest.approx(expected, nan_ok=True)


def test_knowing_only_sex_is_no_better_than_chance():
    rows = pd.DataFrame({"sex": list("MMFF"), "time": [1, 2, 3, 4], "died": True})
    assert concordance_within_sex(rows, np.array([1, 1, 0, 0])) == 0.5


def test_a_missing_score_is_refused():
    with pytest.raises(ValueError, match="missing score"):
        concordance(np.array([1, 2]), np.array([True, True]), np.array([np.nan, 1]))
