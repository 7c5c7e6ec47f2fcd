"""The indexes that a site's mirror lacks.

Postgres is asked for its plan of a look-up by resident, so views, casts and TGAGE_MIRROR_SQL are
seen through, down to the tables that would carry the index.
"""

import re
from collections.abc import Iterator
from typing import Any

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.mirror import Mirror

_LOOK_UPS = dict.fromkeys(("resident", "encounter", "diagnosis", "medication", "transfer"), "") | {
    "observation": " AND observed_at >= '1999-12-31'::date"
}
_PROBE = "'tgage probe'"
_SINCE = re.compile(r"\((\w+|\"[^\"]+\") >= '1999-12-31'::date\)")
# A smaller table is read whole in about the time of a few look-ups.
_LARGE_TABLE_ROWS = 100_000


def missing_indexes(mirror: Mirror) -> list[str]:
    """Lines of SQL: statements, and comments where no statement can be worked out."""
    lines = []
    for relation, more in _LOOK_UPS.items():
        for scan in _scans(mirror.plan(relation, f"resident_id = {_PROBE}{more}")):
            lines += _advice(mirror, relation, scan)
    return list(dict.fromkeys(lines))


def _scans(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    children = node.get("Plans", [])
    if node["Node Type"] == "Bitmap Heap Scan":
        yield children[0] | node
    elif "Relation Name" in node and node["Node Type"] != "Foreign Scan":
        yield node
    for child in children:
        yield from _scans(child)


def _advice(mirror: Mirror, relation: str, scan: dict[str, Any]) -> list[str]:
    names = {"schema_name": scan["Schema"], "table_name": scan["Relation Name"]}
    [(table, row_count, first_key)] = mirror.connection.execute(
        read_sql("index_facts"), names | {"index_name": scan.get("Index Name")}
    ).fetchall()
    indexed, filtered = (
        re.sub(rf"(?<![\w\"])\"?{re.escape(scan['Alias'])}\"?\.", "", scan.get(part, ""))
        for part in ("Index Cond", "Filter")
    )
    key = _compared_with_probe(indexed) or _compared_with_probe(filtered)
    if key is None:
        if indexed or "Recheck Cond" in scan or row_count < _LARGE_TABLE_ROWS:
            return []
        return [
            f"-- {relation} reads all of {table} for one resident. Index the column it joins on."
        ]
    if _PROBE in indexed and (first_key is None or _bare(first_key) == _bare(key)):
        return []
    keys = [key if re.fullmatch(r"\w+|\"[^\"]+\"", key) else f"({key})"]
    if since := _SINCE.search(indexed + filtered):
        keys.append(since[1])
    return [f"CREATE INDEX ON {table} ({', '.join(keys)});"]


def _compared_with_probe(condition: str) -> str | None:
    """The left side of `(… = 'tgage probe'::text)`."""
    before, found, _ = condition.partition(f" = {_PROBE}")
    if not found:
        return None
    depth = 0
    for at in reversed(range(len(before))):
        depth += {")": 1, "(": -1}.get(before[at], 0)
        if depth < 0:
            return before[at + 1 :]
    return before


def _bare(expression: str) -> str:
    return re.sub(r"[()]|::text", "", expression)
