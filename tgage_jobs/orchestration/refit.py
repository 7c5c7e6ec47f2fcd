"""A refit's steps."""

from datetime import timedelta

from airflow.sdk import Param, TriggerRule, get_current_context
from airflow.sdk.exceptions import AirflowSkipException

from tgage_jobs.clocks.age_gap.presets import FEATURE_SETS, POPULATIONS, PRESETS, asked_for
from tgage_jobs.clocks.registry import BACKBONES, CLOCKS
from tgage_jobs.orchestration.dags import NEW_MODEL, as_of_field, optional
from tgage_jobs.orchestration.steps import run_date, step

_FOR_AGE_GAP = "For the age_gap clock. By default, as its active model has it."


def fields() -> dict[str, Param]:
    return {
        "as_of": as_of_field(),
        "clock": optional("Clock", "Fit only this one, not the usual ones.", enum=CLOCKS),
        "backbone": optional("Backbone", "By default, held-out residents decide.", enum=BACKBONES),
        "preset": optional("Preset", _FOR_AGE_GAP, enum=PRESETS),
        "features": optional("Features", _FOR_AGE_GAP, enum=FEATURE_SETS),
        "population": optional("Population", _FOR_AGE_GAP, enum=POPULATIONS),
    }


def _choices() -> dict[str, str]:
    params = get_current_context()["params"]
    return asked_for(params["preset"], params["features"], params["population"])


@step()
def start_refit() -> int:
    """Fix the refit's date: nothing later is read."""
    from tgage_jobs.jobs.lifecycle import start_run
    from tgage_jobs.orchestration.connections import open_warehouse

    return start_run(open_warehouse(), "refit", run_date(get_current_context())).run_id


@step()
def gather_cohort(tgage_run: int) -> None:
    """Check the mirror, and extract past stays with their measures and deaths."""
    from tgage_jobs.jobs.refitting import cohort
    from tgage_jobs.orchestration.connections import open_run

    cohort.gather_cohort(*open_run(tgage_run))


@step()
def validate_cohort(tgage_run: int) -> None:
    """Refuse a cohort that is too small or too faulty, or whose death feed has stopped."""
    from tgage_jobs.jobs.refitting import cohort
    from tgage_jobs.orchestration.connections import open_run

    cohort.validate_cohort(*open_run(tgage_run))


@step()
def estimate_mrdt(tgage_run: int) -> dict[str, float]:
    """Estimate each sex's mortality rate doubling time, which turns a risk into years."""
    from tgage_jobs.jobs.refitting import cohort
    from tgage_jobs.orchestration.connections import open_run

    return cohort.estimate_mrdt(*open_run(tgage_run))


@step()
def list_clocks(tgage_run: int) -> list[str]:
    """The clock that was asked for, or the usual ones and any other in use."""
    from tgage_jobs.jobs.refitting.choices import clocks_to_fit
    from tgage_jobs.orchestration.connections import open_run

    clock = get_current_context()["params"]["clock"]
    return clocks_to_fit(open_run(tgage_run)[1], clock, _choices())


# One at a time, so that a GPU's memory need hold only one.
@step(
    max_active_tis_per_dag=1,
    execution_timeout=timedelta(hours=6),
    map_index_template="{{ task.op_kwargs.clock }}",
)
def fit_candidate(tgage_run: int, clock: str, mrdt: dict[str, float]) -> None:
    """Build a clock's context, fit a candidate, and measure it on held-out residents."""
    from tgage_jobs.jobs.refitting import candidates
    from tgage_jobs.orchestration.connections import open_run

    params = get_current_context()["params"]
    by_name = bool(params["clock"])
    candidates.fit_model(*open_run(tgage_run), clock, mrdt, params["backbone"], _choices(), by_name)


@step(trigger_rule=TriggerRule.NONE_FAILED_MIN_ONE_SUCCESS)
def pass_the_gate(tgage_run: int) -> list[int]:
    """Promote each candidate that nothing speaks against. Returns the promoted models' ids."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.jobs.refitting import promotion
    from tgage_jobs.orchestration.connections import open_run

    warehouse, run = open_run(tgage_run)
    promotion.pass_the_gate(warehouse, run)
    return [m.model_id for m in list_models(warehouse, tgage_run) if m.status == "active"]


@step(outlets=[NEW_MODEL])
def announce_new_model(promoted: list[int]) -> None:
    """Start a night with the new models, even if the gate refused another clock's."""
    if not promoted:
        raise AirflowSkipException("The gate promoted no model.")
    get_current_context()["outlet_events"][NEW_MODEL].extra = {"model_ids": list(promoted)}
