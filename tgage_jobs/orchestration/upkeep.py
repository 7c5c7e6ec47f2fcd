"""The maintenance steps."""

from pathlib import Path

from airflow.sdk.configuration import conf

from tgage_jobs.orchestration.steps import step
from tgage_jobs.settings import load_settings


@step()
def tidy_results_database() -> dict[str, int]:
    """Close runs that died, expire former residents' quarantined rows, and refresh statistics."""
    from tgage_jobs.jobs.maintenance import tidy_results
    from tgage_jobs.orchestration.connections import open_warehouse

    return tidy_results(open_warehouse())


@step()
def clear_old_caches_and_logs() -> dict[str, int]:
    """Delete unused TabPFN caches, and old logs of TGAge's DAGs, from this worker's disk."""
    from tgage_jobs.jobs.maintenance import clear_stale_caches, expire_logs

    settings = load_settings()
    logs = Path(conf.get("logging", "base_log_folder"))
    return clear_stale_caches(settings) | expire_logs(settings, logs)
