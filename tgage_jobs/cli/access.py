"""Commands that say who may read which facilities."""

from typing import Annotated

from typer import Argument, Option

from tgage_jobs.cli.app import app, open_warehouse
from tgage_jobs.errors import TGAgeError

Role = Annotated[str, Argument(help="A Postgres role: a login, or a group of them.")]
Facilities = Annotated[
    list[str] | None, Option("--facility", metavar="ID", help="May be given more than once.")
]
_MOST_NAMED = 10


@app.command()
def grant(
    role: Role,
    facilities: Facilities = None,
    every: Annotated[bool, Option("--all", help="Every facility, present and future.")] = False,
) -> None:
    """Let a role read some facilities' rows in every view."""
    from tgage_jobs.jobs.access import grant

    if every == bool(facilities):
        raise TGAgeError("Say what the role may read: either --facility ID or --all.")
    _print_reach(role, grant(open_warehouse(), role, facilities or None))


@app.command()
def revoke(
    role: Role,
    facilities: Facilities = None,
    every: Annotated[bool, Option("--all", help="All of its grants: the default.")] = False,
) -> None:
    """Take back a role's grants, or those of some facilities."""
    from tgage_jobs.jobs.access import revoke

    if every and facilities:
        raise TGAgeError("Give either --facility ID or --all.")
    _print_reach(role, revoke(open_warehouse(), role, facilities or None))


@app.command()
def grants() -> None:
    """List who may read which facilities."""
    from tgage_jobs.jobs.access import list_grants
    from tgage_jobs.terminal.tables import print_table

    if rows := list_grants(open_warehouse()):
        print_table(["role", "facility_id", "granted_on", "granted_by"], rows)
    else:
        print("There are no grants: only the owner can read the results.")


def _print_reach(role: str, facility_ids: list[str] | None) -> None:
    if facility_ids is None:
        reach = "every facility"
    elif len(facility_ids) > _MOST_NAMED:
        reach = f"{len(facility_ids):,} facilities"
    else:
        reach = ", ".join(facility_ids) or "nothing"
    print(f"Counting the groups that it is in, role {role} can now read {reach}.")
