"""The frame that expectations/mirror/census.json judges: one row for each facility."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.quality.shares import share
from tgage_jobs.warehouse.tonight import Tonight

# About half of a census turns over in this time.
_TURNOVER_DAYS = 180


def census_profile(tonight: Tonight, baselines: Mapping[str, Any]) -> pd.DataFrame:
    facilities = pd.Index(tonight.facility_ids, name="facility_id")
    by_facility = tonight.residents.assign(is_measured=tonight.is_measured).groupby("facility_id")
    now = (
        pd.DataFrame(
            {
                "census": by_facility.size(),
                "repeated": by_facility.is_repeated.sum(),
                "faulty": by_facility.has_faulty_record.sum(),
                "covered": by_facility.is_measured.mean(),
                "vanished": tonight.vanished.groupby("facility_id").size(),
            }
        )
        .reindex(facilities)
        .astype(float)
        .fillna(0)
    )
    before = pd.DataFrame(
        [(len(old["residents"]), old["covered"], old["as_of"]) for old in baselines.values()],
        index=list(baselines),
        columns=["census", "covered", "as_of"],
    ).reindex(facilities)
    census_before, covered_before = before.census.astype(float), before.covered.astype(float)

    # Admissions and discharges move a census by chance, the more the longer since the baseline.
    days = (pd.Timestamp(tonight.as_of) - pd.to_datetime(before.as_of)).dt.days
    chance = 3 + 3 * np.sqrt(2 * census_before * (days / _TURNOVER_DAYS).clip(0, 1))
    residents_uncovered = (covered_before - now.covered) * now.census
    return now.assign(
        census_before=census_before,
        covered_before=covered_before,
        census_kept=(now.census / census_before).where(census_before - now.census > chance),
        coverage_kept=(now.covered / covered_before).where(residents_uncovered > chance),
        vanished_share=share(now.vanished, census_before, at_least=2),
        repeated_share=share(now.repeated, now.census),
        faulty_share=share(now.faulty, now.census),
    )
