"""Health groups, populations, external causes and feature sets."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.age_gap.cohorts import cohort
from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.age_gap import features
from tgage_jobs.clocks.age_gap.health import (
    corrected,
    died_of_external_cause,
    health_group,
    in_population,
)


def people(*records, dtype="float32"):
    return pd.DataFrame(records).reindex(columns=list(INPUTS)).astype(dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("measure", "either_side_of_each_limit"),
    [
        ("fasting_glucose", [99, 100, 125, 126]),
        ("hba1c", [5.6, 5.7, 6.4, 6.5]),
        ("sbp", [119, 120, 139, 140]),
        ("dbp", [79, 80, 89, 90]),
        ("ldl", [99, 100, 159, 160]),
        ("triglycerides", [149, 150, 199, 200]),
        ("hdl", [60, 59, 40, 39]),
    ],
)
def test_the_limits_are_the_papers(measure, either_side_of_each_limit, dtype):
    rows = people(*({measure: value} for value in either_side_of_each_limit), dtype=dtype)
    assert health_group(rows).tolist() == ["normal", "predisease", "predisease", "disease"]


def test_the_worst_finding_decides_and_no_finding_is_unknown():
    rows = people(
        {"sbp": 110, "rx_antihypertensive": 1},  # Treated to a normal pressure.
        {"sbp": 110, "hba1c": 6},
        {"rx_antidiabetic": 0, "glucose": 130},  # Not known to be fasting.
    )
    assert health_group(rows).tolist() == ["disease", "predisease", "unknown"]
    assert health_group(rows, "pressure").tolist() == ["disease", "normal", "unknown"]


@given(st.dictionaries(st.sampled_from(["sbp", "hdl", "hba1c", "ldl", "rdw"]), st.floats(1, 300)))
def test_correction_leaves_nothing_abnormal_and_changes_nothing_else(record):
    rows = people(record | {"dbp": 75, "rx_lipid_lowering": 1})
    well = corrected(rows)
    assert health_group(well).item() == "normal"
    assert well.isna().equals(rows.isna())
    assert well[["rdw", "dbp"]].equals(rows[["rdw", "dbp"]])


def test_the_four_populations():
    rows = people(*[{"sbp": 110}] * 4, *[{"sbp": 130}] * 3, {"sbp": 145}, {"sbp": 260}, {})
    names = ["normal", "normal_and_predisease", "entire", "without_outliers"]
    assert [in_population(rows, name).sum() for name in names] == [4, 7, 10, 9]


def test_external_causes_are_the_papers_ranges():
    external = ["X59", "w19.xxxa", " S72.0", "T98", "U01", "Y05", "Y08", "Y36.9", "Y85"]
    natural = ["I21.9", "U07.1", "Y06", "Y40", "Stroke", "", None]
    rows = pd.DataFrame({"death_cause": external + natural, "died": True})
    assert rows.death_cause[died_of_external_cause(rows)].tolist() == external
    assert not died_of_external_cause(rows.assign(death_cause=np.nan)).any()


def test_half_missing_and_constant_features_are_dropped():
    rows = cohort(400).assign(dx_cancer=0.0)
    rows.loc[:199, "rdw"] = rows.loc[:198, "bun"] = np.nan
    assert set(features.usable(rows)) == {"bun", "pulse", "sodium", "bmi", "hba1c", "sbp"}


def test_the_base_set_covers_each_domain_and_follows_age():
    rows, rng = cohort(600), np.random.default_rng(0)
    for name in [*sum(features.DOMAINS.values(), ()), "glucose", "hdl"]:
        rows[name] = rng.normal(size=len(rows))
    rows["mch"] -= rows.age / 5
    rows["mcv"] += rows.age / 5
    rows["phosphorus"] += (rows.age - 81.5).abs()  # Only mutual information sees this.
    base = features.choose(rows, "base", seed=0)
    assert len(base) == 13
    assert {"mch", "mcv", "phosphorus"} <= set(base)
    assert all(set(domain) & set(base) for domain in features.DOMAINS.values())
    assert features.choose(rows, "morbidity", seed=0) == (*base, "glucose", "sbp", "hdl")
