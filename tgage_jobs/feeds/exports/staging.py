"""What reading an export tells the load, besides the rows in the staged tables."""

import os
from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.workspace import Workspace, literal
from tgage_jobs.resources import read_sql


@dataclass(frozen=True)
class Staged:
    # For messages: where the rows of resident, encounter and observation came from.
    sources: dict[str, str]
    # Columns of the mirror that this export says nothing about. What is stored in them stays.
    silent_on: frozenset[str]
    notes: tuple[str, ...]


def run_in_zone(workspace: Workspace, mapping: str, rules: DateRules) -> None:
    """From here on, days end in the site's zone and a time with no zone is in it."""
    workspace.database.execute(f"SET TimeZone = {literal(rules.zone.key)}")
    workspace.database.execute(read_sql(f"feeds/{mapping}"))


def files_under(directory: Path) -> list[Path]:
    """Every file at any depth, but for hidden ones."""
    if not directory.is_dir():
        raise TGAgeError(f"{directory} is not a folder. Give the folder that holds the export.")

    # Passing over a folder would load part of the export as though it were the whole.
    def refuse(error: OSError) -> None:
        raise TGAgeError(f"Cannot read {directory}, or a folder in it: {error.strerror}.")

    paths, seen = [], set()
    for parent, folders, files in os.walk(directory, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += [Path(parent, name) for name in files if not name.startswith(".")]
    return sorted(paths)


def unread(directory: Path, paths: list[Path]) -> tuple[str, ...]:
    """Files are counted by kind, since one may be named after a patient."""
    if not paths:
        return ()
    kinds = sorted({path.suffix.lower() or "no suffix" for path in paths})
    return (f"Left {len(paths):,} other file(s) in {directory} ({', '.join(kinds)}).",)
