"""The paper's split: earlier admissions train, later ones test."""

from datetime import date

import pandas as pd


def split_by_admission(cohort: pd.DataFrame, test_from: date) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows. A training resident's later stays are in neither."""
    earlier = cohort["admitted_on"] < pd.Timestamp(test_from)
    training = cohort[earlier]
    return training, cohort[~cohort["resident_id"].isin(training["resident_id"])]
