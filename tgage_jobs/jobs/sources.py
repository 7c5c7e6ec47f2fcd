"""Which mirror a job reads, and whether it is the one that is meant.

With no mirror named, TGAge reads the results database's own schema. Airflow reports a secrets store
that is down as a missing connection, so only earlier runs can tell that from a mirror gone missing.
"""

from tgage_jobs.errors import TGAgeError, TransientError
from tgage_jobs.feeds.mirror_store import Origin, mirror_origin
from tgage_jobs.warehouse import runs
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

_MISSING = (
    "No mirror is named, and {} one outside the results database.\n"
    "Set TGAGE_MIRROR_URL, or check the Airflow connection tgage_mirror and the store that holds "
    "it. If the mirror has moved into the results database, start one run with TGAGE_MIRROR_URL "
    "set to what `tgage db url` prints."
)


def origin_of_records(warehouse: Warehouse, results: Connection) -> Origin | None:
    """A mirror on another server, or behind a site's own SELECTs, is never the demo's."""
    if warehouse.mirror_is_remote or warehouse.settings.mirror_sql:
        return "foreign"
    return mirror_origin(results, warehouse.settings.mirror_schema)


def require_usual_mirror(warehouse: Warehouse, results: Connection) -> None:
    if warehouse.settings.mirror_url is None and runs.last_read_remote_mirror(results):
        raise TransientError(_MISSING.format("the last run read"))


def require_mirror_of(run: Run, warehouse: Warehouse) -> None:
    """For a step that runs in another process than the one that started its run."""
    if run.remote_mirror and not warehouse.mirror_is_remote:
        raise TransientError(_MISSING.format("this run began with"))
    if run.remote_mirror is False and warehouse.mirror_is_remote:
        raise TGAgeError(
            "This run began with no mirror named, and now there is one. Start a new run."
        )
