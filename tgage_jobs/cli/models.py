"""Commands that choose among stored models."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from tgage_jobs.cli.app import models, open_warehouse
from tgage_jobs.cli.options import ClockName

if TYPE_CHECKING:
    from tgage_jobs.warehouse.promotions import Model


@models.callback(invoke_without_command=True)
def models_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        models_list()


@models.command("list")
def models_list() -> None:
    """List every model, with its C-index on held-out residents."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.terminal.summaries import print_models

    print_models(list_models(open_warehouse()))


@models.command("show")
def models_show(model_id: int) -> None:
    """Print a model's record as JSON."""
    from tgage_jobs.jobs.operate import find_model

    print(json.dumps(vars(find_model(open_warehouse(), model_id)), indent=2, default=str))


@models.command("promote")
def models_promote(
    model_id: int,
    force: Annotated[bool, Option("--force", help="Even if it did not pass the gate.")] = False,
) -> None:
    """Use this model from the next night on."""
    from tgage_jobs.jobs.operate import promote

    _print_next_night(promote(open_warehouse(), model_id, force))


@models.command("rollback")
def models_rollback(clock: ClockName = None) -> None:
    """Go back to the model that was active before. Default: for the primary clock."""
    from tgage_jobs.jobs.operate import roll_back

    _print_next_night(roll_back(open_warehouse(), clock))


@models.command("build-starter")
def models_build_starter(
    out: Annotated[Path | None, Option(help="A folder. Default: the package's own.")] = None,
    clock: ClockName = None,
) -> None:
    """For maintainers: fit the packaged starter again, on a mirror that holds NHANES."""
    from tgage_jobs.jobs.build_starter import build_starters

    for built in build_starters(open_warehouse(), out, clock):
        c_index, of_age = (built.record[key]["estimate"] for key in ("c_index", "c_index_of_age"))
        print(f"{built.clock}: held-out C-index {c_index:.3f}, and {of_age:.3f} for age alone.")


def _print_next_night(model: "Model") -> None:
    starter = ", the starter" if model.starter else ""
    print(f"The next night will score {model.clock} with model {model.model_id}{starter}.")
