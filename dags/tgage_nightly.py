"""Scores everyone in residence, each night and again after a refit promotes a model.

Results are in `tgage.current_scores`. A facility whose feed fails its checks is **held**: it keeps
its last scores, the others publish, and the run fails with the reason in `summarise`.

Running it again is always safe. A run for an earlier date only adds history.
"""

from airflow.sdk import chain

from tgage_jobs.orchestration import night
from tgage_jobs.orchestration.dags import NEW_MODEL, as_of_field, settings, tgage_dag
from tgage_jobs.orchestration.workers import on_gpu_or_cpu

with tgage_dag(
    "tgage_nightly",
    "score everyone in residence",
    doc_md=__doc__,
    cron=settings.nightly_schedule,
    also_after=NEW_MODEL,
    run_on_install=True,
    params={"as_of": as_of_field()},
) as dag:
    run = night.start_night()
    chain(run, night.request_first_refit())
    shards = night.check_mirror_and_plan_shards(run)
    scored = on_gpu_or_cpu(night.score_shard, run, night.has_slow_model, shard=shards)
    chain(scored, night.summarise(run, shards))
