"""Tables in CSV files."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.sheets import HEADER_WITHIN_ROWS, SEPARATORS
from tgage_jobs.feeds.table.grid import (
    Added,
    CountKnown,
    Grid,
    as_text,
    best_header,
    check_size,
    trimmed,
)
from tgage_jobs.spreadsheets import defused

_MARK = "\ufeff"


class CsvFile(Grid):
    def __init__(self, path: Path, count_known: CountKnown, encoding: str) -> None:
        self.path = path
        self._encoding = encoding
        text = _decoded(path, encoding)
        self._mark = _MARK if text.startswith(_MARK) else ""
        self._lines = io.StringIO(text.removeprefix(_MARK), newline="").readlines()
        found = {mark: best_header(self._top(mark), count_known) for mark in SEPARATORS}
        self._separator = max(found, key=lambda mark: found[mark][0])
        self.header_row = found[self._separator][1]

        self.texts, self.width = [], 0
        for cells, _ in self._records():
            self.texts.append([trimmed(cell) for cell in cells])
            self.width = max(self.width, len(cells))
            check_size(path, len(self.texts), self.width)
        self.texts = self.texts or [[]]
        self._named = max((n for n, name in enumerate(self.headers, start=1) if name), default=0)

    def misshapen(self, row: list[str]) -> str | None:
        if len(row) < self._named:
            return "has fewer cells than the header"
        if len(row) > len(self.texts[self.header_row]) and any(row[self._named :]):
            return "has more cells than the header"
        return None

    def values(self) -> list[list[Any]]:
        return [[cell or None for cell in cells] for cells, _ in self._records()]

    def save_with(self, added: Added, path: Path) -> None:
        """Each row keeps its own text, quotes and line end."""
        point = "," if self._has_decimal_commas() else "."
        additions = iter(added.rows())
        with path.open("w", encoding=self._encoding, errors="replace", newline="") as file:
            file.write(self._mark)
            for number, (cells, written) in enumerate(self._records()):
                if number < self.header_row or not any(more := next(additions)):
                    file.write(written)
                    continue
                texts = [_cell(value, point) for value in more]
                kept = written.rstrip("\r\n")
                if len(cells) > added.at:
                    line = self._joined(added.put_in(cells, texts))
                else:
                    line = (
                        kept + self._separator * (added.at - len(cells) + 1) + self._joined(texts)
                    )
                file.write(line + written[len(kept) :])

    def _top(self, separator: str) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            reader = csv.reader(self._lines, delimiter=separator, skipinitialspace=True)
            rows.extend(islice(reader, HEADER_WITHIN_ROWS))
        return rows

    def _records(self) -> Iterator[tuple[list[str], str]]:
        """Each row's cells, and the text that they came from."""
        reader = csv.reader(
            self._lines, delimiter=self._separator, skipinitialspace=True, strict=True
        )
        start = count = 0
        try:
            for cells in reader:
                yield cells, "".join(self._lines[start : reader.line_num])
                start, count = reader.line_num, count + 1
        except csv.Error:
            raise TGAgeError(
                f"In {self.path.name}, row {count + 1} has a stray quote, or a cell of over "
                f"{csv.field_size_limit():,} characters. Mend it, or export the file again."
            ) from None

    def _joined(self, cells: Iterable[Any]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self._separator).writerow(cells)
        return line.getvalue().removesuffix("\r\n")

    def _has_decimal_commas(self) -> bool:
        numbers = (re.fullmatch(r"\d+([.,])\d+", cell) for row in self.body[:1000] for cell in row)
        points = [number[1] for number in numbers if number]
        return points.count(",") > points.count(".")


def write(rows: list[list[Any]], path: Path) -> None:
    # Without the mark, Excel reads accents wrongly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        separator = "\t" if path.suffix.lower() == ".tsv" else ","
        csv.writer(file, delimiter=separator).writerows(map(_cell, row) for row in rows)


def _cell(value: Any, point: str = ".") -> str:
    if isinstance(value, str):
        return defused(value)
    return as_text(value).replace(".", point)


def _decoded(path: Path, encoding: str) -> str:
    try:
        return path.read_bytes().decode(codecs.lookup(encoding).name)
    except LookupError:
        raise TGAgeError(f"There is no encoding called {encoding}. Try cp1252 or utf-16.") from None
    except UnicodeError:
        raise TGAgeError(
            f"{path.name} is not {encoding.upper()} text. Save it as CSV UTF-8, or give "
            '--encoding: cp1252 for Excel\'s plain "CSV", utf-16 for its "Unicode Text".'
        ) from None
