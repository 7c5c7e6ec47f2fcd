"""The night's steps."""

from typing import Any

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import TriggerRule, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from tgage_jobs.clocks.registry import SLOW_BACKBONES
from tgage_jobs.orchestration.endings import conclude
from tgage_jobs.orchestration.steps import run_date, step


@step()
def start_night() -> int:
    """Fix the night's date and models. Every shard and every retry keeps to them."""
    from tgage_jobs.jobs.lifecycle import NoModelError, start_run
    from tgage_jobs.orchestration.connections import open_warehouse

    context = get_current_context()
    try:
        return start_run(open_warehouse(), "score", run_date(context)).run_id
    except NoModelError:
        # After a refit, asking for another would loop. A backfill would ask once for each day.
        if context["dag_run"].run_type in ("asset_triggered", "backfill"):
            raise
    raise AirflowSkipException("There is no model yet. A refit comes first, and the night follows.")


def request_first_refit() -> TriggerDagRunOperator:
    return TriggerDagRunOperator(
        task_id="request_first_refit",
        doc_md="Only where there is no model yet: start tgage_refit, which starts another night.",
        trigger_dag_id="tgage_refit",
        trigger_rule=TriggerRule.ALL_SKIPPED,
        fail_when_dag_is_paused=True,
    )


@step()
def check_mirror_and_plan_shards(tgage_run: int) -> list[int]:
    """Check the mirror as a whole, and divide its facilities into shards of even size."""
    from tgage_jobs.jobs import score
    from tgage_jobs.orchestration.connections import open_run

    return score.plan_shards(*open_run(tgage_run))


@step()
def score_shard(tgage_run: int, shard: int) -> None:
    """Extract, check and score some facilities, and publish them in one transaction."""
    from tgage_jobs.jobs import score
    from tgage_jobs.jobs.lifecycle import StoredClocks
    from tgage_jobs.orchestration.connections import open_run

    warehouse, run = open_run(tgage_run)
    score.score_shard(warehouse, run, shard, StoredClocks(warehouse))


def has_slow_model(tgage_run: int) -> bool:
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.orchestration.connections import open_run

    warehouse, run = open_run(tgage_run)
    return any(
        model.model_id in run.models.values() and model.backbone in SLOW_BACKBONES
        for model in list_models(warehouse)
    )


@step(trigger_rule=TriggerRule.ALL_DONE)
def summarise(tgage_run: int | None, shards: list[int] | None) -> dict[str, Any]:
    """Add up the shards. Fails if one did not publish, or if a facility is held."""
    from tgage_jobs.jobs.score import finish_night
    from tgage_jobs.orchestration.connections import open_run

    if tgage_run is None or not shards:
        return conclude(tgage_run)
    return conclude(tgage_run, finish_night(*open_run(tgage_run)).message)
