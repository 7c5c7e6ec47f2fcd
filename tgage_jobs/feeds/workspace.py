"""Where a load does its work before Postgres: a DuckDB database that spills to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.private_folder import private_folder


@dataclass(frozen=True)
class Workspace:
    database: duckdb.DuckDBPyConnection
    folder: Path

    def row(self, query: str) -> tuple[Any, ...]:
        """The first row of a query, or () if it has none."""
        return next(iter(self.database.execute(query).fetchall()), ())

    def plain_name(self, path: Path) -> str:
        """As SQL. DuckDB takes a path for a pattern, and a folder may be named "export [1]"."""
        link = self.folder / "input"
        link.unlink(missing_ok=True)
        link.symlink_to(path.resolve())
        return literal(link)


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    with (
        private_folder() as folder,
        duckdb.connect(
            config={
                # DuckDB would download extensions, which hospital networks forbid.
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "memory_limit": "1GB",
                "temp_directory": str(folder),
            },
        ) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        try:
            yield Workspace(database, folder)
        except duckdb.OutOfMemoryException:
            raise TGAgeError(
                f"Ran out of working space in {folder.parent}. "
                "Set TMPDIR to a larger disk, or load the files in parts."
            ) from None


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
