"""Half a year of nights on the synthetic operator, whose declines are known."""

from datetime import date

import pandas as pd

from tests.stories import Site
from tgage_jobs.feeds.synthetic import Operator, Truth, write_mirror
from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score

NIGHTS = pd.date_range(end="2023-12-31", periods=10, freq="21D")
LISTED = """
    SELECT resident_id, score.as_of, first_listed_on IS NOT NULL AS listed,
        worse_since IS NOT NULL AS worse
    FROM tgage.current_scores AS score LEFT JOIN tgage.watchlist USING (resident_id)
"""


def test_planted_declines_are_listed_and_the_stable_are_left_alone(database_url, tmp_path):
    operator = Operator(as_of=date(2023, 12, 31), residents=12_000, seed=7)
    site = Site(database_url)
    with site.connection:
        site.warehouse.migrate()
        write_mirror(operator, tmp_path)
        load_mirror(site.warehouse, tmp_path)
        refit(site.warehouse, NIGHTS[0].date(), "tgage_plus", "hazard_net")
        nights = []
        for night in NIGHTS:
            score(site.warehouse, night.date())
            nights.append(site.rows(LISTED))
    rows = pd.concat(nights, ignore_index=True)
    onset = rows.resident_id.map(Truth(operator).residents().decline_onset)
    rows["days"] = (pd.to_datetime(rows.as_of) - onset).dt.days

    stable = rows[~(rows.days >= 0)]
    seen = rows[rows.days.between(0, 150)].groupby("resident_id")
    throughout = (seen.days.min() <= 60) & (seen.days.max() >= 110)
    found = seen[["listed", "worse"]].any()[throughout].mean()
    print(f"Of {len(stable):,} stable resident-nights, {stable.worse.mean():.2%} were worse.")
    print(f"Of {throughout.sum()} declines: {found.round(2).to_dict()}")
    assert stable.worse.mean() < 0.02
    assert found["listed"] > 0.7
