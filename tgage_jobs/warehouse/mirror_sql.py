"""A site's own SELECTs, which stand in for the mirror's tables (TGAGE_MIRROR_SQL)."""

import re
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.relations import RELATIONS
from tgage_jobs.warehouse.connections import Connection, reported_as

_CLOSING_SEMICOLON = re.compile(r";\s*(?:--[^\n]*(?:\n\s*|\Z))*\Z")


def read_selects(folder: Path) -> dict[str, str]:
    """By relation, each fit to stand in brackets in a query that has parameters."""
    selects = {}
    for path in sorted(folder.glob("[!.]*.[sS][qQ][lL]")):
        if path.stem.lower() not in RELATIONS:
            raise TGAgeError(
                f"{path} is not named after a relation of the mirror: {', '.join(RELATIONS)}."
            )
        try:
            text = path.read_text("utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise TGAgeError(f"Cannot read {path} as UTF-8 text: {error}") from None
        selects[path.stem.lower()] = _CLOSING_SEMICOLON.sub("", text).replace("%", "%%")
    if not selects:
        raise TGAgeError(f"TGAGE_MIRROR_SQL is {folder}, which has no file such as resident.sql.")
    return selects


def column_types(connection: Connection, relation: str, select: str) -> dict[str, str]:
    with reported_as(f"run {relation}.sql of TGAGE_MIRROR_SQL, which must be one SELECT"):
        # A binary result needs the protocol that takes one statement only.
        cursor = connection.execute(
            f"SELECT * FROM (\n{select}\n) AS site LIMIT 0", {}, binary=True
        )
    columns = cursor.description or []
    names = connection.execute(
        "SELECT unnest(%s::oid[])::regtype::text", [[column.type_code for column in columns]]
    )
    return {column.name: name for column, (name,) in zip(columns, names, strict=True)}
