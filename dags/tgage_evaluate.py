"""Shows whether the clocks work on your own residents. Trigger it when you want a report.

It changes no model and no score. The report holds no resident's id or row. It is written on the
worker, under `TGAGE_EVALUATION_DIR`, and `write_report` returns its path.
"""

from tgage_jobs.orchestration import evaluation
from tgage_jobs.orchestration.dags import tgage_dag
from tgage_jobs.orchestration.workers import on_gpu_or_cpu

# Airflow parses only files that contain both its own name and the word DAG.
with tgage_dag(
    "tgage_evaluate",
    "judge the clocks on your residents",
    doc_md=__doc__,
    params=evaluation.fields(),
) as dag:
    run, studies = evaluation.name_the_run(), evaluation.list_studies()
    on_gpu_or_cpu(evaluation.write_report, run, study=studies)
