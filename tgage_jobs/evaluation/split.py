"""Who trains and who is tested: earlier and later admissions, or folds of residents."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.mrdt import fit_mrdt

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """It selects its training rows when asked, so that five folds do not hold four more cohorts."""

    encounters: pd.DataFrame
    rows: pd.DataFrame
    in_reference: ArrayLike
    in_training: ArrayLike
    test: pd.DataFrame

    @property
    def reference(self) -> pd.DataFrame:
        """The training residents' stays, measured or not."""
        return self.encounters[self.in_reference]

    @property
    def training(self) -> pd.DataFrame:
        return self.rows[self.in_training]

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
        trains = encounters.index.isin(reference.index), rows.index.isin(training.index)
        return [Fold(encounters, rows, *trains, test[unseen & testable[test.index]])]

    ids = np.sort(pd.concat([encounters["resident_id"], rows["resident_id"]]).unique())
    fold_of = pd.Series(np.random.default_rng(seed).permutation(len(ids)) % FOLDS, ids)
    of_stays, of_rows = (each["resident_id"].map(fold_of) for each in (encounters, rows))
    return [
        Fold(encounters, rows, of_stays != k, of_rows != k, rows[(of_rows == k) & testable])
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
