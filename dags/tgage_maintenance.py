"""Daily upkeep: closes runs that died, refreshes the database's statistics, and deletes stale
caches, old logs and former residents' quarantined rows.

It deletes no score and no model. The `TGAGE_KEEP_*_DAYS` settings say how long things are kept.
"""

from tgage_jobs.orchestration import upkeep
from tgage_jobs.orchestration.dags import settings, tgage_dag
from tgage_jobs.orchestration.workers import on_cpu_and_gpu

# Airflow parses only files that contain both its own name and the word DAG.
with tgage_dag(
    "tgage_maintenance",
    "tidy the database, caches and logs",
    doc_md=__doc__,
    cron=settings.maintenance_schedule,
) as dag:
    upkeep.tidy_results_database()
    on_cpu_and_gpu(upkeep.clear_old_caches_and_logs)
