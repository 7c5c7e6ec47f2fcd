"""Diagnoses, drugs, transfers and trends, as the night and the cohort read them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tgage_jobs.catalogue.inputs import FEEDS, INPUTS
from tgage_jobs.quality.baselines import census_of
from tgage_jobs.warehouse import tonight
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.diagnoses import cohort_diagnoses
from tgage_jobs.warehouse.history import forget_silent_feeds
from tgage_jobs.warehouse.mirror import read_mirror

HISTORY = [name for names in FEEDS.values() for name in names]


def inputs(site, as_of="2024-03-01"):
    found = read_mirror(
        site.warehouse,
        date.fromisoformat(as_of),
        "read",
        lambda mirror: tonight.extract(mirror, ["elm", "oak"], census_of({})),
    )
    return found.residents.set_index("resident_id")[list(INPUTS)]


def present(row):
    return row[HISTORY][row[HISTORY] > 0].to_dict()


def diagnose(site, name, code, on="2024-01-10"):
    site.insert("diagnosis", resident_id=name, icd10=code, recorded_on=on)


@pytest.fixture
def ada(mirror):
    """Her record on 1 March 2024, with entries on both sides of each limit."""
    mirror.resident("ada", admitted="2023-01-30")
    diagnose(mirror, "ada", "i13.0", on="2015-01-01")  # Three conditions in one code.
    diagnose(mirror, "ada", "C44.91")  # A common skin cancer.
    diagnose(mirror, "ada", "G30.9", on="2024-03-01")
    diagnose(mirror, "ada", "C34.90", on="2024-03-02")
    for drug_class, started, stopped in [
        ("Lipid-lowering", "2023-01-01", "2024-03-02"),
        ("antidiabetic", "2023-01-01", "2024-03-01"),
        ("opioid", "2024-03-02", None),
    ]:
        mirror.insert(
            "medication",
            resident_id="ada",
            drug_class=drug_class,
            started_on=started,
            stopped_on=stopped,
        )
    for day in ("2023-03-02", "2023-03-03", "2024-03-01", "2024-03-01", "2024-03-02"):
        mirror.insert("transfer", resident_id="ada", kind="Hospital", transferred_on=day)
    for day, kilos in {"2023-06-01": 80, "2024-01-01": 75, "2024-03-01": 72}.items():
        mirror.observe("ada", "weight", str(kilos), "kg", on=day)
    mirror.observe("ada", "weight", "50", "kg", on="2024-03-02")
    return mirror


def test_the_record_is_read_up_to_the_index_date(ada):
    row = inputs(ada).loc["ada"]
    assert present(row) == {
        "dx_hypertension": 1,
        "dx_heart_failure": 1,
        "dx_kidney": 1,
        "dx_dementia": 1,
        "rx_lipid_lowering": 1,
        "hospital_stays": 2,
        "recent_transfers": 1,
    }
    assert row[HISTORY].notna().all()
    assert (row.weight_change_recent, row.weight_change) == pytest.approx((-4, -10))


def test_a_cohort_row_is_what_the_night_read_on_its_index_date(ada):
    rows = extract_cohort(ada.warehouse, date(2024, 12, 31)).rows
    assert rows.index_date.astype(str).tolist() == ["2023-03-01", "2024-03-01"]
    for _, row in rows.iterrows():
        then = inputs(ada, str(row.index_date.date())).loc["ada"]
        np.testing.assert_allclose(row[list(INPUTS)].astype(float), then, rtol=1e-6)
    # The transfer feed had not begun on the first.
    assert rows.hospital_stays.isna().tolist() == [True, False]


def test_ccs_categories_stop_at_each_rows_index_date(ada):
    rows = extract_cohort(ada.warehouse, date(2024, 12, 31)).rows
    found = cohort_diagnoses(ada.warehouse, date(2024, 12, 31), rows)
    assert found["Cancer of bronchus; lung"].tolist() == [False, False]
    assert found.filter(like="dementia").squeeze().tolist() == [False, True]


def test_an_absent_or_empty_relation_is_unknown(mirror):
    mirror.resident("ada")
    mirror.execute("DROP TABLE ehr.diagnosis")
    assert inputs(mirror)[HISTORY].isna().all(axis=None)


def test_a_facility_that_the_feed_does_not_reach_is_unknown_but_for_who_has_entries(mirror):
    elm, oak = mirror.wing("elm", 12), mirror.wing("oak", 12)
    for name in [*elm[:6], oak[0]]:
        diagnose(mirror, name, "I10")
    found = inputs(mirror).dx_hypertension
    assert found[elm].tolist() == [1] * 6 + [0] * 6
    assert found[oak].dropna().to_dict() == {oak[0]: 1}


def test_one_slip_of_the_pen_is_no_weight_loss_and_bmi_stands_in(mirror):
    mirror.resident("ada")
    for day, bmi in {
        "2023-12-01": 25,
        "2024-01-01": 52,
        "2024-02-01": 25,
        "2024-03-01": 24,
    }.items():
        mirror.observe("ada", "bmi", str(bmi), on=day)
    row = inputs(mirror).loc["ada"]
    assert row.weight_change_recent == pytest.approx(-4)
    assert pd.isna(row.pulse_change)


@settings(max_examples=25)
@given(st.integers(0, 1_000), st.sampled_from([0.02, 0.1, 0.2]))
def test_silence_is_judged_on_the_facilitys_year_up_to_each_row(seed, share):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(0.0, range(80), HISTORY).assign(
        facility_id=rng.choice(["elm", "oak"], 80),
        index_date=pd.to_datetime(73 * rng.integers(-5, 10, 80), unit="D"),
        dx_cancer=1.0 * (rng.random(80) < share),
    )
    expected = []
    for row in rows.itertuples():
        is_recent = (row.index_date - rows.index_date).dt.days.between(0, 364)
        year = rows.dx_cancer[is_recent & (rows.facility_id == row.facility_id)]
        expected.append(len(year) >= 10 and year.mean() < 0.1 and not row.dx_cancer)
    forget_silent_feeds(rows)
    assert rows.dx_cancer.isna().tolist() == expected
