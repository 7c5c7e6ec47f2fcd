"""Tables in Excel workbooks."""

import re
import tempfile
import warnings
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.private_folder import private_folder
from tgage_jobs.feeds.sheets import HEADER_WITHIN_ROWS
from tgage_jobs.feeds.table import excel_xml
from tgage_jobs.feeds.table.grid import (
    TOO_LARGE,
    Added,
    CountKnown,
    Grid,
    as_text,
    best_header,
    check_size,
    trimmed,
)

MOST_UNPACKED_BYTES = 250_000_000
_MOST_ROWS = 1_048_576
# A sheet with fewer known columns than this is a key or a note, and not a second table.
_KNOWN_IN_A_TABLE = 4
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,6})(?:\.([0-9]{1,7}))?")


class ExcelFile(Grid):
    """A formula counts as the result that was saved with it."""

    def __init__(self, path: Path, count_known: CountKnown, sheet_name: str | None) -> None:
        self.path = path
        with path.open("rb") as opened, warnings.catch_warnings():
            # They tell what saving through openpyxl would lose, and it saves nothing here.
            warnings.simplefilter("ignore")
            try:
                self._read(opened, count_known, sheet_name)
            except (TGAgeError, MemoryError):
                raise
            # openpyxl has no error of its own for a malformed workbook.
            except Exception:
                raise TGAgeError(
                    f"{path.name} is damaged, has a password, or is not an Excel workbook. "
                    "Save it again as .xlsx."
                ) from None

    def _read(self, opened: Any, count_known: CountKnown, sheet_name: str | None) -> None:
        archive = ZipFile(opened)
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise TGAgeError(
                f"{self.path.name} unpacks to over {MOST_UNPACKED_BYTES:,} bytes. {TOO_LARGE}"
            )
        book = openpyxl.load_workbook(opened, read_only=True, data_only=True)
        sheet, self.header_row = self._choose(book.worksheets, count_known, sheet_name)
        self._part = sheet._worksheet_path
        formulas = excel_xml.empty_formulas(archive.read(self._part))
        self._values, self.texts, self.width = [], [], 0
        for values, texts in _rows(sheet):
            for at, text in formulas.get(len(self.texts), {}).items():
                values += [None] * (at + 1 - len(values))
                texts += [""] * (at + 1 - len(texts))
                values[at], texts[at] = text or None, text
            self._values.append(values)
            self.texts.append(texts)
            self.width = max(self.width, len(values))
            if values:
                check_size(self.path, len(self.texts), self.width)
        # Formatting a whole column leaves a million empty rows.
        while self._values and not self._values[-1]:
            del self._values[-1], self.texts[-1]
        self.texts = self.texts or [[]]

    def _choose(
        self, sheets: list[Any], count_known: CountKnown, name: str | None
    ) -> tuple[Any, int]:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        if name is None:
            sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        elif not (sheets := [sheet for sheet in sheets if sheet.title.lower() == name.lower()]):
            raise TGAgeError(f"{self.path.name} has no sheet {name!r}. It has {titles}.")
        found = {
            sheet: best_header(
                [texts for _, texts in islice(_rows(sheet), HEADER_WITHIN_ROWS)], count_known
            )
            for sheet in sheets
        }
        tables = [repr(sheet.title) for sheet in sheets if found[sheet][0] >= _KNOWN_IN_A_TABLE]
        if len(tables) > 1:
            raise TGAgeError(
                f"{self.path.name} has a table on each of the sheets {', '.join(tables)}. "
                "Choose one with --sheet."
            )
        sheet = max(sheets, key=lambda sheet: found[sheet][0])
        return sheet, found[sheet][1]

    def values(self) -> list[list[Any]]:
        return self._values

    def save_with(self, added: Added, path: Path) -> None:
        """Only the table's own part is rewritten, so charts, macros and the rest survive."""
        with ZipFile(self.path) as old, ZipFile(path, "w") as new:
            for part in old.infolist():
                content = old.read(part)
                if part.filename == self._part:
                    content = excel_xml.with_columns(content, self.header_row + 1, added)
                new.writestr(part, content)


def _rows(sheet: Any) -> Iterator[tuple[list[Any], list[str]]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for row in islice(sheet.iter_rows(), _MOST_ROWS):
        values = [None if cell.value is None else _as_shown(cell) for cell in row]
        while values and values[-1] is None:
            values.pop()
        yield values, [trimmed(as_text(value)) for value in values]


def _as_shown(cell: Any) -> Any:
    """Some formats change what a number says: 0.41 shown as 41%, and id 123 as 00123."""
    value = cell.value
    if type(value) not in (int, float):
        return value
    shown_as = cell.number_format
    if "%" in re.sub(r'"[^"]*"|\\.', "", shown_as):
        return f"{value * 100:.12g}%"
    if re.fullmatch("00+", shown_as) and value == int(value):
        return f"{int(value):0{len(shown_as)}}"
    return value


def write(rows: list[list[Any]], path: Path, untyped: bool = False) -> None:
    """Where the rows are `untyped`, text that a number shows in the same way becomes a number."""
    if len(rows) > _MOST_ROWS:
        raise TGAgeError(f"Excel holds at most {_MOST_ROWS:,} rows. Write CSV or Parquet instead.")
    # openpyxl gathers the rows in a temporary file, and has no option that says where.
    with private_folder() as folder:
        usual, tempfile.tempdir = tempfile.tempdir, str(folder)
        try:
            book = openpyxl.Workbook(write_only=True)
            sheet = book.create_sheet("Scores")
            for row in rows:
                sheet.append([_cell(sheet, value, untyped) for value in row])
            book.save(path)
        finally:
            tempfile.tempdir = usual


def _cell(sheet: Any, value: Any, untyped: bool) -> Any:
    if value is None or value != value:
        return None
    # Excel keeps 15 digits, and no time zones.
    if isinstance(value, int | float | Decimal) and abs(float(value)) < 1e15:
        return value
    if isinstance(value, date | datetime | time) and not getattr(value, "tzinfo", None):
        return value
    text = ILLEGAL_CHARACTERS_RE.sub(" ", as_text(value))
    if untyped and (number := _PLAIN_NUMBER.fullmatch(text)):
        cell = WriteOnlyCell(sheet, float(text))
        cell.number_format = f"0.{'0' * len(number[1])}" if number[1] else "General"
        return cell
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Or else text that starts with = would be a formula.
    return cell
