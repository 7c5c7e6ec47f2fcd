"""Who trains and who is tested: earlier and later admissions, or folds of residents."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.mrdt import fit_mrdt

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """`reference` has the training residents' stays, measured or not."""

    reference: pd.DataFrame
    training: pd.DataFrame
    test: pd.DataFrame

    @cached_property
    def mrdt(self) -> dict[str, float]:
        return fit_mrdt(self.reference)


def split_by_admission(cohort: pd.DataFrame, test_from: date) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows. A training resident's later stays are in neither."""
    earlier = cohort["admitted_on"] < pd.Timestamp(test_from)
    training = cohort[earlier]
    return training, cohort[~cohort["resident_id"].isin(training["resident_id"])]


def make_folds(
    encounters: pd.DataFrame,
    rows: pd.DataFrame,
    test_from: date | None,
    complete_only: bool,
    seed: int,
) -> list[Fold]:
    """One fold for a date. With none, `FOLDS` of them, which test each resident once."""
    testable = is_complete(rows) | (not complete_only)
    if test_from:
        reference = split_by_admission(encounters, test_from)[0]
        training, test = split_by_admission(rows, test_from)
        # A stay too short to give a row still taught MRDT.
        unseen = ~test["resident_id"].isin(reference["resident_id"])
        return [Fold(reference, training, test[unseen & testable[test.index]])]

    ids = np.sort(pd.concat([encounters["resident_id"], rows["resident_id"]]).unique())
    fold_of = pd.Series(np.random.default_rng(seed).permutation(len(ids)) % FOLDS, ids)
    of_stays, of_rows = (each["resident_id"].map(fold_of) for each in (encounters, rows))
    return [
        Fold(encounters[of_stays != k], rows[of_rows != k], rows[(of_rows == k) & testable])
        for k in range(FOLDS)
    ]


def count_measured(rows: pd.DataFrame) -> pd.Series:
    """How many of the paper's 24 measures each row has."""
    return rows[list(PAPER_MEASURES)].count(axis=1)


def is_complete(rows: pd.DataFrame) -> pd.Series:
    return count_measured(rows) == len(PAPER_MEASURES)


def first_of_each_resident(rows: pd.DataFrame) -> pd.DataFrame:
    """For methods that take rows to be independent."""
    return rows.sort_values("index_date", kind="stable").drop_duplicates("resident_id")
