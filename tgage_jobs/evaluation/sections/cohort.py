"""Who was studied."""

from collections.abc import Mapping, Sequence

import pandas as pd

from tgage_jobs.evaluation.report import Section, Table
from tgage_jobs.evaluation.split import Fold
from tgage_jobs.evaluation.tables.cohort import left_out, overview, subsets


def cohort_section(
    encounters: pd.DataFrame,
    rows: pd.DataFrame,
    obstacles: Mapping[str, int],
    folds: Sequence[Fold],
    compared: pd.DataFrame,
) -> Section:
    tenths = dict.fromkeys(["percent", "mean", "sd", "percent_women", "mean_age", "sd_age"], ".1f")
    whole = dict.fromkeys(["deaths", "deaths_within_3y"], ",.0f")
    return Section(
        "The cohort",
        [
            Table(
                "cohort",
                "Table I. All residents",
                overview(encounters),
                "Every stay with a usable birth date, sex and follow-up, from the minimum age.",
                formats=tenths,
            ),
            Table(
                "subsets",
                "Table II. The study's sets",
                subsets(encounters, rows, folds, compared),
                "A row is a resident on an index date: early in a stay, and then each year of it. "
                "The reference set has a row for each stay, measured or not.",
                formats=tenths | whole,
            ),
            Table(
                "left_out",
                "Who was left out, and why",
                left_out(encounters, rows, obstacles, folds),
            ),
        ],
    )
