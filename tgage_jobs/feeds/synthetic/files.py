"""Writes the operator's mirror as Parquet files, a chunk of residents at a time."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tgage_jobs.feeds.synthetic import census, history
from tgage_jobs.feeds.synthetic.observations import observation_table
from tgage_jobs.feeds.synthetic.parameters import Operator
from tgage_jobs.feeds.synthetic.population import draw_residents, draw_stays
from tgage_jobs.progress import track

VISITS_PER_CHUNK = 100_000


def write_mirror(operator: Operator, directory: Path) -> dict[str, int]:
    """Write `<relation>.parquet` for every relation, and return how many rows each has."""
    directory.mkdir(parents=True, exist_ok=True)
    writers: dict[str, pq.ParquetWriter] = {}
    rows: dict[str, int] = {}
    with ExitStack() as open_files:
        for relation, table in _tables(operator):
            if relation not in writers:
                writer = pq.ParquetWriter(directory / f"{relation}.parquet", table.schema)
                writers[relation] = open_files.enter_context(writer)
            writers[relation].write_table(table)
            rows[relation] = rows.get(relation, 0) + len(table)
    return rows


def _tables(operator: Operator) -> Iterator[tuple[str, pa.Table]]:
    yield "facility", census.facility_table(operator)
    all_stays = draw_stays(operator, draw_residents(operator))
    visits = all_stays["days"] / min(operator.vitals_every_days, 180) + 2
    chunk_of_stay = visits.cumsum() // VISITS_PER_CHUNK
    chunks = all_stays.groupby(chunk_of_stay.groupby(all_stays["resident"]).transform("first"))
    observed = 0
    for number, (_, stays) in enumerate(track(chunks, "Making up residents", chunks.ngroups)):
        rng = operator.generator("records", number)
        yield "resident", census.resident_table(operator, stays, rng)
        yield "encounter", census.encounter_table(operator, stays, rng)
        diagnoses = history.draw_diagnoses(operator, stays, rng)
        yield "diagnosis", history.diagnosis_table(diagnoses)
        yield "medication", history.medication_table(diagnoses, rng)
        yield "transfer", history.transfer_table(operator, stays, rng)
        observations = observation_table(operator, stays, rng, first_number=observed)
        observed += len(observations)
        yield "observation", observations
