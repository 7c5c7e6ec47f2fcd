"""The facilities that the results know of."""

import getpass

from tgage_jobs.errors import TGAgeError
from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection


def register(connection: Connection, columns: dict[str, list[str | None]]) -> None:
    """`columns` has `facility_id`, `name`, `state` and `region`."""
    connection.execute(read_sql("store/register_facilities"), columns)


def known_ids(connection: Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT facility_id FROM tgage_store.facility")]


def held_reasons(connection: Connection) -> dict[str, str]:
    """It locks them, in id order as a night does, so that the reasons stay true."""
    held = connection.execute(
        "SELECT facility_id, held_reason FROM tgage_store.facility"
        ' WHERE held_baseline IS NOT NULL ORDER BY facility_id COLLATE "C" FOR NO KEY UPDATE'
    )
    return dict(held.fetchall())


def accept(connection: Connection, facility_id: str, reason: str) -> str:
    """Make the held night the baseline. Returns what the facility was held for."""
    parameters = {"facility_id": facility_id, "reason": reason, "login": getpass.getuser()}
    accepted = connection.execute(read_sql("store/accept"), parameters).fetchone()
    if accepted:
        return accepted[0]
    if facility_id in known_ids(connection):
        raise TGAgeError(f"Facility {facility_id} is not held, so there is nothing to accept.")
    raise TGAgeError(f"There is no facility {facility_id}. `tgage status` lists those held.")
