"""Upkeep. It deletes no score, no history and no model."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from tgage_jobs.jobs.lifecycle import cache_dir
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import upkeep
from tgage_jobs.warehouse.servers import Warehouse

# Longer than any DAG lets a run last.
_SURELY_DEAD = timedelta(hours=24)


def maintain(warehouse: Warehouse) -> dict[str, int]:
    return tidy_results(warehouse) | clear_stale_caches(warehouse.settings)


def tidy_results(warehouse: Warehouse) -> dict[str, int]:
    settings = warehouse.settings
    keep_from = settings.run_date(None) - timedelta(days=settings.keep_quarantine_days)
    with warehouse.results("tidy the results") as connection:
        counts = {
            "Dead runs closed": upkeep.close_dead_runs(connection, _SURELY_DEAD),
            "Quarantined rows deleted": upkeep.expire_quarantine(connection, keep_from),
        }
    return counts | {"Tables analysed": upkeep.vacuum_and_analyse(warehouse.results_url)}


def clear_stale_caches(settings: Settings) -> dict[str, int]:
    """On this machine's disk. A cached context holds residents' rows, and each use touches it."""
    folder = cache_dir(settings) / "tabpfn"
    deleted = _delete_unused(folder.glob("*.pt"), timedelta(days=settings.keep_cache_days))
    deleted += _delete_unused(folder.glob("partial-*"), _SURELY_DEAD)
    return {"Cache files deleted": deleted}


def expire_logs(settings: Settings, folder: Path) -> dict[str, int]:
    """Airflow's logs of our own DAGs. Those of a site's other DAGs are not ours to delete."""
    kept = timedelta(days=settings.keep_log_days)
    deleted = _delete_unused(folder.glob("dag_processor/????-??-??/**/tgage_*.log"), kept)
    for run in folder.glob("dag_id=tgage_*/run_id=*"):
        if in_run := _delete_unused(run.rglob("*.log"), kept):
            deleted += in_run
            for emptied in [*sorted(run.rglob("*"), reverse=True), run]:
                with suppress(OSError):
                    emptied.rmdir()
    return {"Log files deleted": deleted}


def _delete_unused(files: Iterable[Path], unused_for: timedelta) -> int:
    cutoff = time.time() - unused_for.total_seconds()
    deleted = 0
    for file in list(files):
        with suppress(FileNotFoundError):  # Another worker may share the disk.
            if file.stat().st_mtime < cutoff:
                file.unlink()
                deleted += 1
    return deleted
