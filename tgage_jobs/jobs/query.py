"""Runs a user's own SQL on the results database."""

from typing import Any, NamedTuple

import psycopg

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse.servers import Warehouse


class Answer(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    status: str


def query(warehouse: Warehouse, text: str) -> Answer:
    """The last statement's answer. All the statements commit together, or none does."""
    with warehouse.results("run the query") as connection:
        connection.execute(
            "SELECT set_config('TimeZone', %s, true), set_config('search_path',"
            " current_setting('search_path') || ', tgage', true)",
            [warehouse.settings.timezone.key],
        )
        try:
            cursor = connection.execute(text).set_result(-1)
            columns = [column.name for column in cursor.description or []]
            return Answer(columns, cursor.fetchall() if columns else [], cursor.statusmessage or "")
        except (psycopg.ProgrammingError, psycopg.DataError) as error:
            # Quoting a value is safe here: whoever asked may read it.
            raise TGAgeError(str(error)) from None
