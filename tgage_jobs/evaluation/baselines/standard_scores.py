"""The paper's 24 measures as z-scores, for models that cannot take a missing value."""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.split import is_complete

MIN_COMPLETE = 100
_CLIP = 6


def complete_rows(training: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    rows = training[is_complete(training)]
    if rows["resident_id"].nunique() < MIN_COMPLETE:
        raise TGAgeError(
            f"It trains on residents with all {len(PAPER_MEASURES)} measures, and there are "
            f"fewer than {MIN_COMPLETE}."
        )
    return sample_residents(rows, most, seed)


class StandardScores:
    """Clipped at ±6. A missing measure stands at the training mean."""

    def __init__(self, training: pd.DataFrame) -> None:
        measures = training[list(PAPER_MEASURES)].astype(float)
        spread = measures.std()
        self._spread = spread[spread > 0]
        self._mean = measures[self._spread.index].mean()

    def __call__(self, rows: pd.DataFrame) -> np.ndarray:
        scores = (rows[self._spread.index] - self._mean) / self._spread
        return scores.clip(-_CLIP, _CLIP).fillna(0).to_numpy(float)

    def with_sex(self, rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([rows["sex"] == "M", self(rows)])
