"""Hands frames to the mirror's loader, as though each were a file of the mirror's own shape."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from tgage_jobs.feeds.batches import Batch, prepare_batch
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.load_report import Taken
from tgage_jobs.feeds.mirror_store import store_batches
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.table.visits import Visits
from tgage_jobs.feeds.workspace import Workspace, open_workspace
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse.connections import Connection


def store_frames(
    connection: Connection,
    schema: str,
    visits: Visits,
    frames: dict[str, pd.DataFrame],
    check_ids: bool = False,
) -> dict[str, Taken]:
    """Each frame is indexed by the position of the table's row that it came from."""
    with open_workspace() as workspace:
        return store_batches(
            connection,
            schema,
            frames,
            _batches(workspace, visits, frames),
            source=str(visits.grid.path.resolve()),
            timezone=visits.zone.key,
            synthetic=False,
            check_ids=check_ids,
        )


def _batches(
    workspace: Workspace, visits: Visits, frames: dict[str, pd.DataFrame]
) -> Iterator[Batch]:
    for name, frame in frames.items():
        columns = {column: _texts(frame[column]) for column in frame}
        numbers = visits.grid.row_number(frame.index.to_numpy(int))
        workspace.database.from_arrow(pa.table({"file_row": numbers, **columns})).create(name)
        sheet = Sheet(visits.grid.path.name, name, tuple(columns))
        yield prepare_batch(workspace, sheet, RELATIONS[name], DateRules(visits.zone))


def _texts(column: pd.Series) -> pa.Array:
    array = pa.array(column, from_pandas=True)
    return (array.cast("date32") if pa.types.is_timestamp(array.type) else array).cast("string")
