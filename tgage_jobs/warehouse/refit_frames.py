"""Frames that one step of a refit leaves for the next. They are deleted when the run ends."""

import pandas as pd

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import packed, unpacked


def save(connection: Connection, run_id: int, name: str, frame: pd.DataFrame) -> None:
    connection.execute(
        "INSERT INTO tgage_store.refit_frame VALUES (%s, %s, %b)"
        " ON CONFLICT (run_id, name) DO UPDATE SET parquet = excluded.parquet",
        [run_id, name, packed(frame)],
    )


def read(connection: Connection, run_id: int, name: str) -> pd.DataFrame:
    found = connection.execute(
        "SELECT parquet FROM tgage_store.refit_frame WHERE run_id = %s AND name = %s",
        [run_id, name],
        binary=True,
    ).fetchone()
    if found is None:
        raise TGAgeError(f"Refit {run_id} has ended and its cohort is gone. Start a new refit.")
    return unpacked(found)
