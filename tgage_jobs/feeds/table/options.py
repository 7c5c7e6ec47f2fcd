"""What a user can say about a table that the table does not say itself."""

from dataclasses import dataclass, field
from datetime import date

from tgage_jobs.feeds.date_spelling import DateOrder


@dataclass(frozen=True)
class TableOptions:
    as_of: date | None = None  # The date of rows that have none.
    date_order: DateOrder | None = None
    birth_century: int | None = None
    columns: dict[str, str] = field(default_factory=dict)  # What to read in a header's place.
    us_units: bool = False
    sheet: str | None = None
    encoding: str = "utf-8"
