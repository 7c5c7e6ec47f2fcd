"""Lets a Postgres role read some facilities, or all, and takes that back.

Both return what the role can then read: a list of facilities, or `None` for all of them.
"""

from collections.abc import Sequence
from typing import Any

from psycopg.sql import Identifier

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse import access, facilities
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.servers import Warehouse


def grant(warehouse: Warehouse, role: str, only: Sequence[str] | None) -> list[str] | None:
    with warehouse.results("grant access") as connection:
        access.take_turn(connection)
        _require_role(connection, role)
        if only is not None:
            _require_facilities(connection, only)
            _require_limits_to_hold(connection, role, warehouse.settings.mirror_schema)
        access.grant(connection, role, [None] if only is None else only)
        return access.reach(connection, role)


def revoke(warehouse: Warehouse, role: str, only: Sequence[str] | None) -> list[str] | None:
    with warehouse.results("revoke access") as connection:
        access.take_turn(connection)
        _require_role(connection, role)
        granted = access.own_grants(connection, role)
        if only is not None and None in granted:
            raise TGAgeError(
                f"Role {role} is granted all facilities, so one cannot be taken away. "
                "Revoke with no --facility, then grant those that it should keep."
            )
        if missing := [facility_id for facility_id in only or () if facility_id not in granted]:
            raise TGAgeError(
                f"Role {role} has no grant of {', '.join(missing)}, so nothing was revoked. "
                "See `tgage grants`."
            )
        access.revoke(connection, role, list(granted) if only is None else only)
        return access.reach(connection, role)


def list_grants(warehouse: Warehouse) -> list[tuple[Any, ...]]:
    with warehouse.results("list the grants") as connection:
        return connection.execute(
            "SELECT role_name, coalesce(granted_facility, '(all)'),"
            " (granted_at AT TIME ZONE %s)::date, granted_by"
            " FROM tgage.grants ORDER BY role_name, granted_facility NULLS FIRST",
            [warehouse.settings.timezone.key],
        ).fetchall()


def _require_role(connection: Connection, role: str) -> None:
    roles = access.role_names(connection)
    if role in roles:
        return
    if alike := [name for name in roles if name.lower() == role.lower()]:
        raise TGAgeError(f"There is no role {role}. Did you mean {alike[0]}?")
    raise TGAgeError(
        f"There is no role {role}. A Postgres administrator makes one with: "
        f"CREATE ROLE {Identifier(role).as_string()} LOGIN"
    )


def _require_facilities(connection: Connection, facility_ids: Sequence[str]) -> None:
    if unknown := sorted(set(facility_ids) - set(facilities.known_ids(connection))):
        raise TGAgeError(
            f"There is no facility {', '.join(unknown)}. "
            "tgage.facilities lists those that a night has met."
        )


def _require_limits_to_hold(connection: Connection, role: str, mirror_schema: str) -> None:
    if schemas := access.open_schemas(connection, role, mirror_schema):
        raise TGAgeError(
            f"Role {role} can read the tables in {' and '.join(schemas)}, so it cannot be kept to "
            "some facilities. Use a role with no other privileges."
        )
