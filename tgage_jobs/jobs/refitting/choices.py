"""Which clocks a refit fits, and with which of age_gap's choices."""

from collections.abc import Mapping
from dataclasses import replace

from tgage_jobs.clocks.age_gap.presets import Choices
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.registry import CLOCKS, USUAL_CLOCKS
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.lifecycle import runtime
from tgage_jobs.jobs.operate import find_model
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

AGE_GAP = "age_gap"


def clocks_to_fit(run: Run, clock: str | None, choices: Mapping[str, str]) -> list[str]:
    """The one asked for, or the usual ones and any other in use: a model left alone goes stale."""
    if choices and clock != AGE_GAP:
        raise TGAgeError(
            f"Only {AGE_GAP} has a preset, features and a population. Name that clock."
        )
    in_use = {*USUAL_CLOCKS, *run.models, run.primary_clock}
    return [clock] if clock else [name for name in CLOCKS if name in in_use]


def fitting_runtime(
    warehouse: Warehouse, run: Run, clock: str, choices: Mapping[str, str], by_name: bool
) -> Runtime:
    """A choice that is not made stays as the active model has it."""
    offered = runtime(warehouse.settings)
    if clock != AGE_GAP:
        return offered
    from tgage_jobs.clocks.devices import training_device

    kept = find_model(warehouse, run.models[clock]).record["choices"] if clock in run.models else {}
    chosen = Choices(**kept | dict(choices))
    # It could take days, and the other clocks' candidates would wait for it.
    if chosen.preset == "paper" and not by_name and training_device(offered) == "cpu":
        raise TGAgeError(
            "Its paper preset is refitted unasked only on a GPU. Start a GPU worker, or run: "
            f"tgage refit --clock {AGE_GAP} --preset small"
        )
    return replace(offered, age_gap=chosen)
