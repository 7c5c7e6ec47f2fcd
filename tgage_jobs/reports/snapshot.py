"""What the role that is logged in may read, as of one moment."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.servers import Warehouse


@contextmanager
def snapshot(warehouse: Warehouse, step: str, only: Sequence[str]) -> Iterator[Connection]:
    """A night that publishes meanwhile changes nothing. Refuses a facility that is not in view."""
    with warehouse.results(step) as connection:
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # The guards look costly to the planner, and compiling them takes longer than running them.
        connection.execute("SET LOCAL jit = off")
        if not connection.execute("SELECT 1 FROM tgage.facilities LIMIT 1").fetchone():
            raise TGAgeError(
                "There are no results that this role may read. Run: tgage score\n"
                "If that has been done, ask the owner of the results for: tgage grant"
            )
        unknown = connection.execute(
            "SELECT unnest(%s::text[]) EXCEPT SELECT facility_id FROM tgage.facilities ORDER BY 1",
            [list(only)],
        ).fetchall()
        if unknown:
            raise TGAgeError(
                f"There is no facility {', '.join(name for (name,) in unknown)} that this role may "
                'read. List them with: tgage sql "select facility_id, name from facilities"'
            )
        yield connection


def is_synthetic(connection: Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM tgage.runs WHERE synthetic LIMIT 1").fetchone())
