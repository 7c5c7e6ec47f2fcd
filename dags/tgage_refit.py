"""Fits the clocks again on past stays and deaths, each month or when you trigger it.

A candidate replaces the active model only if it passes the gate, and `tgage_nightly` then rescores.
If the gate refuses one, the active model stays and the run fails with the reason in
`record_outcome`. Models and their held-out figures are in `tgage.models`.
"""

from airflow.sdk import chain

from tgage_jobs.orchestration import refit
from tgage_jobs.orchestration.dags import settings, tgage_dag
from tgage_jobs.orchestration.endings import record_outcome
from tgage_jobs.orchestration.workers import on_gpu_or_cpu

with tgage_dag(
    "tgage_refit",
    "fit and promote new models",
    doc_md=__doc__,
    cron=settings.refit_schedule,
    timeout_hours=20,
    params=refit.fields(),
) as dag:
    run = refit.start_refit()
    mrdt, clocks = refit.estimate_mrdt(run), refit.list_clocks(run)
    chain(refit.gather_cohort(run), refit.validate_cohort(run), mrdt, clocks)
    candidates = on_gpu_or_cpu(refit.fit_candidate.partial(mrdt=mrdt), run, clock=clocks)
    promoted = refit.pass_the_gate(run)
    chain(candidates, promoted)
    chain(refit.announce_new_model(promoted), record_outcome(run))
