"""Which role may read which facilities. A facility of `None` stands for all of them."""

import getpass
from collections.abc import Sequence

from psycopg.sql import SQL, Identifier

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.guards import VIEWS

_VIEWS = SQL(", ").join(Identifier("tgage", name) for name in VIEWS)


def take_turn(connection: Connection) -> None:
    """Wait for other grants, and forget those of dropped roles before their names are reused."""
    connection.execute("LOCK TABLE tgage_store.access_grant IN EXCLUSIVE MODE")
    connection.execute(
        "DELETE FROM tgage_store.access_grant"
        " WHERE role_name NOT IN (SELECT role_name FROM tgage_store.reader)"
    )


def role_names(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT rolname FROM pg_roles")]


def open_schemas(connection: Connection, role: str, mirror_schema: str) -> list[str]:
    parameters = {"role_name": role, "mirror_schema": mirror_schema}
    return [name for (name,) in connection.execute(read_sql("access/open_schemas"), parameters)]


def own_grants(connection: Connection, role: str) -> set[str | None]:
    query = "SELECT facility_id FROM tgage_store.access_grant WHERE role_name = %s"
    return {facility_id for (facility_id,) in connection.execute(query, [role])}


def reach(connection: Connection, role: str) -> list[str] | None:
    """What the role sees, by its own grants and those of the roles that it is a member of."""
    [(facility_ids,)] = connection.execute(
        "SELECT CASE WHEN NOT tgage_store.sees_all(%(role)s)"
        " THEN tgage_store.visible_facilities(%(role)s) END",
        {"role": role},
    ).fetchall()
    return facility_ids and sorted(facility_ids)


def grant(connection: Connection, role: str, facility_ids: Sequence[str | None]) -> None:
    connection.execute(
        read_sql("access/grant"),
        {"role_name": role, "facility_ids": list(facility_ids), "login": getpass.getuser()},
    )
    [(database, can_connect)] = connection.execute(
        "SELECT current_database(), has_database_privilege(%s, current_database(), 'CONNECT')",
        [role],
    ).fetchall()
    if not can_connect:
        statement = SQL("GRANT CONNECT ON DATABASE {} TO {}")
        connection.execute(statement.format(Identifier(database), Identifier(role)))
    connection.execute(SQL("GRANT USAGE ON SCHEMA tgage TO {}").format(Identifier(role)))
    _open_views(connection, role)


def revoke(connection: Connection, role: str, facility_ids: Sequence[str | None]) -> None:
    connection.execute(
        "DELETE FROM tgage_store.access_grant"
        " WHERE role_name = %s AND array_position(%s::text[], facility_id) IS NOT NULL",
        [role, list(facility_ids)],
    )
    # The schema's owner would lose the use of its own views.
    [(is_owner,)] = connection.execute(
        "SELECT pg_get_userbyid(nspowner) = %s FROM pg_namespace WHERE nspname = 'tgage'", [role]
    ).fetchall()
    if not (is_owner or own_grants(connection, role)):
        connection.execute(SQL("REVOKE SELECT ON {} FROM {}").format(_VIEWS, Identifier(role)))
        connection.execute(SQL("REVOKE USAGE ON SCHEMA tgage FROM {}").format(Identifier(role)))


def open_views_to_readers(connection: Connection) -> None:
    """For the views that an upgrade adds."""
    for (role,) in connection.execute("SELECT DISTINCT role_name FROM tgage.grants").fetchall():
        _open_views(connection, role)


def _open_views(connection: Connection, role: str) -> None:
    connection.execute(SQL("GRANT SELECT ON {} TO {}").format(_VIEWS, Identifier(role)))
