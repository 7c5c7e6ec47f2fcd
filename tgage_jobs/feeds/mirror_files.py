"""Loads a folder that holds one file for each relation."""

from collections.abc import Iterator
from pathlib import Path

import psycopg

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.batches import Batch, prepare_batch
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.identities import Ids, add_prefix
from tgage_jobs.feeds.load_report import LoadReport
from tgage_jobs.feeds.mirror_store import store_batches
from tgage_jobs.feeds.sheets import SUFFIXES, read_sheet
from tgage_jobs.feeds.workspace import Workspace, open_workspace
from tgage_jobs.progress import step
from tgage_jobs.relations import RELATIONS


def load_mirror(
    connection: psycopg.Connection,
    schema: str,
    directory: Path,
    rules: DateRules,
    *,
    synthetic: bool = False,
    ids: Ids = Ids(),  # noqa: B008 (frozen)
) -> LoadReport:
    """Load `directory/<relation>.csv` or `.parquet`, within the caller's transaction."""
    files, others = _find_files(directory)
    with open_workspace() as workspace:
        taken = store_batches(
            connection,
            schema,
            files,
            _batches(workspace, files, rules, ids.prefix),
            source=str(directory.resolve()),
            timezone=rules.zone.key,
            synthetic=synthetic,
            check_ids=not ids.same_source,
        )
    notes = (f"Left {path.name!r}, which is no relation's CSV or Parquet file." for path in others)
    return LoadReport(taken, tuple(notes))


def _find_files(directory: Path) -> tuple[dict[str, Path], list[Path]]:
    """Each relation's file, in the order of `RELATIONS`, and whatever else is in the folder."""
    try:
        paths = sorted(path for path in directory.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise TGAgeError(f"Cannot read the folder {directory}: {error.strerror}.") from None
    files = {}
    for name in RELATIONS:
        found = [
            path for path in paths if path.stem.lower() == name and path.suffix.lower() in SUFFIXES
        ]
        if len(found) > 1:
            raise TGAgeError(f"{directory} has both {found[0].name} and {found[1].name}. Keep one.")
        if found:
            files[name] = found[0]
    if not files:
        raise TGAgeError(
            f"{directory} has nothing to load. Name each .csv or .parquet file after its "
            f"relation: {', '.join(RELATIONS)}."
        )
    return files, [path for path in paths if path not in files.values()]


def _batches(
    workspace: Workspace, files: dict[str, Path], rules: DateRules, id_prefix: str
) -> Iterator[Batch]:
    for name, path in files.items():
        relation = RELATIONS[name]
        with step(f"Reading {name}"):
            sheet = read_sheet(workspace, path, name, relation.columns, relation.required)
            add_prefix(workspace, sheet, id_prefix)
            batch = prepare_batch(workspace, sheet, relation, rules)
        yield batch
