"""What the three file formats have in common: rows of cells, one of which is the header."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.sheets import HEADER_WITHIN_ROWS, MOST_COLUMNS, SPACES, check_width

MOST_BYTES = 100_000_000
MOST_CELLS = 5_000_000
TOO_LARGE = "Split it, or use `tgage load mirror`."

# The text of a formula that a program wrote, and no spreadsheet has worked out since.
UNCALCULATED = "#UNCALCULATED"

# Not all of NFKC, which would turn 65½ into 651⁄2.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}

CountKnown = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Added:
    """Columns to write from the column numbered `at`. They have a cell for each row of the body."""

    at: int
    columns: pa.Table

    def rows(self) -> list[tuple[Any, ...]]:
        """The header first."""
        values = (column.to_pylist() for column in self.columns.columns)
        return [tuple(self.columns.column_names), *zip(*values, strict=True)]

    def put_in(self, row: Sequence[Any], cells: Sequence[Any]) -> list[Any]:
        padding = [None] * (self.at - len(row))
        return [*row[: self.at], *padding, *cells, *row[self.at + len(cells) :]]


class Grid(ABC):
    """`texts` has every row of the file as trimmed text. Rows and columns count from 0."""

    path: Path
    texts: list[list[str]]
    header_row: int
    width: int

    @property
    def headers(self) -> list[str]:
        return [" ".join(header.split()) for header in self.texts[self.header_row]]

    @property
    def body(self) -> list[list[str]]:
        return self.texts[self.header_row + 1 :]

    def row_number(self, position: Any) -> Any:
        """The number that the user sees beside this row of the body."""
        return position + self.header_row + 2

    def misshapen(self, row: list[str]) -> str | None:
        """Why the row's cells may not lie under their headers."""
        return None

    @abstractmethod
    def values(self) -> list[list[Any]]:
        """Every row, in the types that the file has, for writing in another format."""

    @abstractmethod
    def save_with(self, added: Added, path: Path) -> None:
        """Write the file again in its own format, with nothing else changed."""


def best_header(rows: Sequence[Sequence[str]], count_known: CountKnown) -> tuple[int, int]:
    """How many known columns the row with the most of them names, and the first such row."""
    counts = [count_known(row[:MOST_COLUMNS]) for row in islice(rows, HEADER_WITHIN_ROWS)] or [0]
    return max(counts), counts.index(max(counts))


def check_size(path: Path, rows: int, columns: int) -> None:
    check_width(path, columns)
    if rows * columns > MOST_CELLS:
        raise TGAgeError(f"{path.name} has over {MOST_CELLS:,} cells. {TOO_LARGE}")


def trimmed(text: str) -> str:
    # Postgres cannot store NUL. Dropping one inside a cell could join two numbers into one.
    text = text.replace("\0", " ").strip(SPACES)
    if not text.isascii():
        text = text.translate(_FULL_WIDTH)
    # Exports write ="00123" to keep a spreadsheet from dropping the zeros.
    return text[2:-1] if text.startswith('="') and re.fullmatch(r'="[^"]*"', text) else text


def as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
