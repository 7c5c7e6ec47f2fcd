"""Some subjects' observations, read through the catalogue and summarised in one pass."""

from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tgage_jobs.catalogue import MEASURES, Catalogue
from tgage_jobs.catalogue.values import Reading, read_value
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.observations import observations
from tgage_jobs.warehouse.subjects import WINDOW_DAYS

# From a batch of readings, which has whole subjects, to rows that each have a `subject_number`.
Summary = Callable[[pd.DataFrame], pd.DataFrame]

_SPELLING = ["code", "unit", "status", "written"]
_TYPES = {
    "measure": pd.CategoricalDtype(list(MEASURES)),
    "is_struck_out": bool,
    "is_amendment": bool,
    "value": float,
    "reason": "category",
}


def summarise(
    mirror: Mirror,
    subjects: pd.DataFrame,
    *summaries: Summary,
    window_days: int = WINDOW_DAYS,
    measures: Collection[str] = tuple(MEASURES),
) -> list[pd.DataFrame]:
    """A frame for each summary, which names each `subject` by its label in `subjects`."""
    parts: list[list[pd.DataFrame]] = [[] for _ in summaries]
    with closing(observations(mirror, subjects, window_days)) as batches:
        for batch in batches:
            readings = _read(mirror.catalogue, _of_measures(batch, mirror.catalogue, measures))
            for found, summary in zip(parts, summaries, strict=True):
                found.append(summary(readings))
    frames = [pd.concat(found, ignore_index=True) for found in parts]
    for frame in frames:
        frame["subject"] = subjects.index[frame.pop("subject_number")]
    return frames


def _of_measures(batch: pa.Table, catalogue: Catalogue, measures: Collection[str]) -> pa.Table:
    codes = batch["code"].unique().to_pylist()
    wanted = [
        code
        for code in codes
        if any(match.measure.name in measures for match in catalogue.matches(code))
    ]
    if len(wanted) == len(codes):
        return batch
    return batch.filter(pc.is_in(batch["code"], pa.array(wanted, pa.large_string())))


def _read(catalogue: Catalogue, batch: pa.Table) -> pd.DataFrame:
    """A row for each observation and measure: the fields of `Reading`, and what was charted."""
    # A few thousand spellings make up a million observations, so each is read only once.
    spelling, examples = _distinct(batch.select(_SPELLING))
    charted = {name: batch[name].take(examples).to_numpy() for name in _SPELLING}
    found = list(map(partial(read_value, catalogue), *charted.values()))
    distinct = pd.DataFrame(
        [reading for readings in found for reading in readings], columns=Reading._fields
    ).astype(_TYPES)

    sizes = np.fromiter(map(len, found), int)
    row = np.repeat(np.arange(len(batch)), sizes[spelling])
    first_row = np.cumsum(sizes[spelling]) - sizes[spelling]
    first_reading = np.cumsum(sizes) - sizes
    readings = distinct.take((first_reading[spelling] - first_row)[row] + np.arange(len(row)))
    readings.index = pd.RangeIndex(len(row))
    for name in ("subject_number", "moment", "days_ago"):
        readings[name] = batch[name].to_numpy()[row]
    for name in ("observation_id", "code", "unit", "written"):
        readings[name] = pd.arrays.ArrowExtensionArray(batch[name].take(row))
    return readings


def _distinct(table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row, the same where rows are equal; and a row for each number."""
    numbers = np.zeros(len(table), np.int64)
    for column in table.columns:
        encoded = column.combine_chunks().dictionary_encode()
        numbers, kinds = pd.factorize(
            numbers * len(encoded.dictionary) + encoded.indices.to_numpy()
        )
    examples = np.empty(len(kinds), np.int64)
    examples[numbers] = np.arange(len(table))
    return numbers, examples
