"""A table's rows as text under the names of their fields, and their readings one to a row."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pandas as pd

from tgage_jobs.catalogue import Catalogue
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import EMPTY_MARKERS, day_of, means_empty
from tgage_jobs.feeds.date_spelling import (
    DateOrder,
    DateSpellingError,
    UnsettledCenturyError,
    UnsettledOrderError,
    order_shown_by,
    parse_moment,
)
from tgage_jobs.feeds.sheets import SUMMARY_WORDS
from tgage_jobs.feeds.table.grid import UNCALCULATED
from tgage_jobs.feeds.table.headers import HeaderReader
from tgage_jobs.feeds.table.layout import find_layout
from tgage_jobs.feeds.table.opening import open_grid
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.settings import Settings

_DATES = ("birth_date", "date", "admitted_on", "discharged_on", "death_date", "followed_until")
_EMPTY = {"", ".", "--", "–", "—", *EMPTY_MARKERS} - {"none"}
_SUMMARY = re.compile(rf"{SUMMARY_WORDS}\b", re.IGNORECASE)


@dataclass(frozen=True)
class Fault:
    """What is wrong with one row, as the end of a sentence that starts with `subject`."""

    subject: str
    predicate: str


class Visits:
    """Every series here has `index`: the positions in the grid's body of the rows that count."""

    def __init__(self, path: Path, settings: Settings, options: TableOptions) -> None:
        reader = HeaderReader(Catalogue(settings.site_catalogue), options)
        self.options = options
        self.zone = settings.timezone
        self.today = settings.run_date(None)
        self.as_of = settings.run_date(options.as_of)
        self.grid = open_grid(path, reader.count_known, options)
        self.layout = find_layout(self.grid, reader, options)

        header = self.grid.texts[self.grid.header_row]
        rows = {at: row for at, row in enumerate(self.grid.body) if any(row) and row != header}
        if self.layout.has_unit_row:
            del rows[0]
        if not rows:
            raise TGAgeError(f"{path.name} has no rows below its header.")
        self._rows = rows
        self.index = pd.Index(rows)
        self.faults: dict[int, Fault] = {
            at: Fault("the row", why)
            for at, row in rows.items()
            if (why := self.grid.misshapen(row))
        }
        for name in ("resident_id", "display_name", "sex", "facility_id"):
            self.fault(
                self.text(name) == UNCALCULATED,
                name,
                "is a formula that was never calculated. Save the file from a spreadsheet",
            )

    def has(self, name: str) -> bool:
        return name in self.layout.fields

    def header(self, name: str) -> str:
        return self.layout.fields[name].header

    def text(self, name: str) -> pd.Series:
        """None where the cell is empty, or the table has no such column."""
        if not self.has(name):
            return self._series([None] * len(self.index))
        column = self.layout.fields[name]
        legend = column.meaning.legend
        return self._cells(column.at).map(lambda text: text and legend.get(text.casefold(), text))

    def days(self, name: str) -> pd.Series:
        """The column as dates. A cell that is not one is a fault of its row."""
        texts = self.text(name).dropna()
        days: dict[str, date | None] = {}
        causes = {}
        for at, text in texts.drop_duplicates().items():
            try:
                days[text] = None if means_empty(text, name) else self._day(text, name)
            except (UnsettledOrderError, UnsettledCenturyError) as error:
                raise self.refusal(at, Fault(self.header(name), str(error))) from None
            except DateSpellingError as error:
                causes[text] = str(error)
        for at, text in texts[texts.isin(causes)].items():
            self.faults.setdefault(at, Fault(self.header(name), causes[text]))
        # In nanoseconds, the span between two mistyped years would overflow.
        return pd.to_datetime(texts.map(days).reindex(self.index)).astype("datetime64[s]")

    def numbers(self, name: str, highest: float) -> pd.Series:
        """A unit may follow the figures, if it is the header's."""
        texts = self.text(name)
        unit = r"(?i: ?(?:y|yo|y/o|yrs?|years?)\.?)?" if name == "age" else ""
        figures = texts.str.extract(rf"^([0-9]{{1,6}}(?:[.,][0-9]*)?){unit}$", expand=False)
        numbers = figures.astype("string").str.replace(",", ".").astype("Float64").astype(float)
        is_sound = numbers <= highest
        self.fault(texts.notna() & ~is_sound, name, f"is not a number from 0 to {highest:,.0f}")
        return numbers.where(is_sound)

    def fault(self, where: pd.Series, name: str, predicate: str) -> None:
        for at in where.index[where]:
            self.faults.setdefault(at, Fault(self.header(name), predicate))

    def refusal(self, at: int, fault: Fault) -> TGAgeError:
        place = f"In {self.grid.path.name}, row {self.grid.row_number(at)}"
        return TGAgeError(f"{place}, {fault.subject} {fault.predicate}.")

    def leave(self, positions: Collection[int]) -> None:
        self.index = self.index.difference(positions)
        self.faults = {at: fault for at, fault in self.faults.items() if at in self.index}

    def resident_ids(self) -> pd.Series:
        """The name serves where the table has no column of ids."""
        return self.text("resident_id") if self.has("resident_id") else self.names()

    def names(self) -> pd.Series:
        if self.has("display_name") or not self.has("last_name"):
            return self.text("display_name")
        parts = zip(self.text("first_name"), self.text("last_name"), strict=True)
        return self._series([" ".join(filter(None, pair)) or None for pair in parts])

    def remarks(self) -> pd.Index:
        """The rows that are about nobody, such as a footnote or an average."""
        labels = self._series([next(filter(None, self._rows[at])) for at in self.index])
        is_alone = self._series([sum(map(bool, self._rows[at])) == 1 for at in self.index])
        is_remark = is_alone.astype(bool) | labels.str.match(_SUMMARY)
        return self.index[is_remark & self.text("sex").isna() & self.text("birth_date").isna()]

    def readings(self) -> pd.DataFrame:
        """`at`, `column`, `code`, `value` and `unit`, for each measure's cell, empty or not."""
        parts = []
        for number, column in enumerate(self.layout.measures):
            unit: Any = column.meaning.unit or None
            if column.unit_at is not None:
                unit = self._cells(column.unit_at).map(lambda text, usual=unit: text or usual)
            cells = {"column": number, "code": column.meaning.name, "unit": unit}
            parts.append(pd.DataFrame({"value": self._cells(column.at), **cells}))
        return pd.concat(parts).rename_axis("at").reset_index()

    def _cells(self, at: int) -> pd.Series:
        texts = (
            row[at] if at < len(row) else "" for row in map(self._rows.__getitem__, self.index)
        )
        return self._series([None if text.lower() in _EMPTY else text for text in texts])

    def _series(self, values: list[Any]) -> pd.Series:
        return pd.Series(values, self.index, object)

    def _day(self, text: str, name: str) -> date:
        # A header's hint, as in "DOB (dd/mm/yyyy)", yields to dates that show otherwise.
        order = self._order or self._hinted_order
        century = self.options.birth_century
        moment = parse_moment(text, order, is_birth=name == "birth_date", century=century)
        return day_of(moment, self.zone)

    @cached_property
    def _order(self) -> DateOrder | None:
        if self.options.date_order:
            return self.options.date_order
        shown = {
            order: at
            for name in _DATES
            for at, text in self.text(name).dropna().drop_duplicates()[::-1].items()
            if (order := order_shown_by([text]))
        }
        if len(shown) > 1:
            first, then = (self.grid.row_number(shown[order]) for order in ("dmy", "mdy"))
            raise TGAgeError(
                f"In {self.grid.path.name}, row {first} has the day before the month, and row "
                f"{then} the month before the day. Mend one, or give --date-order dmy or mdy."
            )
        return next(iter(shown), None)

    @cached_property
    def _hinted_order(self) -> DateOrder | None:
        hints = {self.layout.fields[name].meaning.unit for name in _DATES if self.has(name)} - {""}
        return cast(DateOrder, hints.pop()) if len(hints) == 1 else None
