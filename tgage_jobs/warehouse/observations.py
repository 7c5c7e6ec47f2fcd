"""Some subjects' observations as they were charted, a batch at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.subjects import subject_parameters

# Memory then does not depend on how often a site charts. No subject is split between batches.
_OBSERVATIONS_A_BATCH = 300_000
# The columns of sql/extract/observed_by_subject.sql, after the subject and the count.
_TEXTS = ("observation_id", "code", "unit", "status", "written")
_NUMBERS = {"moment": np.int64, "days_ago": np.int32}


def observations(
    mirror: Mirror, subjects: pd.DataFrame, window_days: int
) -> Generator[pa.Table, None, None]:
    """At least one batch. A text that the mirror lacks is empty."""
    parameters = subject_parameters(subjects, window_days)
    with closing(mirror.stream("observed_by_subject", **parameters)) as rows:
        yield from map(_unpacked, _batches(rows))


def _batches(rows: Iterator[tuple[Any, ...]]) -> Iterator[list[tuple[Any, ...]]]:
    batch: list[tuple[Any, ...]] = []
    size = 0
    for row in rows:
        if size >= _OBSERVATIONS_A_BATCH:
            yield batch
            batch, size = [], 0
        batch.append(row)
        size += row[1]
    yield batch


def _unpacked(batch: list[tuple[Any, ...]]) -> pa.Table:
    names = ("subject_number", "count", *_TEXTS, *_NUMBERS)
    packed = {name: list(map(itemgetter(at), batch)) for at, name in enumerate(names)}
    columns = {
        "subject_number": np.repeat(np.array(packed["subject_number"], int), packed["count"])
    }
    for name in _TEXTS:
        columns[name] = _texts(packed[name])
    for name, kind in _NUMBERS.items():
        as_sent = np.dtype(kind).newbyteorder(">")
        columns[name] = np.frombuffer(b"".join(packed[name]), as_sent).astype(kind)
    return pa.table(columns)


def _texts(parts: list[bytes]) -> pa.Array:
    """Arrow's `split_pattern` would do, in three times as long."""
    joined = b"\0".join([b"", *parts, b""])
    zeros = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
    offsets = zeros - np.arange(len(zeros))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(joined.translate(None, b"\0"))]
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, buffers)
