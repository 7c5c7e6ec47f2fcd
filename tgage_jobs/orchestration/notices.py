"""One notice for each failed run, through Airflow's notifiers."""

import copy
import logging
from typing import Any

from airflow.sdk import Context

from tgage_jobs.orchestration.steps import NO_CAUSE, causes
from tgage_jobs.settings import DagSettings, load_dag_settings

log = logging.getLogger(__name__)

_SUBJECT = "{{ dag.dag_id }} failed: {{ cause.splitlines()[0] | truncate(120) }}"
_BODY = """\
<p style="white-space: pre-line">{{ cause | e }}</p>
<p>This was run {{ run_id | e }} of {{ dag.dag_id }}. TGAge's runbook has an entry for each cause.
</p>"""


def notify_of_failure(context: Context) -> None:
    """The DAG's callback and not a task's, so that it is sent even when every worker is down."""
    cause = _cause(context)
    log.error("%s failed: %s", context["dag"].dag_id, cause)
    for notifier in _notifiers(load_dag_settings()):
        try:
            notifier({**context, "cause": cause})
        except Exception:
            log.exception("Could not send the notice through %s.", type(notifier).__name__)


def _cause(context: Context) -> str:
    found = causes(context) if "ti" in context else []
    if context.get("reason") == "timed_out":
        found.insert(0, "The run passed its time limit and was stopped. Check the workers.")
    # A run's last step repeats the causes of those before it.
    distinct = [one for one in found if not any(one in other for other in set(found) - {one})]
    return "\n".join(distinct) or NO_CAUSE


def _notifiers(settings: DagSettings) -> list[Any]:
    # A copy, because a notifier renders its templates in place.
    notifiers = [copy.copy(settings.notifier)] if settings.notifier else []
    if settings.notify_email:
        from airflow.providers.smtp.notifications.smtp import SmtpNotifier

        notifiers.append(SmtpNotifier(settings.notify_email, subject=_SUBJECT, html_content=_BODY))
    return notifiers
