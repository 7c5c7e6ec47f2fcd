"""A step is a task that retries only what may pass, and fails with a cause that is safe to show."""

import logging
import traceback
from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any

from airflow.sdk import Context, get_current_context, task
from airflow.sdk.exceptions import (
    AirflowException,
    AirflowFailException,
    AirflowSkipException,
    AirflowTaskTimeout,
)

from tgage_jobs.errors import TGAgeError, TransientError
from tgage_jobs.settings import load_dag_settings

log = logging.getLogger(__name__)

_CAUSE = "cause"
_SKIP_REASON = "skip_reason"
NO_CAUSE = (
    "A task gave no cause: its worker was lost or ran out of memory, or no worker took it. "
    "Check the workers, then start the run again."
)


def step(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Use in place of Airflow's `@task`, with the same options."""

    def decorate(function: Callable[..., Any]) -> Any:
        # Airflow shows a docstring by itself only for tasks that are not mapped.
        return task(doc_md=function.__doc__, multiple_outputs=False, **options)(guarded(function))

    return decorate


def guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except AirflowSkipException as skip:
            get_current_context()["ti"].xcom_push(_SKIP_REASON, str(skip))
            raise
        except (Exception, AirflowTaskTimeout) as error:
            failure = safe_failure(error, function.__name__)
        get_current_context()["ti"].xcom_push(_CAUSE, str(failure))
        # Outside the handler, or Airflow would log the original error as this one's context.
        raise failure

    return run


def safe_failure(error: BaseException, step_name: str) -> AirflowException:
    """Airflow tries a task again after any exception but AirflowFailException."""
    if isinstance(error, TransientError):
        return AirflowException(str(error))
    if isinstance(error, TGAgeError):
        return AirflowFailException(str(error))
    if isinstance(error, AirflowTaskTimeout):
        return AirflowException(f"The step {step_name} ran past its time limit.")
    # A library's message may quote a resident. The lines of code cannot.
    log.error("Traceback:\n%s", "".join(traceback.format_tb(error.__traceback__)))
    return AirflowException(f"The step {step_name} was stopped by {type(error).__name__}.")


def causes(context: Context) -> list[str]:
    """Why the run's steps failed, each cause once. A step that a retry cured has none."""
    return _left_by_steps(context, _CAUSE)


def skip_reasons(context: Context) -> list[str]:
    return _left_by_steps(context, _SKIP_REASON)


def _left_by_steps(context: Context, key: str) -> list[str]:
    found: list[str] = []
    for each in context["dag"].topological_sort():
        pulled = context["ti"].xcom_pull(task_ids=[each.task_id], key=key)
        found += filter(None, pulled or [])
    return list(dict.fromkeys(found))


def run_date(context: Context) -> date:
    """The day asked for, or else the operator's date at the moment that the run stands for."""
    if asked := context["params"].get("as_of"):
        return date.fromisoformat(asked)
    run = context["dag_run"]
    # Runs started by hand or by an asset may have no logical date.
    moment = run.logical_date or run.run_after
    return moment.astimezone(load_dag_settings().timezone).date()
