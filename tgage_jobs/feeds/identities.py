"""Keeps the ids of different sources apart. Every OMOP database has a person 1."""

from dataclasses import dataclass

import psycopg
from psycopg.sql import SQL, Composable, Identifier

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.load_report import rows
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.workspace import Workspace
from tgage_jobs.relations import Relation


@dataclass(frozen=True)
class Ids:
    """`same_source` vouches that a known id means what it meant before, however its row changed."""

    prefix: str = ""
    same_source: bool = False


# When a row under a known id has changed, and when by more than a correction would change it.
_MOVED = "stored.resident_id <> incoming.resident_id"
_CHANGES = {
    "facility": ("has another name", "lower(stored.name) <> lower(incoming.name)", "TRUE"),
    "resident": (
        "has another birth date",
        "stored.birth_date <> incoming.birth_date",
        # A slip of the hand changes one part of the date, or swaps day and month.
        """to_char(stored.birth_date, 'YYYYMMDD') <> to_char(incoming.birth_date, 'YYYYDDMM') AND (
            (to_char(stored.birth_date, 'YYYY') <> to_char(incoming.birth_date, 'YYYY'))::int
            + (to_char(stored.birth_date, 'MM') <> to_char(incoming.birth_date, 'MM'))::int
            + (to_char(stored.birth_date, 'DD') <> to_char(incoming.birth_date, 'DD'))::int
            + coalesce(lower(left(stored.sex, 1)) <> lower(left(incoming.sex, 1)), FALSE)::int
        ) > 1""",
    ),
    # A row that was charted on the wrong resident keeps its date when it is moved.
    "encounter": ("is another resident's", _MOVED, "stored.admitted_on <> incoming.admitted_on"),
    "observation": ("is another resident's", _MOVED, "stored.observed_at <> incoming.observed_at"),
}


def add_prefix(workspace: Workspace, sheet: Sheet, prefix: str) -> None:
    for column in sheet.columns:
        if prefix and column.endswith("_id"):
            workspace.database.execute(
                f"UPDATE {sheet.table} SET {column} = ? || {column}", [prefix]
            )


def refuse_collisions(
    connection: psycopg.Connection, relation: Relation, table: Composable, incoming: Composable
) -> None:
    """Refuse rows that would overwrite other people's, where a correction is not believable."""
    if relation.name not in _CHANGES:
        return
    how, changed, beyond_a_slip = _CHANGES[relation.name]
    (key,) = relation.key
    query = SQL("""
        SELECT count(*), count(*) FILTER (WHERE {0}), count(*) FILTER (WHERE {0} AND {1})
        FROM {2} AS stored JOIN {3} USING ({4})
    """).format(SQL(changed), SQL(beyond_a_slip), table, incoming, Identifier(key))
    ((known, differing, strangers),) = connection.execute(query).fetchall()
    if strangers or differing > max(1, known / 2):
        raise TGAgeError(
            f"In {rows(differing)} of {relation.name}, the {key} is in the mirror already and "
            f"{how} there. Nothing was loaded.\n"
            "If this is another source, give --id-prefix, such as --id-prefix north-, now and "
            "whenever you load it. If these are corrections, give --same-source."
        )
