"""Puts every view behind a guard, so that a file in `sql/views/` need say nothing of access.

A view as written moves to `tgage_all`, and a guard over it takes its name in `tgage`. With a
`facility_id` column, a reader gets the rows of their facilities. The guard asks for one facility
at a time, so that must be cheap: group and partition by `facility_id`, on tables indexed by it.
With no such column, the view is for those who see every facility, but for `_OPEN_COLUMNS`.
"""

from psycopg.sql import Identifier

from tgage_jobs.resources import SQL_DIR, read_sql
from tgage_jobs.warehouse.connections import Connection

VIEWS = sorted(path.stem for path in (SQL_DIR / "views").glob("*.sql"))

# What any reader may know. Messages, counts and records speak of other facilities.
_OPEN_COLUMNS = {
    "models": "model_id clock backbone as_of status synthetic created_at run_id starter",
    "runs": "run_id kind as_of status backfill synthetic started_at finished_at models",
}
_MASKED = "CASE WHEN (SELECT tgage_store.sees_all(current_user)) THEN {0} END AS {0}"
# Every command reads it first, whoever runs it.
_UNGUARDED = "schema_version"


def guard_views(connection: Connection) -> None:
    """Call it in the transaction that ran the views' files, which leave them unguarded."""
    names = [name for name in VIEWS if name != _UNGUARDED]
    _copy_to_tgage_all(connection, names)
    for name in names:
        connection.execute(_guard(connection, name))


def _copy_to_tgage_all(connection: Connection, names: list[str]) -> None:
    # Read with one schema on the path and written with the other, so that a view over a view
    # reads the unguarded one, and no row passes two guards.
    [(usual_path,)] = connection.execute("SHOW search_path").fetchall()
    connection.execute("SET LOCAL search_path = tgage")
    definitions = connection.execute(
        "SELECT name, pg_get_viewdef(name::regclass) FROM unnest(%s::text[]) AS name", [names]
    ).fetchall()
    connection.execute("SET LOCAL search_path = tgage_all")
    for name, definition in definitions:
        connection.execute(f"CREATE OR REPLACE VIEW tgage_all.{name} AS {definition}")
    connection.execute("SELECT set_config('search_path', %s, true)", [usual_path])


def _guard(connection: Connection, name: str) -> str:
    parts = {"view": f"tgage.{name}", "unguarded": f"tgage_all.{name}"}
    empty = connection.execute(f"SELECT * FROM tgage_all.{name} LIMIT 0")
    columns = {c.name: Identifier(c.name).as_string() for c in empty.description or []}
    if "facility_id" in columns:
        # Taken from outside the fence, so that a filter on it spares the other facilities' work.
        columns["facility_id"] = "visible.facility_id"
        return read_sql("access/guard_by_facility") % (parts | _listed(columns))
    if open_columns := _OPEN_COLUMNS.get(name):
        for column in columns.keys() - open_columns.split():
            columns[column] = _MASKED.format(columns[column])
    parts["has_open_columns"] = str(name in _OPEN_COLUMNS)
    return read_sql("access/guard_by_column") % (parts | _listed(columns))


def _listed(columns: dict[str, str]) -> dict[str, str]:
    return {"columns": ", ".join(columns.values())}
