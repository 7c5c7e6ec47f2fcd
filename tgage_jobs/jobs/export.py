"""Saves views as files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from tgage_jobs.errors import TGAgeError
from tgage_jobs.progress import track
from tgage_jobs.reports.exporting import Format, views, write_view
from tgage_jobs.reports.folder import writing_to
from tgage_jobs.reports.snapshot import is_synthetic, snapshot
from tgage_jobs.warehouse.servers import Warehouse

USUAL_VIEWS = (
    "current_scores",
    "watchlist",
    "score_drivers",
    "score_history",
    "unscored",
    "facility_summary",
)
_OTHER_SUFFIXES = ("xlsx", "xls", "tsv", "txt", "json", "gz", "zip")


@dataclass(frozen=True)
class Export:
    rows: dict[Path, int]
    synthetic: bool


def export(
    warehouse: Warehouse,
    out: Path,
    names: Sequence[str] = (),
    kind: Format | None = None,
    only: Sequence[str] = (),
) -> Export:
    """`out` is a folder, or one file that ends in .csv or .parquet."""
    names = [name.lower().removeprefix("tgage.") for name in names]
    kind, paths = _destinations(out, names, kind)
    with snapshot(warehouse, "export the results", only) as connection, writing_to(out):
        has_facility = views(connection)
        for name in paths:
            if name not in has_facility:
                raise TGAgeError(f"There is no view {name}. Name any of {', '.join(has_facility)}.")
            if only and not has_facility[name]:
                raise TGAgeError(f"The rows of {name} belong to no facility. Leave out --facility.")
        rows = {}
        for name, path in track(paths.items(), "Exporting"):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            rows[path] = write_view(connection, name, only, path, kind)
        return Export(rows, is_synthetic(connection))


def _destinations(
    out: Path, names: Sequence[str], kind: Format | None
) -> tuple[Format, dict[str, Path]]:
    suffix = "" if out.is_dir() else out.suffix.lower().removeprefix(".")
    if suffix in _OTHER_SUFFIXES:
        raise TGAgeError(f"Cannot write {out.name}. End the name in .csv or .parquet.")
    if suffix not in get_args(Format):
        kind = kind or "csv"
        return kind, {name: out / f"{name}.{kind}" for name in names or USUAL_VIEWS}
    if len(names) > 1:
        raise TGAgeError(f"{out.name} can hold one view. Name a folder for several.")
    if kind not in (None, suffix):
        raise TGAgeError(f"--format {kind} does not agree with the name {out.name}.")
    return cast(Format, suffix), {(names or USUAL_VIEWS)[0]: out}
