"""Writes the operator's page, and each facility's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.progress import track
from tgage_jobs.reports import reading
from tgage_jobs.reports.folder import INDEX, open_folder, page_name
from tgage_jobs.reports.pages import Pages
from tgage_jobs.reports.snapshot import is_synthetic, snapshot
from tgage_jobs.warehouse.servers import Warehouse


@dataclass(frozen=True)
class Report:
    paths: list[Path]  # Where to start reading.
    synthetic: bool
    removed: int
    others: int  # Facilities that were not asked for, whose earlier pages are still there.


def report(
    warehouse: Warehouse, out: Path, only: Sequence[str] = (), show_risk: bool = False
) -> Report:
    """With `only`, the operator's page is written just where the folder has one already."""
    with snapshot(warehouse, "write the report", only) as connection, open_folder(out) as folder:
        in_view = reading.facility_ids(connection)
        chosen = dict.fromkeys(only or in_view)
        names = list(map(page_name, chosen))
        with_index = not only or INDEX in folder.pages
        folder.refuse_to_overwrite([*names, INDEX] if with_index else names)
        removed = folder.keep_only({INDEX, *map(page_name, in_view)})

        facilities = reading.facilities(connection, in_view if with_index else only)
        wanted = [each for each in facilities if each.facility_id in chosen]
        synthetic = is_synthetic(connection)
        pages = Pages(warehouse.settings.run_date(None), synthetic, show_risk)
        homes = reading.with_residents(connection, wanted)
        for facility, residents in track(homes, "Writing pages", len(wanted)):
            folder.write(page_name(facility.facility_id), pages.facility(facility, residents))
        if with_index:
            folder.write(INDEX, pages.operator(facilities, reading.drift(connection), folder.pages))
        others = len(folder.pages - {INDEX, *names})
    return Report([out / name for name in (names if only else [INDEX])], synthetic, removed, others)
