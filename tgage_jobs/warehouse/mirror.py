"""Runs the queries of sql/extract against one snapshot of the mirror, with plain SELECTs alone."""

import re
from collections.abc import Callable, Generator, Mapping
from datetime import date
from functools import cache
from typing import Any, TypeVar

import pandas as pd
from psycopg import sql

from tgage_jobs.catalogue import Catalogue
from tgage_jobs.relations import RELATIONS, Relation
from tgage_jobs.resources import SQL_DIR, read_sql
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import mirror_sql
from tgage_jobs.warehouse.connections import (
    ConflictError,
    Connection,
    LostConnectionError,
    retrying_conflicts,
)
from tgage_jobs.warehouse.frames import read_frame
from tgage_jobs.warehouse.servers import Warehouse

Result = TypeVar("Result")

_QUERIES = {path.stem for path in (SQL_DIR / "extract").glob("*.sql")}
_ROWS_A_FETCH = 100


class Mirror:
    """The mirror as it was known on `as_of`."""

    def __init__(
        self, connection: Connection, settings: Settings, catalogue: Catalogue, as_of: date
    ) -> None:
        self.settings = settings
        self.as_of = as_of
        self.catalogue = catalogue
        self.connection = connection
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        connection.execute(
            "SELECT set_config('TimeZone', %s, true), set_config('jit', 'off', true),"
            " set_config('work_mem', '128MB', true)",
            [settings.timezone.key],
        )
        found = connection.execute(
            read_sql("extract/mirror_column"), {"schema": settings.mirror_schema}
        )
        self._selects = mirror_sql.read_selects(settings.mirror_sql) if settings.mirror_sql else {}
        self.column_types: dict[tuple[str, str], str] = {
            (relation, column): data_type
            for relation, column, data_type in found
            if relation not in self._selects
        }
        if self._selects:
            connection.execute(
                "SELECT set_config('search_path', concat_ws(',', quote_ident(%s),"
                " nullif(current_setting('search_path'), '')), true)",
                [settings.mirror_schema],
            )
        for relation, select in self._selects.items():
            for column, data_type in mirror_sql.column_types(connection, relation, select).items():
                self.column_types[relation, column] = data_type
        self.relations = {relation for relation, _ in self.column_types}

    def query(
        self,
        name: str,
        using: Mapping[str, str] | None = None,
        **parameters: Any,
    ) -> pd.DataFrame:
        """Run `sql/extract/<name>.sql`.

        A query may select from the mirror's relations and from the other queries, by name; they
        are put before it as common table expressions. `using` maps further names to queries.
        """
        text = self._statement(name, using or {})
        return read_frame(self.connection, text, {"as_of": self.as_of} | parameters)

    def stream(self, name: str, **parameters: Any) -> Generator[tuple[Any, ...], None, None]:
        """The rows of `query`, as they come. No other query can run until it ends or is closed."""
        with self.connection.cursor(binary=True) as cursor:
            yield from cursor.stream(self._statement(name, {}), parameters, size=_ROWS_A_FETCH)

    def plan(self, relation: str, condition: str) -> dict[str, Any]:
        """How Postgres would find a relation's rows, using an index wherever one can serve."""
        explain = (
            f"EXPLAIN (VERBOSE, FORMAT JSON) {self._statement(relation, {})} WHERE {condition}"
        )
        with self.connection.transaction(force_rollback=True):
            self.connection.execute("SET LOCAL enable_seqscan = off")
            [([explained],)] = self.connection.execute(explain, {}).fetchall()
        return explained["Plan"]

    def origin(self, relation: str) -> str:
        """Where a relation comes from, for messages."""
        is_select = relation in self._selects
        return f"{relation}.sql" if is_select else f"{self.settings.mirror_schema}.{relation}"

    def _statement(self, name: str, using: Mapping[str, str]) -> str:
        expressions: dict[str, str] = {}
        self._define(name, using, expressions)
        # A site's SELECTs come first, so that none of our names can hide one of its tables.
        own = [
            f'"site {relation}" AS NOT MATERIALIZED (\n{select}\n)'
            for relation, select in self._selects.items()
            if relation in expressions
        ]
        defined = ", ".join([*own, *expressions.values()])
        return f"WITH {defined} SELECT * FROM {name}"

    def _define(self, name: str, using: Mapping[str, str], expressions: dict[str, str]) -> None:
        if name in RELATIONS:
            body = self._select(RELATIONS[name])
        else:
            body, sources = _read_query(using.get(name, name))
            for source in sources:
                if source in {*RELATIONS, *_QUERIES, *using} and source not in expressions:
                    self._define(source, using, expressions)
        # Otherwise Postgres would copy out a whole table that two queries select from.
        inlined = "NOT MATERIALIZED" if name in RELATIONS else ""
        expressions[name] = f"{name} AS {inlined} (\n{body}\n)"

    def _select(self, relation: Relation) -> str:
        """The relation with every column, in the expected type, whatever the site left out."""
        is_omitted = relation.may_be_absent and relation.name not in self.relations
        columns = []
        for column, expected in relation.columns.items():
            found = self.column_types.get((relation.name, column))
            if is_omitted or (found is None and column in relation.optional):
                columns.append(f"NULL::{expected} AS {column}")
            elif expected == "timestamptz":
                # Any kind of timestamp compares rightly with a date; a cast would hide the index.
                columns.append(column)
            else:
                columns.append(f"{column}::{expected} AS {column}")
        table = sql.Identifier(self.settings.mirror_schema, relation.name).as_string()
        if relation.name in self._selects:
            table = f'"site {relation.name}"'
        source = "WHERE FALSE" if is_omitted else f"FROM {table.replace('%', '%%')}"
        return f"SELECT {', '.join(columns)} {source}"


def read_mirror(
    warehouse: Warehouse, as_of: date, step: str, read: Callable[[Mirror], Result]
) -> Result:
    """Call `read` on one snapshot, and on a fresh one if a standby cancels it."""

    def attempt() -> Result:
        try:
            with warehouse.mirror(step) as connection:
                return read(Mirror(connection, warehouse.settings, warehouse.catalogue, as_of))
        except LostConnectionError as error:
            # A standby ends a reader that is between queries, and may close before saying why.
            raise ConflictError(str(error)) from None

    return retrying_conflicts(attempt)


@cache
def _read_query(name: str) -> tuple[str, list[str]]:
    text = read_sql(f"extract/{name}")
    return text, re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", text)
