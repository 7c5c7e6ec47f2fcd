"""Opens a table in the format that its file's name says."""

from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table import csv_file, excel_file, parquet_file
from tgage_jobs.feeds.table.grid import MOST_BYTES, TOO_LARGE, CountKnown, Grid
from tgage_jobs.feeds.table.options import TableOptions

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "CSV"),
    **dict.fromkeys((".xlsx", ".xlsm"), "Excel"),
    ".parquet": "Parquet",
}


def open_grid(path: Path, count_known: CountKnown, options: TableOptions) -> Grid:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise TGAgeError(f"{path.name} has over {MOST_BYTES:,} bytes. {TOO_LARGE}")
        match format_of(path):
            case "Excel":
                return excel_file.ExcelFile(path, count_known, options.sheet)
            case "Parquet":
                return parquet_file.ParquetFile(path)
        return csv_file.CsvFile(path, count_known, options.encoding)
    except OSError as error:
        raise TGAgeError(f"Cannot read {path}: {error.strerror or error}.") from None


def format_of(path: Path) -> str:
    if path.suffix.lower() not in _FORMATS:
        raise TGAgeError(
            f"The name {path.name} should end in .csv, .tsv, .xlsx or .parquet. "
            "Save it as one of those."
        )
    return _FORMATS[path.suffix.lower()]
