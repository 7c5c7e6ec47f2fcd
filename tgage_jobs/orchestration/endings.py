"""The last step of a run, which is reached whatever happened before it."""

from typing import Any

from airflow.sdk import TriggerRule, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from tgage_jobs.errors import TGAgeError
from tgage_jobs.orchestration.steps import NO_CAUSE, causes, skip_reasons, step


@step(trigger_rule=TriggerRule.ALL_DONE)
def record_outcome(tgage_run: int | None) -> dict[str, Any]:
    """Write a failure's cause into tgage.runs, and fail unless the whole run succeeded."""
    return conclude(tgage_run)


def conclude(tgage_run: int | None, summary: str | None = None) -> dict[str, Any]:
    """The run's counts. Airflow gives a run the state of its last task, so this one judges."""
    from tgage_jobs.orchestration.connections import open_results_of
    from tgage_jobs.warehouse import runs

    context = get_current_context()
    found = causes(context)
    why = found or [NO_CAUSE]
    if tgage_run is None:
        if reasons := skip_reasons(context):
            raise AirflowSkipException(reasons[0])
        raise TGAgeError("\n".join(why))
    warehouse, run = open_results_of(tgage_run)
    if run.status in ("running", "failed"):
        with warehouse.results("record the failure") as connection:
            message = "\n".join(filter(None, [*why, summary]))
            run = runs.finish(connection, run.run_id, "failed", message)
    if run.status != "succeeded":
        raise TGAgeError(run.message)
    if found:
        raise TGAgeError("\n".join(found))
    return run.counts
