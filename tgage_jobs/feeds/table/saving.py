"""Saves a table with more columns, in the format that the new file's name says."""

from pathlib import Path

from tgage_jobs.atomic import replacing
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table import csv_file, excel_file, parquet_file
from tgage_jobs.feeds.table.grid import Added, Grid
from tgage_jobs.feeds.table.opening import format_of


def check_destination(source: Path, out: Path) -> None:
    """Before any work, so that a slip costs no wait."""
    has_macros = source.suffix.lower() == ".xlsm"
    if format_of(out) == "Excel" and out.suffix.lower() != (
        fit := ".xlsm" if has_macros else ".xlsx"
    ):
        raise TGAgeError(f"Excel would not open {out.name} under that name. End it in {fit}.")
    if out.exists() and source.exists() and out.samefile(source):
        raise TGAgeError("--out names the file that is being scored. Give another name.")
    if not out.parent.is_dir():
        raise TGAgeError(f"Cannot write {out}: there is no folder {out.parent}.")


def save_grid(grid: Grid, added: Added, out: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    try:
        with replacing(out) as partial:
            if _keeps_its_form(grid.path, out):
                grid.save_with(added, partial)
            else:
                _convert(grid, added, partial)
    except OSError as error:
        raise TGAgeError(f"Cannot write {out}: {error.strerror or error}.") from None


def _keeps_its_form(source: Path, out: Path) -> bool:
    suffixes = {source.suffix.lower(), out.suffix.lower()}
    return format_of(source) == format_of(out) and suffixes != {".csv", ".tsv"}


def _convert(grid: Grid, added: Added, path: Path) -> None:
    values, top = grid.values(), grid.header_row
    rows = [*values[:top], *map(added.put_in, values[top:], added.rows())]
    match format_of(path):
        case "Excel":
            excel_file.write(rows, path, untyped=format_of(grid.path) == "CSV")
        case "Parquet":
            parquet_file.write(rows[top:], path)
        case "CSV":
            csv_file.write(rows, path)
