"""The features of everyone in residence, as the night would read them."""

from datetime import date

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.progress import track
from tgage_jobs.quality.whole_mirror import check_mirror
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.features import with_measures
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.servers import Warehouse

_RESIDENTS_A_BATCH = 10_000


def features(warehouse: Warehouse, as_of: date | None = None) -> pd.DataFrame:
    def read(mirror: Mirror) -> pd.DataFrame:
        check_mirror(mirror)
        residents = census.in_residence(mirror)
        starts = track(range(0, len(residents) or 1, _RESIDENTS_A_BATCH), "Reading")
        return pd.concat(
            with_measures(mirror, residents[at : at + _RESIDENTS_A_BATCH]) for at in starts
        )

    table = read_mirror(warehouse, warehouse.settings.run_date(as_of), "extract the features", read)
    return table[["resident_id", "encounter_id", *MEASURES]]
