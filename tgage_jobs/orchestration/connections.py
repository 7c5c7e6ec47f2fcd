"""The databases, from the environment or else from Airflow's own store."""

from urllib.parse import quote, urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException
from psycopg.pq import Conninfo

from tgage_jobs.errors import TransientError
from tgage_jobs.jobs.sources import require_mirror_of
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse import runs
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

_CONNECTION_IDS = {"database_url": "tgage_results", "mirror_url": "tgage_mirror"}


def open_warehouse() -> Warehouse:
    from_environment = load_settings()
    stored = {
        setting: _stored_url(connection_id)
        for setting, connection_id in _CONNECTION_IDS.items()
        if getattr(from_environment, setting) is None
    }
    settings = load_settings(**stored)
    # Never the private cluster: each worker would make its own. Airflow also reports a store
    # that it cannot reach as a missing connection, so this is worth a retry.
    if settings.database_url is None:
        raise TransientError(
            "No results database is set. Add the Airflow connection tgage_results, "
            "or set TGAGE_DATABASE_URL on the workers."
        )
    return Warehouse(settings)


def open_run(run_id: int) -> tuple[Warehouse, Run]:
    warehouse, run = open_results_of(run_id)
    require_mirror_of(run, warehouse)
    return warehouse, run


def open_results_of(run_id: int) -> tuple[Warehouse, Run]:
    """For a step that leaves the mirror alone, and must work even where that cannot be found."""
    warehouse = open_warehouse()
    with warehouse.results("read the run") as connection:
        return warehouse, runs.get(connection, run_id)


def _stored_url(connection_id: str) -> str | None:
    try:
        stored = Connection.get(connection_id)
    except AirflowNotFoundException:
        return None
    fields = {
        "host": stored.host,
        "port": stored.port,
        "user": stored.login,
        "password": stored.password,
        "dbname": stored.schema,
    }
    # The extras mix libpq's options, such as sslmode, with Airflow's own.
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    given = {name: value for name, value in fields.items() if value} | stored.extra_dejson
    options = {name: value for name, value in given.items() if name in known}
    return f"postgresql://?{urlencode(options, quote_via=quote)}"
