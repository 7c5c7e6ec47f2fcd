"""Sends a step to the GPU workers' queue, unless nobody serves it."""

import logging
from collections.abc import Callable
from typing import Any

from airflow.sdk import task
from airflow.sdk.configuration import conf

from tgage_jobs.orchestration.dags import settings
from tgage_jobs.orchestration.steps import guarded

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 5


def on_gpu_or_cpu(
    step: Any, tgage_run: Any, gpu_helps: Callable[[int], bool] = lambda run: True, **each: Any
) -> list[Any]:
    """Map a run's `step` over the lists in `each`.

    A task's queue is fixed when its DAG is parsed. So there is a task for either queue, and a
    branch chooses between them when the run gets there.
    """
    on_cpu = step.partial(tgage_run=tgage_run).expand(**each)
    if not settings.gpu_queue:
        return [on_cpu]
    on_gpu = _for_gpu(step).partial(tgage_run=tgage_run).expand(**each)
    cpu_task, gpu_task = on_cpu.operator.task_id, on_gpu.operator.task_id

    @task.branch
    @guarded
    def choose_cpu_or_gpu(tgage_run: int) -> str:
        """Take the GPU workers' queue if a GPU would help and a worker serves that queue."""
        return gpu_task if gpu_helps(tgage_run) and gpu_queue_is_served() else cpu_task

    list(each.values()) >> choose_cpu_or_gpu(tgage_run) >> [on_cpu, on_gpu]
    return [on_cpu, on_gpu]


def on_cpu_and_gpu(step: Any) -> None:
    """For a step that works on its worker's own disk."""
    step()
    if settings.gpu_queue:
        look_for_gpu_worker() >> _for_gpu(step)()


@task.short_circuit
@guarded
def look_for_gpu_worker() -> bool:
    """Go on only if a worker serves the GPU queue."""
    return gpu_queue_is_served()


def _for_gpu(step: Any) -> Any:
    return step.override(task_id=f"{step.function.__name__}_on_gpu", queue=settings.gpu_queue)


def gpu_queue_is_served() -> bool:
    # Other executors start a worker for each task, or ignore queues.
    if not settings.gpu_fallback or "CeleryExecutor" not in conf.get("core", "executor"):
        return True
    from airflow.providers.celery.executors.celery_executor_utils import app

    workers = app.control.inspect(timeout=_ANSWER_SECONDS).active_queues() or {}
    if any(queue["name"] == settings.gpu_queue for queues in workers.values() for queue in queues):
        return True
    log.info("No worker serves the queue %s.", settings.gpu_queue)
    return False
