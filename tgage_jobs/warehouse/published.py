"""What earlier nights published, for tonight to compare with and to reuse."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import read_frame


@dataclass(frozen=True)
class Published:
    baselines: dict[str, dict[str, Any]]
    measures: pd.DataFrame
    scores: pd.DataFrame


def read(connection: Connection, facility_ids: list[str]) -> Published:
    wanted = {"facility_ids": facility_ids}
    baselines = connection.execute(
        "SELECT facility_id, baseline FROM tgage_store.facility"
        " WHERE facility_id = any(%(facility_ids)s::text[]) AND baseline IS NOT NULL",
        wanted,
    )
    return Published(
        dict(baselines.fetchall()),
        read_frame(connection, read_sql("store/published_measures"), wanted),
        read_frame(connection, read_sql("store/published_scores"), wanted),
    )
