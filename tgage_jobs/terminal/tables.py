"""Rows as an aligned table, or as CSV. Nothing is cut short."""

import csv
import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from tgage_jobs.spreadsheets import defused

_CONTROL_CHARACTERS = dict.fromkeys((*range(32), *range(127, 160)), " ")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """One block for each row where the table would not fit the terminal."""
    cells = [[_text(value).translate(_CONTROL_CHARACTERS) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(columns, *cells, strict=True)]
    fits = sum(widths) + 2 * len(widths) <= shutil.get_terminal_size().columns
    if fits or not (cells and sys.stdout.isatty()):
        for line in (columns, ["-" * width for width in widths], *cells):
            print("  ".join(map(str.ljust, line, widths)).rstrip())
        return
    width = max(map(len, columns))
    for row in cells:
        lines = (f"{name:{width}}  {cell}" for name, cell in zip(columns, row, strict=True))
        print(*lines, sep="\n", end="\n\n")


def print_csv(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(defused, columns))
    writer.writerows(
        [defused(value) if isinstance(value, str) else _text(value) for value in row]
        for row in rows
    )


def _text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
