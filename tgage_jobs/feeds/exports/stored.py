"""Copies into the workspace what earlier loads brought, where an export's meaning depends on it."""

import psycopg
import pyarrow as pa
from psycopg.sql import SQL, Identifier, Literal

from tgage_jobs.feeds.workspace import Workspace

_EVERYONE = """
    SELECT resident_id FROM staged_person UNION SELECT resident_id FROM staged_visit
    UNION SELECT resident_id FROM staged_reading
"""
# The second and later parts of an observation are numbered after a #.
_WITHDRAWN = """
    SELECT observation_id || unnest(['', '#1', '#2', '#3', '#4', '#5', '#6', '#7', '#8'])
    FROM staged_reading WHERE status IN ('entered-in-error', 'cancelled')
    UNION SELECT observation_id FROM staged_reading WHERE left_because = 'no value'
"""
_FACILITIES = """
    SELECT facility_id FROM staged_visit UNION SELECT home_facility_id FROM staged_person
    UNION SELECT getvariable('default_facility')
"""
# Each relation's columns, and the values of the first that are asked for.
_WANTED = {
    "facility": (("facility_id",), _FACILITIES),
    "resident": (("resident_id", "death_date"), _EVERYONE),
    "encounter": (("resident_id", "encounter_id", "facility_id", "admitted_on"), _EVERYONE),
    "observation": (
        ("observation_id", "resident_id", "code", "value", "unit", "observed_at"),
        _WITHDRAWN,
    ),
}


def fetch_stored(
    connection: psycopg.Connection, schema: str, workspace: Workspace, id_prefix: str
) -> None:
    """Make `stored_<relation>`, as text, with the ids as the export writes them."""
    for relation, (columns, asked) in _WANTED.items():
        table = Identifier(schema, relation)
        rows = []
        if connection.execute("SELECT to_regclass(%s)", [table.as_string()]).fetchone() != (None,):
            ids = [
                id_prefix + one for (one,) in workspace.database.execute(asked).fetchall() if one
            ]
            # JSON spells dates in ISO, whatever the server's DateStyle.
            texts = SQL(", ").join(
                SQL("substr(to_json({}) #>> '{{}}', {})").format(
                    Identifier(column), 1 + len(id_prefix) * column.endswith("_id")
                )
                for column in columns
            )
            query = SQL("SELECT {} FROM {} WHERE {} = any({}::text[])")
            rows = connection.execute(
                query.format(texts, table, Identifier(columns[0]), Literal(ids))
            ).fetchall()
        arrays = [pa.array([row[at] for row in rows], "string") for at in range(len(columns))]
        workspace.database.register(f"stored_{relation}", pa.table(arrays, list(columns)))
