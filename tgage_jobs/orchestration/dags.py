"""What every TGAge DAG has in common."""

from datetime import timedelta
from typing import Any

from airflow.sdk import DAG, Asset, AssetOrTimeSchedule, CronTriggerTimetable, Param

from tgage_jobs.orchestration.notices import notify_of_failure
from tgage_jobs.settings import load_dag_settings

settings = load_dag_settings()

NEW_MODEL = Asset("tgage_new_model")


def tgage_dag(
    dag_id: str,
    purpose: str,
    *,
    cron: str | None = None,
    also_after: Asset | None = None,
    run_on_install: bool = False,
    timeout_hours: int = 12,
    **options: Any,
) -> DAG:
    """One run at a time, on the operator's clock, with a notice when it fails."""
    schedule: Any = cron and CronTriggerTimetable(
        cron,
        timezone=settings.timezone.key,
        run_immediately=run_on_install or timedelta(hours=1),
    )
    if also_after:
        schedule = AssetOrTimeSchedule(timetable=schedule, assets=also_after)
    return DAG(
        dag_id,
        # Airflow's list of DAGs shows only this.
        dag_display_name=f"{dag_id}: {purpose}",
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        schedule=schedule,
        catchup=False,
        is_paused_upon_creation=False,
        max_active_runs=1,
        dagrun_timeout=timedelta(hours=timeout_hours),
        on_failure_callback=notify_of_failure,
        default_args={
            "owner": "tgage",
            "retries": 3,
            "retry_delay": timedelta(seconds=settings.retry_seconds),
            "retry_exponential_backoff": 2,
            "execution_timeout": timedelta(hours=2),
        },
        tags={"tgage"},
        **options,
    )


def optional(title: str, description: str, **schema: Any) -> Param:
    """A field of the trigger form that may be left empty."""
    if "enum" in schema:
        schema["enum"] = [None, *schema["enum"]]
    return Param(None, type=["null", "string"], title=title, description=description, **schema)


def as_of_field() -> Param:
    description = "Read nothing later than this day. Empty: the run's date, where the operator is."
    return optional("As of", description, format="date")
