"""Rewrites a sheet's dates in ISO spelling, or says which cell is not a date."""

from dataclasses import dataclass
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import pyarrow as pa

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_spelling import (
    DateOrder,
    DateSpellingError,
    order_shown_by,
    parse_moment,
)
from tgage_jobs.feeds.sheets import Sheet
from tgage_jobs.feeds.workspace import Workspace

EMPTY_MARKERS = ("null", "\\n", "na", "n/a", "#n/a", "nan", "nat", "none", "-", "0000-00-00")
# Record systems write the last day of the calendar for "has not ended".
OPEN_ENDED_COLUMNS = ("discharged_on", "stopped_on")
# Millions of distinct times come in this spelling, which Postgres reads as it is.
_ISO_TIME = (
    r"(19|20)\d\d-\d\d-\d\d[ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?"
    r"(Z|[+-](0\d|1[0-4])(:[0-5]\d)?)?"
)


@dataclass(frozen=True)
class DateRules:
    zone: ZoneInfo
    order: DateOrder | None = None
    birth_century: int | None = None


def respell_dates(
    workspace: Workspace, sheet: Sheet, types: dict[str, str], rules: DateRules
) -> None:
    """Update the columns whose type is `date` or `timestamptz`. A file has one day/month order."""
    spellings = {
        column: _distinct_spellings(workspace, sheet, column, types[column])
        for column in sheet.columns
        if types[column] != "text"
    }
    order = rules.order or order_shown_by(text for texts in spellings.values() for text in texts)
    for column, first_rows in spellings.items():
        changes: dict[str, str | None] = {}
        for text, row in first_rows.items():
            if means_empty(text, column):
                changes[text] = None
                continue
            try:
                moment = parse_moment(
                    text, order, is_birth=column == "birth_date", century=rules.birth_century
                )
            except DateSpellingError as error:
                raise TGAgeError(f"In {sheet.file_name}, row {row}, {column} {error}.") from None
            iso = str(day_of(moment, rules.zone) if types[column] == "date" else moment)
            if iso != text:
                changes[text] = iso
        if changes:
            pairs = pa.table({"text": list(changes), "iso": pa.array(changes.values(), "string")})
            workspace.database.register("respelled", pairs)
            workspace.database.execute(
                f"UPDATE {sheet.table} SET {column} = iso FROM respelled WHERE {column} = text"
            )


def _distinct_spellings(
    workspace: Workspace, sheet: Sheet, column: str, kind: str
) -> dict[str, int]:
    """Each text that needs reading, with the first row that holds it, in the file's order."""
    is_ready = f"regexp_full_match({column}, '{_ISO_TIME}') AND try({column}::DATE) IS NOT NULL"
    query = f"""
        SELECT {column}, min(file_row) AS first_row FROM {sheet.table}
        WHERE {column} IS NOT NULL AND NOT ({is_ready if kind == "timestamptz" else "false"})
        GROUP BY {column} ORDER BY first_row
    """
    return dict(workspace.database.execute(query).fetchall())


def means_empty(text: str, column: str) -> bool:
    is_open_end = column in OPEN_ENDED_COLUMNS and text.startswith(("9999-12-31", "12/31/9999"))
    return is_open_end or text.lower() in EMPTY_MARKERS


def day_of(moment: datetime, zone: ZoneInfo) -> date:
    # Midnight in any zone is how exports write a plain date. Moving it would change the day.
    if moment.tzinfo and moment.time() != time():
        moment = moment.astimezone(zone)
    return moment.date()
