"""An evaluation's steps."""

from datetime import date, timedelta

from airflow.sdk import Param, get_current_context

from tgage_jobs.clocks.registry import BACKBONES
from tgage_jobs.jobs.studies import DEFAULT_STUDY, STUDIES, Request
from tgage_jobs.orchestration.dags import as_of_field, optional
from tgage_jobs.orchestration.steps import run_date, step


def fields() -> dict[str, Param]:
    def switch(title: str, description: str) -> Param:
        return Param(False, type="boolean", title=title, description=description)

    return {
        "study": Param(DEFAULT_STUDY, type="string", title="Study", enum=list(STUDIES)),
        "test_from": optional(
            "Test from",
            "Test on admissions from this day on. Empty: cross-validate by resident.",
            format="date",
        ),
        "complete_only": switch("Complete only", "Test only on those with all 24 measures."),
        "all": switch("All models", "Fit the slow models too."),
        "backbone": optional("Backbone", "Empty: the active model's.", enum=BACKBONES),
        "as_of": as_of_field(),
    }


@step()
def name_the_run() -> str:
    """By its moment, so that a retry writes over its own files and no other run's."""
    return f"{get_current_context()['dag_run'].run_after:%Y%m%dT%H%M%SZ}"


@step()
def list_studies() -> list[str]:
    """The study that was asked for."""
    return [get_current_context()["params"]["study"]]


@step(execution_timeout=timedelta(hours=10), map_index_template="{{ task.op_kwargs.study }}")
def write_report(tgage_run: str, study: str) -> str:
    """Fit each model on some residents, judge it on the others, and return the report's path."""
    from tgage_jobs.evaluation.report import PAGE
    from tgage_jobs.jobs.evaluate import evaluate
    from tgage_jobs.jobs.sources import require_usual_mirror
    from tgage_jobs.orchestration.connections import open_warehouse

    context, warehouse = get_current_context(), open_warehouse()
    with warehouse.results("read the last run") as connection:
        require_usual_mirror(warehouse, connection)
    asked, settings = context["params"], warehouse.settings
    request = Request(
        settings.run_date(run_date(context)),
        date.fromisoformat(asked["test_from"]) if asked["test_from"] else None,
        asked["complete_only"],
        asked["all"],
        asked["backbone"],
    )
    out = (settings.evaluation_dir or settings.home / "evaluations") / f"{tgage_run}-{study}"
    evaluate(warehouse, request, out, study)
    return str(out / PAGE)
