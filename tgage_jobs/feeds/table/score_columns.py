"""The columns that scoring adds to a table, and where they go."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from tgage_jobs.catalogue.spelling import code_key
from tgage_jobs.feeds.table.grid import Added, Grid

SCHEMA = pa.schema(
    {
        "biological_age": "double",
        "age_acceleration": "double",
        "reason": "string",
        "chronological_age": "double",
        "basis": "string",
        "n_measured": "int64",
        "beyond_training": "bool",
        "risk_1y": "double",
        "risk_2y": "double",
        "risk_3y": "double",
        "not_used": "string",
        "model": "string",
    }
)
_PREFIX = "tgage_"


def earlier_scores(headers: Sequence[str]) -> range:
    """Where an earlier scoring put its columns, if it did."""
    names = [header.removeprefix(_PREFIX) for header in headers]
    runs = (range(at, at + len(SCHEMA)) for at in range(len(names)))
    return next((run for run in runs if names[run.start : run.stop] == SCHEMA.names), range(0))


def placed(grid: Grid, scores: pd.DataFrame) -> Added:
    """New scores take the place of old ones. A column of the user's own is never written over."""
    every_row = scores.reindex(index=range(len(grid.body)), columns=SCHEMA.names).astype(object)
    columns = pa.Table.from_pandas(every_row, SCHEMA, preserve_index=False)
    ours = earlier_scores(grid.headers)
    theirs = {code_key(header) for at, header in enumerate(grid.headers) if at not in ours}
    names = []
    for name in SCHEMA.names:
        while code_key(name) in theirs:
            name = _PREFIX + name
        names.append(name)
    return Added(ours.start if ours else grid.width, columns.rename_columns(names))
