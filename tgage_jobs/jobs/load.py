"""Loads files into the mirror, all or nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tgage_jobs.catalogue import Catalogue
from tgage_jobs.feeds import mirror_files
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.date_spelling import DateOrder
from tgage_jobs.feeds.exports import loading
from tgage_jobs.feeds.identities import Ids
from tgage_jobs.feeds.load_report import LoadReport
from tgage_jobs.feeds.mirror_store import drop_synthetic_mirror, mirror_origin
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.demo_results import forget_demo_results
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)


def load_mirror(
    warehouse: Warehouse,
    directory: Path,
    date_order: DateOrder | None = None,
    ids: Ids | None = None,
    birth_century: int | None = None,
) -> LoadReport:
    settings = warehouse.settings
    with real_mirror(warehouse) as connection:
        return mirror_files.load_mirror(
            connection,
            settings.mirror_schema,
            directory,
            DateRules(settings.timezone, date_order, birth_century),
            ids=ids or Ids(),
        )


def load_export(
    warehouse: Warehouse,
    export: loading.Export,
    date_order: DateOrder | None = None,
    birth_century: int | None = None,
) -> LoadReport:
    settings = warehouse.settings
    rules = DateRules(settings.timezone, date_order, birth_century)
    catalogue = Catalogue(settings.site_catalogue)
    with real_mirror(warehouse) as connection:
        return loading.load_export(connection, settings.mirror_schema, export, rules, catalogue)


@contextmanager
def real_mirror(warehouse: Warehouse) -> Iterator[Connection]:
    """A transaction on the mirror, in which real records take the place of the demo's."""
    schema = warehouse.settings.mirror_schema
    with warehouse.mirror("load the mirror") as connection:
        if was_demo := mirror_origin(connection, schema) == "synthetic":
            drop_synthetic_mirror(connection, schema)
        yield connection
    if warehouse.settings.mirror_sql:
        log.warning("The SELECTs in TGAGE_MIRROR_SQL are read in place of the loaded tables.")
    if was_demo:
        log.info("These records replace the demo's synthetic ones.")
        with warehouse.results("clear the demo") as connection:
            forget_demo_results(connection)
