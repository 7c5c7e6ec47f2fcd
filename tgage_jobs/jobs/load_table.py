"""Loads a spreadsheet into the mirror, all or nothing."""

from pathlib import Path

from tgage_jobs.feeds.load_report import LoadReport
from tgage_jobs.feeds.table.mirror_rows import mirror_frames, read_records
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.feeds.table.relations import store_frames
from tgage_jobs.feeds.table.stored import read_stored
from tgage_jobs.feeds.table.visits import Visits
from tgage_jobs.jobs.load import _real_mirror
from tgage_jobs.warehouse.servers import Warehouse


def load_table(
    warehouse: Warehouse, path: Path, options: TableOptions, facility: str | None = None
) -> LoadReport:
    settings = warehouse.settings
    visits = Visits(path, settings, options)
    records = read_records(visits, facility)
    ids = records.people.resident_id.unique().tolist()
    with _real_mirror(warehouse) as connection:
        stored = read_stored(connection, settings.mirror_schema, ids, settings.timezone.key)
        frames = mirror_frames(visits, records.people, stored)
        taken = store_frames(connection, settings.mirror_schema, visits, frames)
    return LoadReport(taken, tuple(records.notes))
