import numpy as np
import pytest
from lifelines import CoxPHFitter

from tests.clocks.simulation import MRDT, simulate
from tgage_jobs.clocks.mrdt import fit_mrdt
from tgage_jobs.errors import TooFewDeathsError


@pytest.fixture(scope="module")
def stays():
    """Frailty that age does not explain would stretch the doubling time, so keep the ordinary."""
    cohort = simulate(120_000, leaving=0.1)
    return cohort[cohort.true_acceleration.abs() < 2]


def test_each_sex_gets_its_true_doubling_time(stays):
    assert fit_mrdt(stays) == pytest.approx(MRDT, rel=0.06)


def test_rounding_changes_little_against_a_plain_cox_model(stays):
    stays = stays.head(6_000)
    for sex, mrdt in fit_mrdt(stays).items():
        cox = CoxPHFitter().fit(stays[stays.sex == sex][["age", "time", "died"]], "time", "died")
        assert mrdt == pytest.approx(np.log(2) / cox.params_["age"], abs=0.02)


def test_too_few_deaths_are_refused_with_the_counts(stays):
    men = stays[stays.sex == "M"].head(140).assign(died=np.arange(140) < 12)
    cohort = stays[stays.sex == "F"].merge(men, how="outer")
    with pytest.raises(TooFewDeathsError, match="for men: 12 deaths in 140 stays, and 50"):
        fit_mrdt(cohort)


@pytest.mark.parametrize(
    "age", [lambda age: 160 - age, lambda age: age.to_numpy()[::-1], lambda _: 80]
)
def test_mortality_that_does_not_rise_with_age_is_refused(stays, age):
    with pytest.raises(TooFewDeathsError, match="does not clearly rise with age"):
        fit_mrdt(stays.assign(age=age(stays.age)))
