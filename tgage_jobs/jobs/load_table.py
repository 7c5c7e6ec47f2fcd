"""Loads a spreadsheet into the mirror, all or nothing."""

from pathlib import Path

from tgage_jobs.feeds.identities import Ids
from tgage_jobs.feeds.load_report import LoadReport
from tgage_jobs.feeds.table.mirror_rows import mirror_frames, read_records
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.feeds.table.relations import store_frames
from tgage_jobs.feeds.table.stored import read_stored
from tgage_jobs.feeds.table.visits import Visits
from tgage_jobs.jobs.load import real_mirror
from tgage_jobs.warehouse.servers import Warehouse


def load_table(
    warehouse: Warehouse,
    path: Path,
    options: TableOptions,
    facility: str | None = None,
    ids: Ids | None = None,
) -> LoadReport:
    settings, ids = warehouse.settings, ids or Ids()
    visits = Visits(path, settings, options)
    records = read_records(visits, facility, ids.prefix)
    residents = records.people.resident_id.unique().tolist()
    with real_mirror(warehouse) as connection:
        stored = read_stored(connection, settings.mirror_schema, residents, settings.timezone.key)
        frames = mirror_frames(visits, records.people, stored, ids.prefix)
        taken = store_frames(
            connection, settings.mirror_schema, visits, frames, check_ids=not ids.same_source
        )
    return LoadReport(taken, tuple(records.notes))
