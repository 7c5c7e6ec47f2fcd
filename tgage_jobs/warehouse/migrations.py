"""Creates and upgrades the results schema."""

from tgage_jobs.errors import TGAgeError
from tgage_jobs.resources import SQL_DIR, read_sql
from tgage_jobs.warehouse import access, guards
from tgage_jobs.warehouse.connections import Connection, connect, reported_as

# Read from the file names, because importing Alembic would double the time `status` takes.
_REVISIONS = sorted(path.name[:4] for path in (SQL_DIR / "migrations/versions").glob("0*.py"))


def fault(connection: Connection) -> TGAgeError | None:
    """Why the schema cannot be used as it is. Raises where an upgrade would not help."""
    [(exists,)] = connection.execute("SELECT to_regclass('tgage.schema_version')").fetchall()
    if not exists:
        return TGAgeError("The results database has no TGAge schema yet. Run: tgage migrate")
    [(revision,)] = connection.execute("SELECT version FROM tgage.schema_version").fetchall()
    if revision not in _REVISIONS:
        raise TGAgeError(f"The results schema ({revision}) is from a newer TGAge. Upgrade TGAge.")
    if revision != _REVISIONS[-1]:
        return TGAgeError("The results schema is from an older TGAge. Run: tgage migrate")
    return None


def upgrade(url: str, server: str) -> None:
    """One transaction: the tables, then the views over them."""
    import sqlalchemy
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(SQL_DIR / "migrations").replace("%", "%%"))
    with reported_as("migrate the results schema"), connect(url, server) as raw:
        engine = sqlalchemy.create_engine("postgresql+psycopg://", creator=lambda: raw)
        try:
            with engine.begin() as connection:
                raw.execute("SELECT pg_advisory_xact_lock(hashtext('tgage migrate'))")
                fault(raw)
                raw.execute("CREATE SCHEMA IF NOT EXISTS tgage_store")
                config.attributes["connection"] = connection
                command.upgrade(config, "head")
                _replace_views(raw)
        except sqlalchemy.exc.DBAPIError as error:
            raise error.orig or error from None


def _replace_views(connection: Connection) -> None:
    # Replaced and never dropped, so that a site's own views over them, and its grants, survive.
    for view in guards.VIEWS:
        connection.execute(read_sql(f"views/{view}"))
    guards.guard_views(connection)
    access.open_views_to_readers(connection)
    connection.execute("SELECT set_config('tgage.views', %s, true)", [",".join(guards.VIEWS)])
    connection.execute(read_sql("column_comments"))
