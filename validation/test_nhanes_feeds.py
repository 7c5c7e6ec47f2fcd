"""NHANES's diagnoses, drugs and transfers come in clumps, on a few dozen days a year."""

import pandas as pd

from tgage_jobs.quality.freshness_profile import entry_profile
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.rhythms import feed_rhythms


def test_no_feed_seems_to_stop_until_the_survey_does(copy_site, nhanes_url):
    warehouse = copy_site(nhanes_url).warehouse

    def stalled(mirror):
        feeds = entry_profile(feed_rhythms(mirror, census.in_residence(mirror)))
        return (feeds.silent_days > feeds.allowed_days).any()

    days = pd.date_range("2000-01-01", "2018-10-01", freq="97D").date
    assert [day for day in days if read_mirror(warehouse, day, "read", stalled)] == []
    assert read_mirror(warehouse, pd.Timestamp("2019-10-01").date(), "read", stalled)
