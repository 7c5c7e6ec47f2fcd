"""What the reader of any study must know of its cohort."""

from collections.abc import Iterator

import pandas as pd

from tgage_jobs.clocks.censoring import lost_share
from tgage_jobs.clocks.risk_fitting import MAX_LOST_SHARE
from tgage_jobs.jobs.sources import origin_of_records
from tgage_jobs.warehouse.servers import Warehouse


def cohort_cautions(warehouse: Warehouse, rows: pd.DataFrame) -> Iterator[str]:
    with warehouse.results("read the mirror's origin") as connection:
        origin = origin_of_records(warehouse, connection)
    if origin == "synthetic":
        yield "These residents are synthetic. The figures say nothing of real people."
    if (lost := lost_share(rows)) > MAX_LOST_SHARE:
        yield (
            f"{lost:.0%} of rows end with a resident who left and whose death would not be "
            "known. Many leave because they are failing, so every death rate here is too low."
        )
