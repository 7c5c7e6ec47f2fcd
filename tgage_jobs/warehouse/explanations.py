"""Writes drivers and the watchlist, in the transaction that has just published the scores."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.explaining.drivers import NAMED_ROWS
from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import copy_frame, read_frame
from tgage_jobs.warehouse.runs import Run

# From a clock's name and some residents' ids to the result of `explaining.drivers.drivers`.
Drivers = Callable[[str, pd.Series], pd.DataFrame]

_ARRAYS = {
    "measure": ("measures", pa.string()),
    "value": ("readings", pa.float32()),
    "observed_on": ("observed_on", pa.date32()),
    "years": ("years", pa.float32()),
}


def register_labels(connection: Connection) -> None:
    labels = {name: (each.label, each.unit) for name, each in INPUTS.items()}
    labels |= {name: (label, "") for name, label in NAMED_ROWS.items()}
    words, units = zip(*labels.values(), strict=True)
    connection.execute(
        read_sql("store/register_labels"),
        {"measures": list(labels), "labels": list(words), "units": list(units)},
    )


def publish(connection: Connection, run: Run, drivers: Drivers, listed: pd.DataFrame) -> None:
    """Only now, under the locks, is it known which scores were written and so lack drivers."""
    written = read_frame(
        connection, "SELECT clock, resident_id FROM new_score WHERE reason IS NULL", {}
    )
    for clock, resident_ids in written.groupby("clock").resident_id:
        packed = _packed(drivers(clock, resident_ids))
        packed = packed.assign(resident_id=resident_ids.to_numpy(), clock=clock)
        copy_frame(connection, "drivers", packed, schema="tgage_store")
    copy_frame(connection, "new_watch", listed)
    connection.execute("ANALYZE new_watch")
    connection.execute(read_sql("publish/write_watch"), vars(run))


def _packed(drivers: pd.DataFrame) -> pd.DataFrame:
    """A row of arrays for each subject, as Postgres spells them."""
    offsets = pa.array(np.append(0, np.bincount(drivers.subject).cumsum()), pa.int32())
    arrays = {}
    for column, (name, kind) in _ARRAYS.items():
        texts = pa.array(drivers[column]).cast(kind).cast(pa.string()).fill_null("NULL")
        joined = pc.binary_join(pa.ListArray.from_arrays(offsets, texts), ",")
        arrays[name] = pc.binary_join_element_wise("{", joined, "}", "").to_pandas()
    return pd.DataFrame(arrays)
